package shell

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"aid/testscripts/needs"
)

// overEverySh runs a test with each program that serves as /bin/sh somewhere.
func overEverySh(t *testing.T, test func(t *testing.T, sh string)) {
	t.Helper()
	for _, name := range []string{"dash", "bash", "busybox"} {
		t.Run(name, func(t *testing.T) {
			path := needs.Program(t, name)
			sh := filepath.Join(t.TempDir(), "sh")
			if err := os.Symlink(path, sh); err != nil {
				t.Fatal(err)
			}
			test(t, sh)
		})
	}
}

// play gives a script to sh as a supervisor would, and returns the command's
// output and the notes on stderr.
func play(t *testing.T, sh, script string, nonce Nonce) (string, []Note) {
	t.Helper()
	var stdout bytes.Buffer
	var notes []Note
	cmd := exec.CommandContext(t.Context(), sh, "-c", `exec 3>&2 2>/dev/null; exec "$0" -s 7`, sh)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + filepath.Dir(sh), "LC_ALL=C.UTF-8", "CDPATH=/"}
	cmd.Dir = filepath.Dir(sh)
	cmd.Stdin = strings.NewReader(script)
	cmd.Stdout = NewSplitter(nonce, &stdout, func(Note) {})
	cmd.Stderr = NewSplitter(nonce, &bytes.Buffer{}, func(n Note) { notes = append(notes, n) })
	_ = cmd.Run() // the notes tell
	return stdout.String(), notes
}

func TestAnyWordArrivesIntact(t *testing.T) {
	pieces := []string{"'", `"`, `\`, "!", "$(id)", "`id`", "\n", "\r", " ", "*", "%s", "~", "é", "\xe2\x82", "\x01", "\x7f", "\x81", "}"}
	overEverySh(t, func(t *testing.T, sh string) {
		random := rand.New(rand.NewPCG(1, 2))
		word := func() string {
			var b strings.Builder
			for range random.IntN(8) {
				b.WriteString(pieces[random.IntN(len(pieces))])
				b.Write([]byte{byte(1 + random.IntN(255))}[:random.IntN(2)])
			}
			return b.String()
		}
		for range 40 {
			words := []string{word(), word(), word(), word(), word(), word()}
			launch := Launch{
				Argv: append([]string{"/bin/sh", "-c", `printf '%s\0' "$V" "$@" .`, "sh"}, words[1:]...),
				Env:  []string{"V=" + words[0]},
			}
			nonce := NewNonce()
			out, _ := play(t, sh, launch.Script(nonce, false), nonce)
			if got := strings.Split(out, "\x00"); !slices.Equal(got, append(words, ".", "")) {
				t.Fatalf("sent %q, got %q", words, got)
			}
		}
	})
}

func TestFirstNote(t *testing.T) {
	overEverySh(t, func(t *testing.T, sh string) {
		home := filepath.Dir(sh)
		for name, mode := range map[string]os.FileMode{"plain": 0o600, "-dash": 0o700} {
			if err := os.WriteFile(filepath.Join(home, name), []byte("#!/bin/sh\nprintf ran\n"), mode); err != nil {
				t.Fatal(err)
			}
		}
		claim, inHome := filepath.Join(home, "claim"), []string{"PATH=/nowhere:" + home}
		for _, c := range []struct {
			name   string
			launch Launch
			want   NoteKind
			out    string
		}{
			{"first claim", Launch{Argv: []string{"printf", "ran"}, Claim: claim}, Start, "ran"},
			{"second claim", Launch{Argv: []string{"printf", "ran"}, Claim: claim}, Taken, ""},
			{"no claim folder", Launch{Argv: []string{"printf", "ran"}, Claim: claim + "s/x"}, Unclaimed, ""},
			{"builtin", Launch{Argv: []string{"export"}}, NotFound, ""},
			{"empty name", Launch{Argv: []string{""}}, NotFound, ""},
			{"missing path", Launch{Argv: []string{"./absent"}}, NotFound, ""},
			{"directory", Launch{Argv: []string{"/usr"}}, NoExec, ""},
			{"not executable", Launch{Argv: []string{"plain"}, Env: inHome}, NoExec, ""},
			{"leading dash", Launch{Argv: []string{"-dash"}, Env: inHome}, Start, "ran"},
			{"CDPATH is no help", Launch{Argv: []string{"true"}, Dirs: []string{"usr"}}, NoDir, ""},
			{"directories add up", Launch{Argv: []string{"true"}, Dirs: []string{"~", "/usr", "lib"}, Check: true}, Start, "/usr/lib\n"},
			{"reserved name", Launch{Argv: []string{"printf", "ran"}, Env: []string{"UID=1"}}, Start, "ran"},
			{"the script's own names", Launch{
				Argv: []string{"printenv", "dl_file"}, Env: []string{"dl_file=mine", "dl_parents=1"},
			}, Start, "mine\n"},
			{"unset comes last", Launch{Argv: []string{"printenv", "A"}, Env: []string{"A=1"}, Unset: []string{"A"}}, Start, ""},
			{"unknown TERM", Launch{Argv: []string{"printenv", "TERM"}, Env: []string{"TERM=zz"}, Term: "zz"}, Start, "xterm-256color\n"},
			{"known TERM", Launch{Argv: []string{"printenv", "TERM"}, Env: []string{"TERM=vt100"}, Term: "vt100"}, Start, "vt100\n"},
		} {
			nonce := NewNonce()
			out, notes := play(t, sh, c.launch.Script(nonce, false), nonce)
			if len(notes) != 1 || notes[0].Kind != c.want || out != c.out {
				t.Errorf("%s: got notes %v and output %q, want %s and %q", c.name, notes, out, c.want, c.out)
			}
		}
	})
}

func TestScriptCutShortRunsNothing(t *testing.T) {
	overEverySh(t, func(t *testing.T, sh string) {
		nonce := NewNonce()
		script := (&Launch{Argv: []string{"printf", "ran"}}).Script(nonce, false)
		for _, cut := range []int{2, 3, len(script) / 2} {
			if out, notes := play(t, sh, script[:len(script)-cut], nonce); out != "" || notes != nil {
				t.Errorf("without the last %d bytes: output %q, notes %v", cut, out, notes)
			}
		}
	})
}

func TestSplitterAtEveryBoundary(t *testing.T) {
	const nonce, before, after = "NONCE", "a\036\036NONC\036OTHERexit 1\036", "b\036N"
	stream := before + "\036" + nonce + "exit 3\036" + after
	for cut := range len(stream) {
		var out bytes.Buffer
		var notes []Note
		s := NewSplitter(nonce, &out, func(n Note) { notes = append(notes, n) })
		_, _ = s.Write([]byte(stream[:cut]))
		_, _ = s.Write([]byte(stream[cut:]))
		s.Flush()
		if out.String() != before+after || !reflect.DeepEqual(notes, []Note{{Exit, []int{3}}}) {
			t.Errorf("cut at %d: output %q, notes %v", cut, out.String(), notes)
		}
	}
}
