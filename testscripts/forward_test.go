package testscripts

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

func listen(t *testing.T, s *sandbox.Sandbox, network string) net.Listener {
	t.Helper()
	address := "127.0.0.1:0"
	if network == "unix" {
		dir, err := os.MkdirTemp(s.Short, "")
		check(t, err)
		address = filepath.Join(dir, "socket")
	}
	listener, err := net.Listen(network, address)
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// shout answers each connection, after its EOF, with its bytes in upper case.
func shout(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		heard, _ := io.ReadAll(conn)
		io.WriteString(conn, strings.ToUpper(string(heard)))
		conn.Close()
	}
}

func TestForwards(t *testing.T) {
	overEveryHop(t, func(t *testing.T, hop sandbox.Hop) {
		s := newSandbox(t, hop)
		for _, flag := range []string{"-L", "-R"} {
			for _, from := range []string{"tcp", "unix"} {
				for _, to := range []string{"tcp", "unix"} {
					t.Run(flag+" "+from+" to "+to, func(t *testing.T) { testForward(t, s, flag, listen(t, s, from), listen(t, s, to)) })
				}
			}
		}
	})
}

// testForward forwards from the address of occupant, once that has left it.
func testForward(t *testing.T, s *sandbox.Sandbox, flag string, occupant, target net.Listener) {
	go shout(target)
	from := occupant.Addr()
	spec := strings.TrimPrefix(from.String(), "127.0.0.1:") + ":" + target.Addr().String()

	if from.Network() == "tcp" {
		// An explicit address, or ssh would settle for the port's IPv6 side.
		cmd := s.Command("dl", "box", flag, "127.0.0.1:"+spec, "--", "echo", "ran")
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 255 || !regexp.MustCompile(`\Adl: .+\nhint: .+\n\z`).Match(out) {
			t.Errorf("with the port taken: %v: %s", cmd.ProcessState, out)
		}
	}
	occupant.Close()

	launch := startWithPipes(t, s.Command("dl", "box", flag, spec, "--", "sh", "-c", "echo; exec cat"))
	if _, err := launch.stdout.ReadByte(); err != nil {
		t.Fatalf("%v: %s", launch.Wait(), &launch.stderr)
	}
	if info, err := os.Stat(from.String()); err == nil && info.Mode().Perm() != 0o600 {
		t.Errorf("the socket has the mode %v", info.Mode())
	}
	conn, err := net.Dial(from.Network(), from.String())
	check(t, err)
	defer conn.Close()
	check(t, conn.SetDeadline(time.Now().Add(procs.Patience)))
	io.WriteString(conn, "hello")
	check(t, conn.(interface{ CloseWrite() error }).CloseWrite())
	if answer, err := io.ReadAll(conn); string(answer) != "HELLO" {
		t.Errorf("the answer is %q, %v", answer, err)
	}
	launch.stdin.Close()
	check(t, launch.Wait())
}
