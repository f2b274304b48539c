package testscripts

import (
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

// attachedAgent starts a session with the stand-in agent, and shows it in a terminal.
func attachedAgent(t *testing.T, s *sandbox.Sandbox) *terminal.Terminal {
	t.Helper()
	check(t, s.InstallAgent("claude"))
	term, err := terminal.Start(s.Command("aid", "box", "--claude", "--persist"))
	check(t, err)
	t.Cleanup(func() {
		term.Close()
		s.Link.Reset()
		check(t, s.Command("dl", "end", "box", "--all").Run())
	})
	_, err = term.Expect(agentReady)
	check(t, err)
	return term
}

// awaitReturn types until the agent hears it, since keys are dropped while dl reconnects.
func awaitReturn(t *testing.T, term *terminal.Terminal) {
	t.Helper()
	if !procs.Eventually(func() bool {
		check(t, term.Type("again\r"))
		time.Sleep(100 * time.Millisecond)
		return strings.Contains(term.Output(), "heard again")
	}) {
		t.Fatalf("the session has not returned: %q", term.Output())
	}
}

// TestSleepCostsASessionItsLinkButNoCommandItsLife plays a sleep by stopping dl and its
// keeper. After it the link is too slow for a session, but alive. A session that had not
// noticed the sleep would keep that link, since it answers well within the seven pings.
func TestSleepCostsASessionItsLinkButNoCommandItsLife(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, sandbox.InProcess)
	term := attachedAgent(t, s)
	plain := startWithPipes(t, s.Command("dl", "box", "--", "sh", "-c", "echo begun; exec cat"))
	_, err := plain.stdout.ReadString('\n')
	check(t, err)
	keeper := s.Keepers()[0]
	signal := func(sig syscall.Signal) {
		check(t, errors.Join(syscall.Kill(keeper.Pid, sig), term.Signal(sig)))
	}

	signal(syscall.SIGSTOP)
	time.Sleep(4 * time.Second)
	s.Link.Delay(1200 * time.Millisecond)
	signal(syscall.SIGCONT)
	_, err = term.Expect("lost the connection")
	check(t, err)
	s.Link.Delay(0)
	awaitReturn(t, term)

	_, err = io.WriteString(plain.stdin, "still here\n")
	check(t, errors.Join(err, plain.stdin.Close()))
	if line, _ := plain.stdout.ReadString('\n'); line != "still here\n" {
		t.Errorf("the plain command printed %q", line)
	}
	check(t, plain.Wait())
}

func TestOutageCostsOneKeeperAndOneLogin(t *testing.T) {
	overEveryHop(t, func(t *testing.T, hop sandbox.Hop) {
		s := newSandbox(t, hop)
		term := attachedAgent(t, s)
		s.Link.Down()
		_, err := term.Expect("lost the connection")
		check(t, err)
		time.Sleep(2 * time.Second)
		var waiting []procs.Process
		procs.Eventually(func() bool { waiting = s.Keepers(); return len(waiting) == 1 })
		time.Sleep(2 * time.Second)
		s.Link.Up()
		awaitReturn(t, term)
		if now := s.Keepers(); len(now) != 1 || now[0].Pid != waiting[0].Pid {
			t.Errorf("the keeper was %q during the outage, and is %q", waiting, now)
		}
		if logins := s.Box.Logins(); logins != 2 {
			t.Errorf("%d logins, want one before the outage and one after it", logins)
		}
	})
}
