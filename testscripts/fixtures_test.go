package testscripts

import (
	"strings"
	"testing"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// TestServersAgree holds the in-process server to sshd, with ssh as the client.
func TestServersAgree(t *testing.T) {
	t.Parallel()
	for _, hop := range []sandbox.Hop{sandbox.InProcess, sandbox.Native} {
		t.Run(string(hop), func(t *testing.T) {
			t.Parallel()
			need(t, "ssh")
			runScripts(t, hop, "servers")
		})
	}
}

// TestSandboxSeesItsProcesses keeps the check for what was left behind from passing blindly.
func TestSandboxSeesItsProcesses(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, sandbox.InProcess)
	withEnvironment, without := s.Command("cat"), s.Command("cat")
	without.Env = []string{}
	first, second := startWithPipes(t, withEnvironment), startWithPipes(t, without)
	if !procs.Eventually(func() bool { return len(s.Processes()) == 2 }) {
		t.Errorf("the sandbox sees %q, want two cats", s.Processes())
	}
	for _, cat := range []*running{first, second} {
		check(t, cat.stdin.Close())
		check(t, cat.Wait())
	}
}

// TestSystemSSH runs the openssh transport with no sshd, so that a Mac tries it with Apple's ssh.
func TestSystemSSH(t *testing.T) {
	t.Parallel()
	need(t, "ssh")
	s := newSandbox(t, sandbox.InProcess)
	s.Env = append(s.Env, "PATH="+s.Getenv("PATH")+":"+s.Dir+"/ssh", "DL_TRANSPORT=openssh", "HERDR_AGENT=claude")
	for _, mode := range []string{"-T", "-t"} {
		if out := stdoutOf(t, s.Command("dl", "box", mode, "--", "printenv", "HERDR_AGENT")); strings.TrimSpace(out) != "claude" {
			t.Errorf("with %s, the hint is %q", mode, out)
		}
	}
}
