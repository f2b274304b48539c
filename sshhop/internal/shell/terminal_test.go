package shell

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"aid/sshhop/internal/transport"
	"aid/sshhop/shlib/shtest"
)

// patience bounds each wait of these tests, on a busy machine too.
const patience = 20 * time.Second

// ptySession is transport.Line on a real pty, taken through the Handshake.
type ptySession struct {
	Handshake
	t      *testing.T
	master *os.File
	ended  chan syscall.WaitStatus
	output []byte // all of it
	seen   int    // how much of it expect has passed
}

// startOnPty runs the shell command before, as a start-up file would be, and then Line.
func startOnPty(t *testing.T, sh, before string, controlling bool) *ptySession {
	t.Helper()
	return runOnPty(t, sh, before+"; "+transport.Line, controlling)
}

// ptyCommands are the two that a session with a pty may begin with.
func ptyCommands() []string { return []string{transport.Line, PtyHeadStart("")} }

func runOnPty(t *testing.T, sh, command string, controlling bool) *ptySession {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), sh, "-c", command)
	cmd.Dir, cmd.Env = filepath.Dir(sh), []string{"PATH=" + filepath.Dir(sh) + ":/usr/bin:/bin", "TERM=dumb"}
	blocking, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer blocking.Close()
	defer tty.Close()
	start := func(cmd *exec.Cmd, controlling bool) {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: controlling}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
	}
	if !controlling {
		// It stands for su. bash would take a terminal that controls no other session.
		owner := exec.CommandContext(t.Context(), "sleep", "600")
		start(owner, true)
		go owner.Wait() //nolint:errcheck // only reaps it
	}
	start(cmd, controlling)
	// Only a file that does not block has deadlines.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil || unix.SetNonblock(fd, true) != nil {
		t.Fatal(err)
	}
	s := &ptySession{Handshake: Handshake{Nonce: NewNonce(), Pty: true}, t: t, master: os.NewFile(uintptr(fd), "pty"), ended: make(chan syscall.WaitStatus, 1)}
	t.Cleanup(func() { s.master.Close() })
	go func() {
		_ = cmd.Wait()
		s.ended <- cmd.ProcessState.Sys().(syscall.WaitStatus)
	}()
	var reply string
	var rest []byte
	for done := false; !done; s.send(reply) {
		reply, rest, done = s.Next(append(rest, s.read()...))
	}
	return s
}

func (s *ptySession) read() []byte {
	s.t.Helper()
	buf := make([]byte, 4096)
	_ = s.master.SetDeadline(time.Now().Add(patience))
	n, err := s.master.Read(buf)
	if err != nil {
		s.t.Fatalf("%v, after %q", err, s.output)
	}
	s.output = append(s.output, buf[:n]...)
	return buf[:n]
}

func (s *ptySession) send(text string) {
	s.t.Helper()
	if _, err := io.WriteString(s.master, text); err != nil {
		s.t.Fatal(err)
	}
}

func (s *ptySession) expect(text string) {
	s.t.Helper()
	for !bytes.Contains(s.output[s.seen:], []byte(text)) {
		s.read()
	}
	s.seen += bytes.Index(s.output[s.seen:], []byte(text)) + len(text)
}

func (s *ptySession) launch(argv ...string) {
	s.t.Helper()
	s.send((&Launch{Argv: argv, Stty: []string{"sane", "-echo"}}).Script(s.Nonce, true))
	s.expect(string(s.Nonce) + string(Start))
}

const asRequested = "stty raw -echo -iexten"

func TestLaunchPassesAnyTerminalIntactAndUnechoed(t *testing.T) {
	for _, command := range ptyCommands() {
		testLaunchOnAnyTerminal(t, command)
	}
}

func testLaunchOnAnyTerminal(t *testing.T, command string) {
	word := "secret\ta\r\x11\x13\x15\x04\x7f" + strings.Repeat("x", 5000)
	overEverySh(t, func(t *testing.T, sh string) {
		for _, modes := range []string{"raw", "sane", "echo", "icanon", "icrnl", "ixon"} {
			s := runOnPty(t, sh, asRequested+"; stty "+modes+"; "+command, true)
			if waited := bytes.Contains(s.output, []byte(Up(s.Nonce))); waited != (command == transport.Line) {
				t.Errorf("after stty %s, the handshake waited for the supervisor: %v", modes, waited)
			}
			if ranStty := bytes.Contains(s.output, []byte(s.Nonce.note("raw"))); ranStty && modes == "raw" {
				t.Error("the supervisor ran stty on a terminal that did not need it")
			}
			s.launch("/bin/sh", "-c", `test -t 1 && printf %s "$0" >got`, word)
			s.expect(s.Nonce.note("exit 0"))
			if got, _ := os.ReadFile(filepath.Dir(sh) + "/got"); string(got) != word {
				t.Errorf("after stty %s, %d bytes arrived as %d: %.40q", modes, len(word), len(got), got)
			}
			if bytes.Contains(s.output, []byte("secret")) {
				t.Errorf("after stty %s, the launch was echoed", modes)
			}
		}
	})
}

func TestHandshakeFindsADetachedTerminal(t *testing.T) {
	overEverySh(t, func(t *testing.T, sh string) {
		for _, controlling := range []bool{true, false} {
			for _, command := range ptyCommands() {
				if s := runOnPty(t, sh, asRequested+"; "+command, controlling); s.Detached == controlling {
					t.Errorf("with controlling %v, Detached is %v after %s", controlling, s.Detached, command)
				}
			}
		}
	})
}

func TestSupervisorResumesAStoppedCommand(t *testing.T) {
	test := func(t *testing.T, sh string) {
		for _, command := range ptyCommands() {
			s := runOnPty(t, sh, asRequested+"; "+command, true)
			s.launch("cat")
			for _, line := range []string{"one", "two", "three"} {
				s.send(line + "\n")
				s.expect(line)
				s.send("\x1a")
				s.expect(s.Nonce.note(string(Stop)))
				s.send("\n")
			}
			s.send("\x04")
			s.expect(s.Nonce.note("exit 0"))
		}
	}
	overEverySh(t, test)
	t.Run("bash 3", func(t *testing.T) { test(t, shtest.Bash3(t)) })
}

// No HUP comes if the terminal is not a controlling one, or if a wrapper ignores it.
func TestSupervisorEndsWithItsTerminal(t *testing.T) {
	states := map[string]func(*ptySession){
		"waiting": func(*ptySession) {},
		"running": func(s *ptySession) { s.launch("cat") },
		"stopped": func(s *ptySession) {
			s.launch("/bin/sh", "-c", "kill -STOP $$; exec cat")
			s.expect(s.Nonce.note(string(Stop)))
		},
	}
	overEverySh(t, func(t *testing.T, sh string) {
		for state, reach := range states {
			for _, host := range []string{"ordinary", "deaf", "detached"} {
				if state == "stopped" && host == "detached" {
					continue // without job control, a shell does not see a stop
				}
				before := asRequested
				if host == "deaf" {
					before += "; trap '' HUP"
				}
				s := startOnPty(t, sh, before, host != "detached")
				reach(s)
				s.master.Close()
				select {
				case status := <-s.ended:
					// A supervisor that spins calls itself, and so may run out of stack.
					if status.Signaled() && status.Signal() != syscall.SIGHUP {
						t.Errorf("on the %s host, the supervisor of a %s command died of %v", host, state, status.Signal())
					}
				case <-time.After(patience):
					t.Fatalf("on the %s host, the supervisor of a %s command has outlived its terminal", host, state)
				}
			}
		}
	})
}
