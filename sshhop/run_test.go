package sshhop_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"aid/sshhop"
)

// runLocally runs cmd on this machine, with extra variables in the environment that it inherits.
func runLocally(t *testing.T, cmd sshhop.Command, streams sshhop.Streams, environ ...string) (int, error) {
	t.Helper()
	environ = append(environ, "PATH=/usr/bin:/bin", "HOME="+t.TempDir())
	hop, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, sshhop.Options{Environ: environ})
	if err != nil {
		t.Fatal(err)
	}
	defer hop.Close()
	return hop.Run(t.Context(), cmd, streams)
}

// blockingPipe returns a pipe like those that a shell hands to a program.
func blockingPipe(t *testing.T) (r, w *os.File) {
	t.Helper()
	var fds [2]int
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(fds[:]); err != nil {
		t.Fatal(err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	r, w = os.NewFile(uintptr(fds[0]), "r"), os.NewFile(uintptr(fds[1]), "w")
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

func TestStreamsMadeNonBlocking(t *testing.T) {
	stdin, feed := blockingPipe(t)
	fromStdout, stdout := blockingPipe(t)
	fromStderr, stderr := blockingPipe(t)
	for _, file := range []*os.File{stdin, stdout, stderr} {
		if err := syscall.SetNonblock(int(file.Fd()), true); err != nil {
			t.Fatal(err)
		}
	}
	// The pauses leave stdin empty, and the other two pipes full.
	const pieces, pause = 5, 50 * time.Millisecond
	piece := strings.Repeat("0123456789", 10_000)
	go func() {
		defer feed.Close()
		for range pieces {
			time.Sleep(pause)
			_, _ = feed.WriteString(piece) // a failure shows in the output
		}
	}()
	got := make(chan string, 2)
	for _, from := range []*os.File{fromStdout, fromStderr} {
		go func() {
			time.Sleep(2 * pieces * pause)
			text, _ := io.ReadAll(from)
			got <- string(text)
		}()
	}
	status, err := runLocally(t, sshhop.Command{
		Argv: []string{"sh", "-c", `cat >"$HOME/in"; cat "$HOME/in" >&2 & cat "$HOME/in"; wait`},
	}, sshhop.Streams{Stdin: stdin, Stdout: stdout, Stderr: stderr})
	if status != 0 || err != nil {
		t.Errorf("status %d, %v", status, err)
	}
	_, _ = stdout.Close(), stderr.Close()
	for range 2 {
		if text := <-got; text != strings.Repeat(piece, pieces) {
			t.Errorf("a stream has %d bytes, want %d", len(text), pieces*len(piece))
		}
	}
}

func TestStdinIsNotReadAfterRun(t *testing.T) {
	for _, tty := range []bool{false, true} {
		stdin, feed := blockingPipe(t)
		if _, err := runLocally(t, sshhop.Command{Argv: []string{"sleep", "0.1"}, TTY: tty}, sshhop.Streams{Stdin: stdin}); err != nil {
			t.Fatal(err)
		}
		_, _ = feed.WriteString("for the next reader")
		_ = feed.Close()
		time.Sleep(100 * time.Millisecond) // for a leftover reader to take it
		if rest, _ := io.ReadAll(stdin); string(rest) != "for the next reader" {
			t.Errorf("with TTY %v, stdin has %q left", tty, rest)
		}
	}
}

func TestInputThatFailsHalfWay(t *testing.T) {
	var out strings.Builder
	stdin := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("bad disk")))
	_, err := runLocally(t, sshhop.Command{Argv: []string{"wc", "-c"}}, sshhop.Streams{Stdin: stdin, Stdout: &out})
	if err == nil || !strings.Contains(err.Error(), "bad disk") || out.Len() > 0 {
		t.Errorf("got the error %v and the output %q, want the read's error and no count", err, out.String())
	}
}

func TestInheritedVariablesKeepTheirValues(t *testing.T) {
	for _, name := range []string{"dl", "dl_file", "dl_dir", "dl_path", "dl_server", "dl_parents"} {
		var out strings.Builder
		_, err := runLocally(t, sshhop.Command{Argv: []string{"printenv", name}}, sshhop.Streams{Stdout: &out}, name+"=mine")
		if err != nil || out.String() != "mine\n" {
			t.Errorf("%s is %q (%v), want mine", name, out.String(), err)
		}
	}
}
