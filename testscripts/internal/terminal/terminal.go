// Package terminal runs a program in a pty, and types and reads as a user would.
package terminal

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/ptys"
)

// Terminal is a pty of 24 rows and 80 columns with a program in it.
type Terminal struct {
	master  ptys.Master
	cmd     *exec.Cmd
	initial *unix.Termios
	exited  chan struct{}
	drained chan struct{}
	grew    chan struct{}

	mu     sync.Mutex
	output []byte
	seen   int // the end of the last match in output
}

// Start runs cmd as the session leader of a new terminal.
func Start(cmd *exec.Cmd) (*Terminal, error) {
	master, tty, err := ptys.Open()
	if err != nil {
		return nil, err
	}
	defer tty.Close()
	t := &Terminal{
		master: master, cmd: cmd,
		exited: make(chan struct{}), drained: make(chan struct{}), grew: make(chan struct{}, 1),
	}
	t.initial, err = master.Modes()
	if err = errors.Join(err, t.Resize(24, 80)); err == nil {
		err = ptys.Start(cmd, tty)
	}
	if err != nil {
		master.Close()
		return nil, err
	}
	go t.read()
	go func() {
		_ = cmd.Wait() // Wait reports the status
		close(t.exited)
	}()
	return t, nil
}

func (t *Terminal) read() {
	defer close(t.drained)
	buf := make([]byte, 32<<10)
	for {
		n, err := t.master.Read(buf)
		t.mu.Lock()
		t.output = append(t.output, buf[:n]...)
		t.mu.Unlock()
		select {
		case t.grew <- struct{}{}:
		default:
		}
		if err != nil {
			return
		}
	}
}

// Pid is the id of the program that Start ran.
func (t *Terminal) Pid() int { return t.cmd.Process.Pid }

// Type sends keys.
func (t *Terminal) Type(keys string) error {
	_, err := t.master.WriteString(keys)
	return err
}

// Expect waits for output after the last match to match pattern, and returns
// the match and its groups. Lines in a terminal end in "\r\n".
func (t *Terminal) Expect(pattern string) ([]string, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	timeout := time.After(procs.Patience)
	for last := false; ; {
		groups, rest := t.match(re)
		if groups != nil {
			return groups, nil
		}
		if last {
			return nil, fmt.Errorf("no match for %#q in %q", pattern, rest)
		}
		select {
		case <-t.grew:
		case <-t.drained:
			last = true
		case <-timeout:
			last = true
		}
	}
}

func (t *Terminal) match(re *regexp.Regexp) (groups []string, rest string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	rest = string(t.output[t.seen:])
	if at := re.FindStringIndex(rest); at != nil {
		t.seen += at[1]
		groups = re.FindStringSubmatch(rest)
	}
	return groups, rest
}

// Output returns all that has been shown so far, less the progress line that dl
// draws and erases whenever a busy machine makes it slow to connect.
func (t *Terminal) Output() string {
	progress := regexp.MustCompile(`(\rdl: connecting to [^\x1b]*\x1b\[K)+\r\x1b\[K`)
	t.mu.Lock()
	defer t.mu.Unlock()
	return progress.ReplaceAllString(string(t.output), "")
}

// Resize changes the size of the window.
func (t *Terminal) Resize(rows, cols uint16) error {
	return t.master.Resize(unix.Winsize{Row: rows, Col: cols})
}

// Signal sends sig to the program. After SIGSTOP it waits until the program has stopped,
// since on a busy machine its other threads run on for milliseconds after the signal is sent.
func (t *Terminal) Signal(sig syscall.Signal) error {
	if err := t.cmd.Process.Signal(sig); err != nil || sig != syscall.SIGSTOP {
		return err
	}
	if !procs.Eventually(func() bool { p, found := procs.Find(t.cmd.Process.Pid); return !found || p.Stopped }) {
		return errors.New("the program has not stopped")
	}
	return nil
}

// Modes returns the terminal's modes, also after the program has ended.
func (t *Terminal) Modes() (*unix.Termios, error) { return t.master.Modes() }

// Restored reports whether the modes are those that the terminal began with.
func (t *Terminal) Restored() bool {
	modes, err := t.Modes()
	if err != nil {
		return false
	}
	modes.Lflag &^= unix.PENDIN // macOS sets it on each return from raw mode, until the next read
	return *modes == *t.initial
}

// Wait returns the program's exit status, 128+n for signal n, once its output is read.
func (t *Terminal) Wait() (int, error) {
	timeout := time.After(procs.Patience)
	for _, done := range []chan struct{}{t.exited, t.drained} {
		select {
		case <-done:
		case <-timeout:
			return 0, fmt.Errorf("the terminal is still in use, and shows %q", t.Output())
		}
	}
	return procs.Status(t.cmd.ProcessState), nil
}

// Close hangs up, as closing a window does.
func (t *Terminal) Close() { t.master.Close() }
