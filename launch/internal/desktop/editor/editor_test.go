package editor

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/console"
	"aid/launch/internal/desktop/channel"
	"aid/launch/internal/localhost"
)

// attached is a session's folder with the real scripts in one shell, and an Editor that has no terminal.
// The user's editor is the sh code in ~/editor, and ~ is the current directory on both sides.
type attached struct {
	*testing.T
	shell  []string
	home   string
	editor *Editor
	notes  []string
	detach func()
}

func inEachShell(t *testing.T, test func(*attached)) {
	for _, shell := range [][]string{{"sh"}, {cmp.Or(os.Getenv("DL_TEST_BASH"), "bash"), "--posix"}, {"busybox", "sh"}} {
		t.Run(shell[0], func(t *testing.T) {
			if _, err := exec.LookPath(shell[0]); err != nil || testing.Short() && shell[0] != "sh" {
				t.Skip(err)
			}
			t.Parallel()
			a := &attached{T: t, shell: shell, home: t.TempDir()}
			a.attach()
			test(a)
		})
	}
}

func (a *attached) attach() {
	machine := localhost.Machine{Dir: a.home, Environ: []string{
		"HOME=" + a.home, "PATH=" + os.Getenv("PATH"), `VISUAL=sh "$HOME/editor" 'an option'`, "EDITOR=false", "TOKEN=secret",
	}}
	c := console.New(console.Options{Stdout: io.Discard, Note: func(note string) { a.notes = append(a.notes, note) }})
	a.editor = New(machine, []string{"TOKEN"}, c.Subscribe(console.Subscriber{}))
	relay := a.command(channel.RelayScript)
	answers, err := relay.StdinPipe()
	a.must(err)
	requests, stdout := io.Pipe()
	relay.Stdout = stdout
	a.must(relay.Start())
	handle := func(ctx context.Context, r *channel.Request) { a.editor.Handle(a.Context(), ctx, r) }
	go channel.Serve(requests, answers, channel.Kinds{"edit": {Limit: channel.MaxBody, Handle: handle}})
	a.detach = func() { _, _, _ = answers.Close(), relay.Wait(), stdout.Close() }
	a.Cleanup(a.detach)
}

func (a *attached) must(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *attached) command(script string, args ...string) *exec.Cmd {
	cmd := exec.Command(a.shell[0], append(append(a.shell[1:len(a.shell):len(a.shell)], "-c", script, a.home+"/edit"), args...)...)
	cmd.Dir, cmd.Env = a.home, []string{"PATH=" + os.Getenv("PATH"), `DL_OWN_EDITOR=echo "the host's: $VISUAL"`, "VISUAL=dl"}
	return cmd
}

func (a *attached) write(name, text string) {
	a.must(os.WriteFile(filepath.Join(a.home, name), []byte(text), 0o640))
}

func (a *attached) expectFile(name, want string) {
	a.Helper()
	if got, err := os.ReadFile(filepath.Join(a.home, name)); err != nil || string(got) != want {
		a.Errorf("%s has %.80q (%v), want %.80q", name, got, err, want)
	}
}

// run runs $EDITOR in the workspace, just after a key. Its output must contain want, and it must fail if that is one of dl's errors.
func (a *attached) run(editor, want string, args ...string) {
	a.Helper()
	a.write("editor", editor)
	a.editor.UserActed()
	a.runAfter("", want, args...)
}

// runAfter is run with no key, and with some sh code before the script.
func (a *attached) runAfter(code, want string, args ...string) {
	a.Helper()
	out, err := a.command(code+channel.AskScript+Script, args...).CombinedOutput()
	if !strings.Contains(string(out), want) || want == "" && len(out) > 0 || (err != nil) != bytes.Contains(out, []byte("dl: ")) {
		a.Errorf("%q: got %q and %v, want %q", args, out, err, want)
	}
}

