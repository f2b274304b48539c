package shell

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"aid/sshhop/shellword"
)

// probeWith starts an interactive probe of a login with the given .profile. A process
// that stands for the server shares its group, and prints "spared" if it survives.
// The probe's input ends once its output satisfies enough.
func probeWith(t *testing.T, sh, profile string, enough func(Probe, []byte) bool) (login Login, stdout []byte) {
	t.Helper()
	home, probe := filepath.Dir(sh), Probe{Nonce: NewNonce()}
	if err := os.WriteFile(home+"/.profile", []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	if program, _ := os.Readlink(sh); filepath.Base(program) == "busybox" {
		for _, applet := range []string{"awk", "grep", "env", "sleep", "stty", "find"} {
			if err := os.Symlink(program, filepath.Join(home, applet)); err != nil {
				t.Fatal(err)
			}
		}
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), sh, "-c", `exec 3>&2 2>/dev/null; "$0" -s; echo spared`, sh)
	cmd.Env = []string{"PATH=" + home + ":/usr/bin:/bin", "HOME=" + home, "TMPDIR=" + home, "SHELL=/bin/sh"}
	cmd.Stderr, cmd.SysProcAttr = &stderr, &syscall.SysProcAttr{Setsid: true}
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(in, probe.Begin()+probe.Try(Interactive))
	for buf := make([]byte, 4096); ; {
		n, err := out.Read(buf)
		if stdout = append(stdout, buf[:n]...); err != nil {
			break
		} else if enough(probe, stdout) {
			_ = in.Close()
		}
	}
	_ = cmd.Wait() // the output tells
	return probe.Login(stdout, stderr.Bytes(), ""), stdout
}

func TestProbe(t *testing.T) {
	overEverySh(t, func(t *testing.T, sh string) {
		home := filepath.Dir(sh)
		profile := "PATH=$HOME:$PATH; umask 027; ulimit -Sn 333; read -r answer; export A='x\ny'; alias c='~/c -v'\n[ -f ~/more ] && . ~/more\n" +
			"for f in ~/first ~/.{a,b}; do :; done; B=$(grep -v x $HOME/vars | cat) >> ~/log\n"
		login, _ := probeWith(t, sh, profile, func(p Probe, seen []byte) bool { return p.Over(seen, Interactive) })
		alias, _ := login.Lookup("c")
		if !slices.Equal(login.Limits, []string{"umask 0027", "ulimit -S -n 333"}) || !slices.Contains(login.Set, "A=x\ny") ||
			!slices.Equal(alias, []string{home + "/c", "-v"}) ||
			!slices.Contains(login.Files.Present, home+"/.profile") || !slices.Contains(login.Files.Absent, home+"/more") {
			t.Errorf("got %+v", login)
		}

		for name, want := range map[string]bool{"first": true, ".a": true, ".b": true, "vars": true, "log": false} {
			if slices.Contains(login.Files.Absent, home+"/"+name) != want {
				t.Errorf("%s: want it watched: %v, got %q", name, want, login.Files.Absent)
			}
		}

		for _, want := range []NoteKind{Start, Stale} {
			nonce := NewNonce()
			launch := Launch{Argv: []string{"true"}, Base: login}
			if _, notes := play(t, sh, launch.Script(nonce, false), nonce); len(notes) != 1 || notes[0].Kind != want {
				t.Errorf("got notes %v, want %s", notes, want)
			}
			if err := os.WriteFile(home+"/more", nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// Equal times stand for those within one second, which the test -nt of some shells cannot tell apart.
func TestAnEditAsOldAsTheStampIsSeen(t *testing.T) {
	overEverySh(t, func(t *testing.T, sh string) {
		home, then := filepath.Dir(sh), time.Unix(1e9, 0)
		write := func(name, text string, at time.Time) {
			t.Helper()
			if os.WriteFile(home+name, []byte(text), 0o600) != nil || os.Chtimes(home+name, at, at) != nil {
				t.Fatal("cannot write", name)
			}
		}
		write("/stamp", "", then)
		write("/old", "a", then.Add(-time.Second))
		write("/recent", "a", then)
		files := Files{Stamp: home + "/stamp", Present: []string{home + "/old", home + "/recent"}}
		list := source("recent_files.sh") + source("find_files.sh") + `dl_files=$1; dl_list_files "$0"`
		if err := exec.CommandContext(t.Context(), sh, "-c", list, files.Stamp, strings.Join(files.Present, "\n")).Run(); err != nil {
			t.Fatal(err)
		}
		check := func(what string, want NoteKind) {
			t.Helper()
			nonce, launch := NewNonce(), Launch{Argv: []string{"true"}, Base: Login{Files: files}}
			if _, notes := play(t, sh, launch.Script(nonce, false), nonce); len(notes) != 1 || notes[0].Kind != want {
				t.Errorf("%s: got notes %v, want %s", what, notes, want)
			}
		}
		write("/recent", "b", then)
		check("a file that was edited again", Stale)
		write("/recent", "a", then)
		write("/old", "b", then)
		check("an old file that was edited", Stale)
		write("/old", "a", then.Add(-time.Second))
		check("no edit", Start)
		write("/stamp.sums", "", then)
		check("the next launch, which needs no sums", Start)
	})
}

func TestProbeWatchesOnlyTheFolderOfManyFiles(t *testing.T) {
	overEverySh(t, func(t *testing.T, sh string) {
		logs := filepath.Dir(sh) + "/logs"
		if err := os.Mkdir(logs, 0o700); err != nil {
			t.Fatal(err)
		}
		for i := range 101 {
			if err := os.WriteFile(logs+"/"+strconv.Itoa(i), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		profile := "tidy() { for log in ~/logs/*; do gzip $log; done; }\n"
		login, _ := probeWith(t, sh, profile, func(p Probe, seen []byte) bool { return p.Over(seen, Interactive) })
		if watched := login.Files.Present; !slices.Contains(watched, logs) || slices.Contains(watched, logs+"/0") {
			t.Errorf("got %q", watched)
		}
	})
}

func TestProbeKillsOnlyItsOwn(t *testing.T) {
	overEverySh(t, func(t *testing.T, sh string) {
		// The probe's output ends only when the file that hangs has been killed.
		_, stdout := probeWith(t, sh, "echo hanging; sleep 600", func(_ Probe, seen []byte) bool {
			return bytes.Contains(seen, []byte("hanging"))
		})
		if !bytes.Contains(stdout, []byte("spared")) {
			t.Errorf("the server was killed: %q", stdout)
		}
	})
}

func TestUnquoteUndoesQuote(t *testing.T) {
	pieces := []string{"'", `"`, `\`, " ", "\t", "a", "$x", "é"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		words := make([]string, random.IntN(4))
		for i := range words {
			var word strings.Builder
			for range random.IntN(5) {
				word.WriteString(pieces[random.IntN(len(pieces))])
			}
			words[i] = word.String()
		}
		if got := unquote(shellword.Line(words)); !slices.Equal(got, words) {
			t.Fatalf("quoted %q, got %q", words, got)
		}
	}
}
