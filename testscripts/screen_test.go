package testscripts

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/procs"
)

// screen [-NAME] VERB ARG... drives a full-screen program. Such a program draws
// in pieces and asks its terminal questions, so the bytes that term reads will
// not do: this runs it in a tmux, and looks at what a user would see.
// With -NAME,NAME the verb applies to each screen in turn.
func cmdScreen(ts *testscript.TestScript, args []string) {
	names := ""
	if strings.HasPrefix(args[0], "-") && len(args) > 1 {
		names, args = args[0][1:], args[1:]
	}
	for name := range strings.SplitSeq(names, ",") {
		screenNamed(ts, name).do(slices.Clone(args))
	}
}

func screenNamed(ts *testscript.TestScript, name string) screen {
	return screen{ts: ts, socket: scriptOf(ts).Short + strings.TrimSuffix("/screen-"+name, "-")}
}

func (s screen) do(args []string) {
	ts := s.ts
	switch verb, args, text := args[0], args[1:], strings.Join(args[1:], " "); {
	case verb == "start" && len(args) > 0:
		s.start(args)
	case verb == "record" && len(args) > 0:
		s.start(args, ";", "pipe-pane", "cat >"+s.recording())
	case verb == "kinds" && len(args) == 0:
		fmt.Fprintln(ts.Stdout(), strings.Join(sequenceKinds(ts.ReadFile(s.recording())), "\n"))
	case verb == "expect" && len(args) == 1:
		s.expect(text)
		io.WriteString(ts.Stdout(), s.text())
	case verb == "lacks" && len(args) == 1:
		s.await("the end of "+text, func() bool { return !s.shows(text) })
	case verb == "equals" && len(args) == 2:
		s.equals(screenNamed(ts, args[0]), args[1])
	case verb == "type" && len(args) == 1:
		s.typeKeys(text)
	case verb == "resize" && len(args) == 2:
		s.tmux("resize-window", "-y", args[0], "-x", args[1])
	case verb == "answer" && len(args) == 2:
		s.answer(args[0], args[1])
	case verb == "line" && len(args) > 0:
		s.enter(text)
	case verb == "paste" && len(args) > 0:
		s.paste(text)
	case verb == "keys" && len(args) > 0:
		s.tmux(append([]string{"send-keys"}, args...)...)
	case verb == "wait" && len(args) == 1:
		s.wait(text)
	case verb == "close":
		s.close()
	default:
		ts.Fatalf("usage: screen [-NAME] start|record PROG ARG... | kinds | expect|lacks REGEXP | equals NAME REGEXP | answer REGEXP KEY | " +
			"line|paste|type TEXT | keys KEY... | resize ROWS COLS | wait STATUS | close")
	}
}

// screen is a tmux server with one pane, of 40 rows and 120 columns.
type screen struct {
	ts     *testscript.TestScript
	socket string
}

func (s screen) argv(args []string) []string {
	return append([]string{"-u", "-f", "/dev/null", "-S", s.socket}, args...)
}

func (s screen) tryTmux(args ...string) (string, error) {
	out, err := scriptOf(s.ts).Command("tmux", s.argv(args)...).CombinedOutput()
	return string(out), err
}

func (s screen) tmux(args ...string) string {
	out, err := s.tryTmux(args...)
	if err != nil {
		s.ts.Fatalf("tmux %s: %v: %s", args[0], err, out)
	}
	return out
}

// start runs argv. The tmux commands in then take effect before its first output.
func (s screen) start(argv []string, then ...string) {
	s.close()
	s.ts.Defer(s.finish)
	s.ts.Check(os.WriteFile(s.statusFile(), nil, 0o600))
	for i, word := range argv {
		argv[i] = tmuxWord(word)
	}
	// Exec gives the server, and so the program, the script's variables and directory.
	s.ts.Check(s.ts.Exec("tmux", s.argv(slices.Concat(
		[]string{"set", "-g", "remain-on-exit", "on", ";", "new-session", "-d", "-x", "120", "-y", "40"},
		[]string{"sh", "-c", `unset TMUX TMUX_PANE; trap : INT; "$@"; echo $? >"$0"`, s.statusFile()}, argv, then))...))
}

// close hangs up on the program, as closing a window does.
func (s screen) close() {
	_, _ = s.tryTmux("kill-server") // there may be none
	procs.Eventually(func() bool { _, err := s.tryTmux("list-sessions"); return err != nil })
}

// finish closes the screen at the end of a script. If that has failed, it first logs what was shown.
func (s screen) finish() {
	if script := scriptOf(s.ts); script.failed() {
		if shown, err := s.tryTmux("capture-pane", "-p"); err == nil {
			script.t.Log(filepath.Base(s.socket) + " shows:\n" + strings.TrimSpace(shown))
		}
	}
	s.close()
}

func (s screen) statusFile() string { return s.socket + ".status" }
func (s screen) recording() string  { return s.socket + ".bytes" }

var trailingSpace = regexp.MustCompile(`(?m) +$`)

// text is what the screen shows, with wrapped lines joined.
func (s screen) text() string {
	return trailingSpace.ReplaceAllString(s.tmux("capture-pane", "-p", "-J"), "")
}

func (s screen) await(what string, ok func() bool) {
	if !procs.Eventually(ok) {
		s.ts.Fatalf("gave up waiting for %s", what)
	}
}

