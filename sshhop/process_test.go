package sshhop_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"aid/sshhop"
)

// startLocally starts cmd on this machine, and returns a way to read its next line.
func startLocally(ctx context.Context, t *testing.T, cmd sshhop.Command, streams sshhop.Streams) (p *sshhop.Process, line func() string) {
	t.Helper()
	hop, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, sshhop.Options{Environ: []string{"PATH=/usr/bin:/bin"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(hop.Close)
	from, to := blockingPipe(t)
	streams.Stdout = to
	if p, err = hop.Start(ctx, cmd, streams); err != nil {
		t.Fatal(err)
	}
	go func() {
		_, _ = p.Wait()
		_ = to.Close()
	}()
	lines := bufio.NewReader(from)
	return p, func() string {
		text, _ := lines.ReadString('\n') // the end shows as an empty line
		return strings.TrimSpace(text)
	}
}

func TestStartLeavesTheTerminalAlone(t *testing.T) {
	keyboard, stdin, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	defer stdin.Close()
	before, _ := term.GetState(int(stdin.Fd()))

	p, line := startLocally(t.Context(), t, sshhop.Command{
		Argv: []string{"sh", "-c", `stty -echo; stty size; read -r line; echo "$line"; exit 3`},
		TTY:  true,
	}, sshhop.Streams{Size: sshhop.Size{Rows: 30, Cols: 100}, Stdin: stdin})
	if got := line(); got != "30 100" {
		t.Errorf("the size is %q", got)
	}
	if during, _ := term.GetState(int(stdin.Fd())); *during != *before {
		t.Error("the terminal's modes have changed")
	}
	_, _ = io.WriteString(keyboard, "~.\n")
	if got := line(); got != "~." {
		t.Errorf("got %q, want the escape as text", got)
	}
	if status, err := p.Wait(); status != 3 || err != nil {
		t.Errorf("status %d, %v", status, err)
	}
}

func TestEndOfTheContextEndsAStartedCommand(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p, line := startLocally(ctx, t, sshhop.Command{Argv: []string{"sh", "-c", `trap '' HUP; echo $$; exec sleep 60`}}, sshhop.Streams{})
	pid, err := strconv.Atoi(line())
	if err != nil {
		t.Fatal(err)
	}
	cancel()
	_, err = p.Wait()
	if failure, ok := errors.AsType[*sshhop.Error](err); !ok || failure.Stage != sshhop.StageLeft {
		t.Errorf("Wait gave %v", err)
	}
	if syscall.Kill(pid, 0) == nil {
		t.Error("the command still runs")
	}
}

// heldWriter is a writer whose first write lasts until release is closed.
type heldWriter struct {
	begun, release chan struct{}
	done           atomic.Bool
}

func (w *heldWriter) Write(p []byte) (int, error) {
	close(w.begun)
	<-w.release
	w.done.Store(true)
	return len(p), nil
}

func TestWaitOutlastsTheLastWrite(t *testing.T) {
	hop, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, sshhop.Options{Environ: []string{"PATH=/usr/bin:/bin"}})
	if err != nil {
		t.Fatal(err)
	}
	defer hop.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	out := &heldWriter{begun: make(chan struct{}), release: make(chan struct{})}
	p, err := hop.Start(ctx, sshhop.Command{Argv: []string{"echo"}, Resumable: true}, sshhop.Streams{Stdout: out})
	if err != nil {
		t.Fatal(err)
	}
	<-out.begun
	cancel()
	time.AfterFunc(200*time.Millisecond, func() { close(out.release) })
	if _, _ = p.Wait(); !out.done.Load() {
		t.Error("Wait returned during a write")
	}
}

func TestStartedCommandIsNotLeftSuspended(t *testing.T) {
	stdin, _ := blockingPipe(t)
	_, line := startLocally(t.Context(), t, sshhop.Command{Argv: []string{"sh", "-c", `stty -echo; kill -TSTP $$; echo resumed`}, TTY: true}, sshhop.Streams{Stdin: stdin})
	if got := line() + line() + line(); !strings.HasSuffix(got, "resumed") {
		t.Errorf("got %q", got)
	}
}