// expectDraft checks that the one draft that is left begins with want, and that the user is told. With "" none may be left.
func (a *attached) expectDraft(want string) {
	a.Helper()
	a.editor.Close()
	drafts, _ := filepath.Glob(a.editor.drafts + "/*/*")
	if want == "" && len(drafts)+len(a.notes) == 0 {
		return
	}
	if want == "" || len(drafts) != 1 || len(a.notes) != 1 || !strings.Contains(a.notes[0], drafts[0]) {
		a.Fatalf("the drafts are %q, and the notes %q", drafts, a.notes)
	}
	if got, _ := os.ReadFile(drafts[0]); !bytes.HasPrefix(got, []byte(want)) {
		a.Errorf("the draft has %.80q, want %q", got, want)
	}
	a.notes = nil
	a.must(os.RemoveAll(a.editor.drafts))
}

func TestBytesComeBackExactly(t *testing.T) {
	inEachShell(t, func(a *attached) {
		old := ""
		for _, text := range []string{"no end", "\r\n\n\n", "\x00\xff\\c%s\x001", "", strings.Repeat("x", MaxText), "short\n"} {
			a.write("new", text)
			a.run(`cp "$2" seen && cp new "$2"`, "", "+3", "--", "-a file")
			a.expectFile("seen", old)
			a.expectFile("-a file", text)
			old = text
		}
		a.expectDraft("")
	})
}

func TestTheFileKeepsItsModeAndLinks(t *testing.T) {
	inEachShell(t, func(a *attached) {
		a.write("file", "old")
		a.write("second", "old")
		a.must(os.Link(a.home+"/file", a.home+"/hard"))
		a.must(os.Symlink("file", a.home+"/soft"))
		before, _ := os.Stat(a.home + "/file")
		a.run(`printf new >"$2.tmp" && mv "$2.tmp" "$2"`, "", "soft", "second")
		a.expectFile("hard", "new")
		a.expectFile("second", "new")
		if after, _ := os.Stat(a.home + "/file"); after.Mode() != before.Mode() {
			a.Errorf("the mode is %v", after.Mode())
		}
		a.run("", "", "never saved")
		if localhost.Exists(a.home + "/never saved") {
			a.Error("a file that was not saved has been made")
		}
	})
}

func TestTheWorkspaceChoosesOnlyTheText(t *testing.T) {
	inEachShell(t, func(a *attached) {
		a.run(`printf '%s|' "$#" "$1" "${2##*/}" "$TOKEN" "$(ls -ld "${2%/*}" | cut -c1-10)" >seen`, "", "-c", "!date", "$(date)\n.MD")
		a.expectFile("seen", "2|an option|draft.md||drwx------|")
	})
	for theirs, want := range map[string]string{
		"COMMIT_EDITMSG": "COMMIT_EDITMSG", "../../.bashrc": "draft.txt", ".dir-locals.el": "draft.txt", "": "draft.txt", "a.md/../x": "draft.txt", "../a.json": "draft.json",
	} {
		if got := localName(theirs); got != want {
			t.Errorf("%q is named %q, want %q", theirs, got, want)
		}
	}
}

func TestAFailureChangesNothingThereAndKeepsTheText(t *testing.T) {
	inEachShell(t, func(a *attached) {
		for _, tc := range []struct{ editor, message, draft string }{
			{"exit 1", "exited with status 1", ""},
			{`echo mine >"$2"; exit 1`, "exited with status 1", "mine"},
			{`kill -KILL $$`, "ended by a signal", "old"},
			{`rm "$2"`, "its file: no such file", ""},
			{`yes | head -c 1048577 >"$2"`, "over 1 MiB", "y\ny\n"},
		} {
			a.write("file", "old")
			a.run(tc.editor, tc.message, "file")
			a.expectFile("file", "old")
			a.expectDraft(tc.draft)
		}

		a.run(`echo unsaved >"$2.save"; exit 1`, "exited with status 1", "file")
		a.editor.Close()
		if saved, _ := filepath.Glob(a.editor.drafts + "/*/*.save"); len(saved) != 1 || len(a.notes) != 1 {
			a.Errorf("the files for recovery are %q, and the notes %q", saved, a.notes)
		}
		a.notes = nil
		a.must(os.RemoveAll(a.editor.drafts))

		a.run(`echo mine >"$2"; printf theirs >file`, "something else has written to it", "file")
		a.expectFile("file", "theirs")
		a.expectDraft("mine")

		// This cat fails after 100 bytes, as on a disk that fills up.
		a.write("editor", `yes | head -c 9000 >"$2"`)
		a.runAfter(`cat() { dd bs=1 count=100 2>/dev/null; ! read -r _; }`+"\n", "it cannot be written", "file")
		a.expectFile("file", "theirs")
		a.expectDraft("y\ny\n")

		a.write("file", strings.Repeat("x", 3*MaxText))
		a.run("touch opened", "over 1 MiB", "file")
		if localhost.Exists(a.home + "/opened") {
			a.Error("a text that is too large was opened")
		}
	})
}

