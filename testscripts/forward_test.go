package testscripts

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"aid/sshhop"
	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// overEveryGoHop runs test on a Hop in this process, over each transport, with
// and without a keeper.
func overEveryGoHop(t *testing.T, test func(*testing.T, *sandbox.Sandbox, *sshhop.Hop)) {
	overEveryHop(t, func(t *testing.T, kind sandbox.Hop) {
		for name, share := range map[string]bool{"shared": true, "own": false} {
			t.Run(name, func(t *testing.T) {
				s := newSandbox(t, kind)
				runDir := s.Short + "/run"
				hop, err := sshhop.New(t.Context(), sshhop.Destination{Host: "box", ConfigFile: s.SSHConfig}, sshhop.Options{
					Environ: s.Env, RunDir: runDir, Transport: s.Getenv("DL_TRANSPORT"), Share: share, NoPrompt: true,
					Step: func(step string) {
						if strings.HasPrefix(step, "not sharing") {
							t.Error(step)
						}
					},
				})
				check(t, err)
				defer sshhop.Disconnect(runDir, "") //nolint:errcheck // the folder exists
				defer hop.Close()
				test(t, s, hop)
			})
		}
	})
}

func TestCommandsAtOnceOnOneHop(t *testing.T) {
	overEveryGoHop(t, func(t *testing.T, _ *sandbox.Sandbox, hop *sshhop.Hop) {
		const count = 12 // more than one connection takes
		check(t, hop.Connect(t.Context(), false))
		var started, ended sync.WaitGroup
		started.Add(count)
		for i := range count {
			stdin, feed := io.Pipe()
			go func() {
				started.Wait() // no command can end until all of them run
				fmt.Fprint(feed, "input ", i)
				feed.Close()
			}()
			ended.Go(func() {
				var out strings.Builder
				running := sync.OnceFunc(started.Done)
				defer running()
				status, err := hop.Run(t.Context(), sshhop.Command{
					Argv: []string{"sh", "-c", `echo "$N"; cat; exit "$N"`}, Env: []string{fmt.Sprint("N=", i)},
				}, sshhop.Streams{Stdin: stdin, Stdout: &out, Started: running})
				if want := fmt.Sprintf("%d\ninput %[1]d", i); err != nil || status != i || out.String() != want {
					t.Errorf("command %d: status %d, output %q, error %v", i, status, out.String(), err)
				}
			})
		}
		ended.Wait()
	})
}

func TestForwardsComeAndGo(t *testing.T) {
	overEveryGoHop(t, func(t *testing.T, s *sandbox.Sandbox, hop *sshhop.Hop) {
		target := greeter(t)
		for _, remote := range []bool{false, true, false, true} {
			entrance := &net.UnixAddr{Net: "unix", Name: fmt.Sprint(s.Short, "/", remote)}
			ctx, end := context.WithCancel(t.Context())
			f, err := hop.Forward(ctx, sshhop.Forward{Spec: entrance.Name + ":" + target.String(), Remote: remote})
			check(t, err)
			open := greeted(t, entrance)
			end()
			if <-f.Done(); !errors.Is(f.Err(), context.Canceled) {
				t.Errorf("it ended with %v", f.Err())
			}
			_, _ = io.ReadAll(open) // returns only if the forward takes its connections with it
			open.Close()
			if !procs.Eventually(func() bool { return !answers(entrance) }) {
				t.Errorf("%v outlives its context", entrance)
			}
		}
		if logins := s.Box.Logins(); logins != 1 {
			t.Errorf("%d logins, want 1", logins)
		}
	})
}

func TestForwardsComeBack(t *testing.T) {
	overEveryGoHop(t, func(t *testing.T, s *sandbox.Sandbox, hop *sshhop.Hop) {
		target := greeter(t)
		start := func(remote bool) (*net.TCPAddr, *sshhop.Forwarding) {
			port := unusedPort(t)
			f, err := hop.Forward(t.Context(), sshhop.Forward{Spec: fmt.Sprint(port.Port, ":", target), Remote: remote})
			check(t, err)
			return port, f
		}
		near, _ := start(false)
		far, _ := start(true)
		taken, evicted := start(false)

		s.Link.Reset()
		<-evicted.Lost()
		var thief net.Listener
		if !procs.Eventually(func() bool {
			var err error
			thief, err = net.Listen("tcp", taken.String())
			return err == nil && (!answers(far) || thief.Close() != nil)
		}) {
			t.Fatal("the ports outlive the connection")
		}
		defer thief.Close()
		check(t, hop.Reconnect(t.Context(), nil))
		greeted(t, near)
		greeted(t, far)
		<-evicted.Done()
		if failure, ok := errors.AsType[*sshhop.Error](evicted.Err()); !ok || failure.Stage != sshhop.StageForward {
			t.Errorf("the forward whose port was taken ended with %v", evicted.Err())
		}

		// A child that another test has just forked holds the listener too, until its exec.
		if hop.Close(); !procs.Eventually(func() bool { return !answers(near) }) {
			t.Error("a forward outlives its Hop")
		}
	})
}

// greeter sends each client a line, and keeps the connection open.
func greeter(t *testing.T) net.Addr {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { l.Close() })
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(t.Context(), func() { conn.Close() })
			fmt.Fprintln(conn, "hello")
		}
	}()
	return l.Addr()
}

// greeted returns a connection on which a greeter has spoken.
func greeted(t *testing.T, addr net.Addr) net.Conn {
	t.Helper()
	conn, err := net.Dial(addr.Network(), addr.String())
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = bufio.NewReader(conn).ReadString('\n')
	check(t, err)
	return conn
}