func (s screen) shows(pattern string) bool {
	matched, err := regexp.MatchString("(?m)"+pattern, s.text())
	s.ts.Check(err)
	return matched
}

func (s screen) expect(pattern string) {
	s.await("a match for "+pattern, func() bool { return s.shows(pattern) })
}

// equals waits until two screens have the same scrollback, text, styles and cursor, apart
// from the matches of varying.
func (s screen) equals(other screen, varying string) {
	mask, err := regexp.Compile("(?m)" + varying)
	s.ts.Check(err)
	state := func(s screen) string {
		return withStyles(s.tmux("capture-pane", "-p", "-e", "-S", "-"), mask) + s.tmux("display", "-p", "cursor #{cursor_flag} #{cursor_y},#{cursor_x}")
	}
	var ours, theirs string
	if !procs.Eventually(func() bool { ours, theirs = state(s), state(other); return ours == theirs }) {
		s.ts.Fatalf("the screens differ:\n%s", diff.Diff(s.socket, []byte(ours), other.socket, []byte(theirs)))
	}
}

var styleOrByte = regexp.MustCompile(`\x1b\[([\d;:]*)m|(?s:.)`)

// withStyles rewrites the output of capture-pane -e so that screens which look the same are equal. It
// leaves out the matches of mask in the text, and the styles of blanks on which they do not show.
func withStyles(captured string, mask *regexp.Regexp) string {
	type style struct{ attributes, foreground, background string }
	var text []byte
	var styles []style // of each byte
	var pen style
	for _, match := range styleOrByte.FindAllStringSubmatch(captured, -1) {
		switch sgr := match[1]; {
		case !strings.HasPrefix(match[0], "\x1b["):
			text, styles = append(text, match[0]...), append(styles, slices.Repeat([]style{pen}, len(match[0]))...)
		case strings.HasPrefix(sgr, "0"):
			pen = style{attributes: strings.TrimPrefix(sgr, "0")}
		case len(sgr) > 1 && (sgr[0] == '3' || sgr[0] == '9') && sgr[1] != ';':
			pen.foreground = strings.TrimPrefix(sgr, "39")
		case len(sgr) > 1 && sgr[0] == '4' && sgr[1] >= '0' && sgr[1] <= '9' || strings.HasPrefix(sgr, "10"):
			pen.background = strings.TrimPrefix(sgr, "49")
		default:
			pen.attributes += ";" + sgr
		}
	}
	for _, at := range slices.Backward(mask.FindAllIndex(text, -1)) {
		text, styles = slices.Delete(text, at[0], at[1]), slices.Delete(styles, at[0], at[1])
	}
	var out []byte
	var last style
	for i, b := range text {
		if b == '\n' || b == ' ' && styles[i].background == "" && !strings.ContainsAny(styles[i].attributes, "479") {
			styles[i] = style{}
		}
		if styles[i] != last && b != '\n' && (b != ' ' || styles[i] != style{}) {
			out = fmt.Append(out, styles[i])
		}
		last = styles[i]
		out = append(out, b)
	}
	return trailingSpace.ReplaceAllString(string(out), "")
}

// typeKeys presses a key for each character: ← and → are the arrows, and ⌫ is Backspace.
// The gaps are a fast typist's, since agents take a burst for a paste.
func (s screen) typeKeys(text string) {
	named := map[rune]string{'←': "Left", '→': "Right", '⌫': "BSpace"}
	for _, key := range text {
		s.tmux("send-keys", "--", cmp.Or(named[key], tmuxWord(string(key))))
		time.Sleep(30 * time.Millisecond)
	}
}

// answer waits for a question, and presses key until it is gone. claude ignores
// a key that comes just after its question.
func (s screen) answer(question, key string) {
	s.expect(question)
	var pressed time.Time
	s.await("the question to go", func() bool {
		if !s.shows(question) {
			return true
		}
		if time.Since(pressed) > time.Second {
			s.tmux("send-keys", key)
			pressed = time.Now()
		}
		return false
	})
}

// enter pastes a line, and presses Enter once it shows. Agents take an Enter
// that closely follows quick typing for part of a paste.
func (s screen) enter(line string) {
	start := fmt.Sprintf("%.40s", line) // the rest may wrap
	before := strings.Count(s.text(), start)
	s.paste(line)
	s.await("the typed line", func() bool { return strings.Count(s.text(), start) > before })
	s.tmux("send-keys", "Enter")
}

func (s screen) paste(text string) {
	s.tmux("set-buffer", "--", tmuxWord(text), ";", "paste-buffer", "-p")
}

func (s screen) wait(want string) {
	var status string
	s.await("the program to exit", func() bool {
		status = strings.TrimSpace(s.ts.ReadFile(s.statusFile()))
		return status != ""
	})
	// Once the pane is dead, tmux has all of its output, and says so in a line that scrolls the first one away.
	s.await("the pane's end", func() bool { return strings.TrimSpace(s.tmux("display", "-p", "#{pane_dead}")) == "1" })
	io.WriteString(s.ts.Stdout(), trailingSpace.ReplaceAllString(s.tmux("capture-pane", "-p", "-J", "-S", "-1"), ""))
	if status != want {
		s.ts.Fatalf("exit status %s, want %s", status, want)
	}
}

// tmuxWord escapes a final semicolon, at which tmux would end its command.
func tmuxWord(word string) string {
	if rest, ok := strings.CutSuffix(word, ";"); ok {
		return rest + `\;`
	}
	return word
}