func TestItOpensOnlyAfterAKeyAndOneAtATime(t *testing.T) {
	inEachShell(t, func(a *attached) {
		a.runAfter("", "only within 15s of a key", "file")
		a.write("tool", channel.AskScript+Script)
		a.run(`sh ./tool other 2>"$2"; :`, "", "file")
		a.expectFile("file", "dl: other was not changed: "+errBusy.Error()+"\n")
	})
}

func TestALateRequestOnATerminalAsksForAKey(t *testing.T) {
	inEachShell(t, func(a *attached) {
		a.write("editor", `printf mine >"$2"`)
		there, err := openTerminal()
		a.must(err)
		defer there.close()
		cmd := a.command(channel.AskScript+Script, "file")
		cmd.Stdin, cmd.Stderr = there.slave, there.slave
		a.must(cmd.Start())
		a.must(there.slave.Close())
		there.write([]byte("\r")) // typed long ago, so it opens nothing
		for output, seen := bufio.NewReader(there.master), ""; strings.Count(seen, "press E") < 2; {
			more, err := output.ReadString('E')
			a.must(err)
			seen += more
		}
		a.editor.UserActed()
		there.write([]byte("\r"))
		go func() { _, _ = io.Copy(io.Discard, there.master) }() // on macOS an exit waits for its output to be read
		a.must(cmd.Wait())
		a.expectFile("file", "mine")
	})
}

func TestEarlyKeysWaitForTheEditorsOutput(t *testing.T) {
	pty, err := openTerminal()
	if err != nil {
		t.Fatal(err)
	}
	defer pty.close()
	if pty.write([]byte("early")); string(pty.early) != "early" {
		t.Fatal("the keys did not wait")
	}
	_, _ = pty.slave.WriteString("output ")
	output, to := io.Pipe()
	defer pty.copyOutput(to)()
	defer output.Close()
	const want = "output early" // the keys' echo
	got := make([]byte, len(want))
	if _, err := io.ReadFull(output, got); err != nil || string(got) != want {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestAnEditorWithAWindowIsToldToWait(t *testing.T) {
	for line, added := range map[string]string{
		"code": " --wait", "/usr/local/bin/subl -n": " --wait", "gvim": " -f",
		"code -w": "", "zed --wait": "", "vim": "", "code --": "", "code -v; vi": "", "": "",
	} {
		if got := withWait(line); got != line+added {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestWithNobodyAttachedTheHostsEditorServes(t *testing.T) {
	inEachShell(t, func(a *attached) {
		a.run("", "the host's:  .\n", ".")
		a.run("", "the host's:  --version\n", "--version")
		a.detach()
		a.run("", "the host's:  +3 a file\n", "+3", "a file")
	})
}

func TestPermit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p permit
		expect := func(when string, want error) {
			t.Helper()
			if got := p.take(); got != want { //nolint:errorlint // they are not wrapped
				t.Fatalf("%s: got %v, want %v", when, got, want)
			}
		}
		p.grant()
		time.Sleep(window)
		expect("long after a key", errUnasked)
		p.grant()
		for range maxInARow {
			expect("just after a key, or after the editor before", nil)
			expect("while one is open", errBusy)
			time.Sleep(time.Hour)
			p.giveBack(true)
		}
		expect("after too many with no key", errUnasked)
		p.grant()
		expect("after a new key", nil)
		p.giveBack(false)
		expect("after a failure", errUnasked)
	})
}
