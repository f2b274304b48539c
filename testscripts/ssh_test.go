package testscripts

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

func TestSSH(t *testing.T) {
	overEveryHop(t, func(t *testing.T, hop sandbox.Hop) { runScripts(t, hop, "ssh") })
}

// TestPenalties needs an sshd that penalises a login that is given up.
func TestPenalties(t *testing.T) {
	t.Parallel()
	runScripts(t, sandbox.NewSSHD, "penalties")
}

// TestDistantDropbear ends commands while other sessions are opening, which
// can crash dropbear 2022.83's side of a connection.
func TestDistantDropbear(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, sandbox.Dropbear)
	s.Link.Delay(100 * time.Millisecond)
	var launches sync.WaitGroup
	for range 3 {
		launches.Go(func() {
			for range 6 {
				if out, err := s.Command("dl", "box", "--", "sleep", "0.03").CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			}
		})
	}
	launches.Wait()
	if log := s.Box.Log(); strings.Contains(log, "Failed assertion") {
		t.Errorf("dropbear crashed:\n%s", log)
	}
}

// TestForwardsInOneLaunch pairs ports and sockets in every way, in one launch.
func TestForwardsInOneLaunch(t *testing.T) {
	overEveryHop(t, func(t *testing.T, hop sandbox.Hop) {
		s := newSandbox(t, hop)
		targets := []net.Addr{echoAfterEOF(t, "tcp", "127.0.0.1:0"), echoAfterEOF(t, "unix", s.Short+"/echo")}
		args := []string{"box"}
		var entrances []net.Addr
		for _, flag := range []string{"-L", "-R"} {
			for i, target := range targets {
				port, socket := unusedPort(t), staleSocket(t, fmt.Sprint(s.Short, "/a socket", flag, i))
				args = append(args, flag, strconv.Itoa(port.Port)+":"+target.String(), flag, socket.Name+":"+target.String())
				entrances = append(entrances, port, socket)
			}
		}

		cmd := s.Command("dl", append(args, "--", "sh", "-c", "echo started; cat")...)
		cmd.Stderr = t.Output()
		stdin, err := cmd.StdinPipe()
		check(t, err)
		stdout, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		_, err = bufio.NewReader(stdout).ReadString('\n')
		check(t, err)

		for _, entrance := range entrances {
			bounce(t, entrance)
		}
		info, err := os.Stat(s.Short + "/a socket-L0")
		check(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("the local socket has mode %v", info.Mode())
		}
		// 127.0.0.2 is loopback too, but only a wildcard listener answers there. A Mac does not have that address.
		if runtime.GOOS == "linux" && answers(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 2), Port: entrances[0].(*net.TCPAddr).Port}) {
			t.Error("the local port is open on other addresses")
		}

		check(t, stdin.Close())
		check(t, cmd.Wait())
		for _, entrance := range entrances {
			if !procs.Eventually(func() bool { return !answers(entrance) }) {
				t.Errorf("%v outlives the launch", entrance)
			}
		}
	})
}

// echoAfterEOF serves each client its own bytes, so that only a forward that passes on a half-close works.
func echoAfterEOF(t *testing.T, network, address string) net.Addr {
	l, err := net.Listen(network, address)
	check(t, err)
	t.Cleanup(func() { l.Close() })
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			data, _ := io.ReadAll(conn)
			_, _ = conn.Write(data)
			conn.Close()
		}
	}()
	return l.Addr()
}

func bounce(t *testing.T, addr net.Addr) {
	conn, err := net.Dial(addr.Network(), addr.String())
	check(t, err)
	defer conn.Close()
	sent := bytes.Repeat([]byte("\x00\xff\r\n~."), 50_000)
	_, err = conn.Write(sent)
	check(t, err)
	check(t, conn.(interface{ CloseWrite() error }).CloseWrite())
	if got, err := io.ReadAll(conn); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("%v returned %d of %d bytes: %v", addr, len(got), len(sent), err)
	}
}

func answers(addr net.Addr) bool {
	conn, err := net.Dial(addr.Network(), addr.String())
	return err == nil && conn.Close() == nil
}

// unusedPort stays below the range from which other tests are handed theirs.
func unusedPort(t *testing.T) *net.TCPAddr {
	// A child that another test forks meanwhile would hold the port until its exec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for {
		addr := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 20000 + (os.Getpid()*64+int(portsUsed.Add(1)))%10000}
		if l, err := net.ListenTCP("tcp", addr); err == nil {
			check(t, l.Close())
			return addr
		}
	}
}

var portsUsed atomic.Int64

func staleSocket(t *testing.T, path string) *net.UnixAddr {
	addr := &net.UnixAddr{Net: "unix", Name: path}
	l, err := net.ListenUnix("unix", addr)
	check(t, err)
	l.SetUnlinkOnClose(false)
	check(t, l.Close())
	return addr
}
