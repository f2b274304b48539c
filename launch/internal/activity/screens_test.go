package activity

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"aid/agents"
	"aid/sshhop/terminal"
)

// recording is one screen of a real agent. In testdata/AGENT.txtar it is a file of
// "want:", "title:" and "report:" lines, followed by "screen:" and the screen.
type recording struct {
	name  string
	rules Rules
	view  View
	want  Reading
	// untitled is the reading without the title, where that differs.
	untitled Reading
}

func rulesOf(t testing.TB, name string) Rules {
	t.Helper()
	agent, _ := agents.Builtin().Find(name)
	rules, err := Compile(agent.Activity)
	if err != nil || len(rules) == 0 {
		t.Fatalf("%s has %d rules: %v", name, len(rules), err)
	}
	return rules
}

func recordings(t testing.TB) []recording {
	t.Helper()
	var all []recording
	for _, agent := range []string{"claude", "codex", "gemini", "opencode", "pi"} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", agent+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		rules := rulesOf(t, agent)
		for _, file := range archive.Files {
			head, screen, _ := strings.Cut(string(file.Data), "\nscreen:\n")
			r := recording{name: agent + "/" + file.Name, rules: rules, view: View{Screen: strings.TrimRight(screen, "\n")}}
			for line := range strings.SplitSeq(head, "\n") {
				switch key, value, _ := strings.Cut(line, ": "); key {
				case "want":
					activity, message, _ := strings.Cut(value, " ")
					r.want = Reading{agents.Activity(activity), message}
					r.untitled = r.want
				case "without the title":
					r.untitled = Reading{Activity: agents.Activity(value)}
				case "title":
					r.view.Title = value
				case "report":
					r.view.Reports = append(r.view.Reports, terminal.StateReport{State: value})
				default:
					t.Fatalf("%s: bad line %q", r.name, line)
				}
			}
			all = append(all, r)
		}
	}
	return all
}

// Under tmux there are no reports, and there may be no title, so each screen must
// read the same without them.
func TestRealScreens(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(r.name, func(t *testing.T) {
			check := func(from string, view View, want Reading) {
				if got := r.rules.Read(view); got != want {
					t.Errorf("from %s: got %q, want %q", from, got, want)
				}
			}
			check("all", r.view, r.want)
			check("the title and screen", View{Title: r.view.Title, Screen: r.view.Screen}, r.want)
			check("the screen", View{Screen: r.view.Screen}, r.untitled)
		})
	}
}

// A recording has no styles, so here a placeholder reads as a draft unless the box's pattern knows it.
func TestRealBoxes(t *testing.T) {
	drafts := map[string]string{
		"claude/a draft like a list of choices, 80 columns":         "1. Yes 2. No",
		"claude/a list of commands, 80 columns":                     "/",
		"claude/an error from the model, 80 columns":                "",
		"claude/a queued prompt, 80 columns":                        "",
		"claude/a tall draft, 20 by 24":                             "SLOW 3 one two three four five six seven b c",
		"codex/a draft like a list of choices, 80 columns":          "1. Yes 2. No",
		"codex/a list of commands, 80 columns":                      "/",
		"codex/streaming, with a draft in a shaded box, 80 columns": "x",
	}
	for _, r := range recordings(t) {
		name, _, _ := strings.Cut(r.name, "/")
		agent, _ := agents.Builtin().Find(name)
		box := CompileBox(agent.Box)
		if !box.Known() || r.want.Activity != agents.Idle && r.want.Activity != agents.Working {
			continue
		}
		got, shown := box.Read(r.view)
		if want, listed := drafts[r.name]; !shown || listed && got != want ||
			!listed && strings.Contains(r.name, "draft") == (got == "" || strings.HasPrefix(got, "Ask Codex")) {
			t.Errorf("%s: the draft is %q, shown: %v", r.name, got, shown)
		}
		if finished := box.Finished(r.view) != ""; finished && r.want.Activity == agents.Working ||
			!finished && strings.HasPrefix(r.name, "claude/after a turn") {
			t.Errorf("%s: finished is %v", r.name, finished)
		}
	}
}

func TestFaintTextIsNoDraft(t *testing.T) {
	box := CompileBox(agents.PromptBox{Draft: `> (.*)`})
	for marks, want := range map[string]string{"": "ask me", "  ~~~ ~~": "", "   ~~ ~~": "", "      ~~": "ask me", "  ~~~": "ask me"} {
		view := View{Screen: "> ask me"}
		for _, mark := range marks {
			view.Faint = append(view.Faint, mark == '~')
		}
		if got, shown := box.Read(view); got != want || !shown {
			t.Errorf("faint at %q: the draft is %q, shown: %v", marks, got, shown)
		}
	}
}

func TestTranscriptFollows(t *testing.T) {
	for _, c := range []struct {
		before, now Transcript
		want        bool
	}{
		{"", "", false}, {"a\ndone", "", false}, {"", "a\ndone", true}, {"a\ndone", "done\nb\ndone", true},
		{"a\nb\ndone", "b\ndone", false}, {"b\ndone", "a\nb\ndone", false},
	} {
		if got := c.now.Follows(c.before); got != c.want {
			t.Errorf("%q after %q: %v", c.now, c.before, got)
		}
	}
}

// codex's status line has the thread's name, which begins as the user's own words.
func TestCodexThreadNamedLikeAKey(t *testing.T) {
	const screen = "\n› a draft\n\n  mock default · ~/api · enter the date"
	if got := rulesOf(t, "codex").Read(View{Screen: screen}); got.Activity != agents.Idle {
		t.Errorf("got %q", got)
	}
}

// The holder reads each new title on its own, to catch a turn that is over before
// its next look at the screen. A title never shows that the prompt box is there.
func TestTitleAlone(t *testing.T) {
	for _, c := range []struct {
		agent, title string
		want         agents.Activity
	}{
		{"claude", "◐ Fix it", agents.Working},
		{"claude", "✳ Fix it", agents.Unknown},
		{"codex", "⠋ Fix it | api", agents.Working},
		{"codex", "[ ! ] Action Required | api", agents.Blocked},
		{"codex", "Action Required | api", agents.Unknown},
		{"gemini", "✦  Working… (api)", agents.Unknown}, // it also works behind its question about trust
		{"gemini", "◇  Ready (api)", agents.Unknown},
		{"pi", "π - api", agents.Unknown},

		// omp's rules have only the title to go by.
		{"omp", "π >", agents.Idle},
		{"omp", "π > fix ! it", agents.Idle},
		{"omp", "π ! api", agents.Blocked},
		{"omp", "π ⠋ api", agents.Working},
		{"omp", "π : api", agents.Working},
		{"omp", "π: api", agents.Unknown},
	} {
		if got := rulesOf(t, c.agent).Read(View{Title: c.title}).Activity; got != c.want {
			t.Errorf("%s: %q reads as %s, want %s", c.agent, c.title, got, c.want)
		}
	}
}

// BenchmarkRead reads each recording of 200 columns, with its blank rows filled as
// a long conversation fills them.
func BenchmarkRead(b *testing.B) {
	row := "\n  " + strings.Repeat("Is it so? Then enter the text to test. ", 5)
	for _, r := range recordings(b) {
		if strings.HasSuffix(r.name, "200 columns") {
			r.view.Screen = strings.ReplaceAll(r.view.Screen, "\n\n\n", row+row+"\n")
			b.Run(r.name, func(b *testing.B) {
				for b.Loop() {
					r.rules.Read(r.view)
				}
			})
		}
	}
}
