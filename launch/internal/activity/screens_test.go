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
