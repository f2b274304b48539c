package native

import (
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/transport"
)

// server is the far end of a conn, which a test drives by hand.
type server struct {
	*ssh.ServerConn
	channels <-chan ssh.NewChannel
	requests <-chan *ssh.Request
}

// queued makes writes return at once, as on a socket. Both ends of SSH write first.
type queued struct {
	net.Conn
	writes chan []byte
}

func (q queued) Write(p []byte) (int, error) {
	q.writes <- slices.Clone(p)
	return len(p), nil
}

// withConn runs test on a connection in memory, on synctest's clock.
func withConn(t *testing.T, test func(*testing.T, *conn, *server)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		out := queued{far, make(chan []byte, 1024)}
		go func() {
			for {
				select {
				case p := <-out.writes:
					_, _ = far.Write(p)
				case <-t.Context().Done():
					return
				}
			}
		}()
		_, key, _ := ed25519.GenerateKey(nil)
		signer, _ := ssh.NewSignerFromKey(key)
		config := &ssh.ServerConfig{NoClientAuth: true, ServerVersion: "SSH-2.0-OpenSSH_10.0"}
		config.AddHostKey(signer)
		s := &server{}
		var login sync.WaitGroup
		login.Go(func() { s.ServerConn, s.channels, s.requests, _ = ssh.NewServerConn(out, config) })
		c := &conn{wires: []*wire{newWire(near, near, func() { near.Close() })}}
		defer c.Close()
		if err := c.handshake(t.Context(), &ssh.ClientConfig{HostKeyCallback: ssh.FixedHostKey(signer.PublicKey())}); err != nil {
			t.Fatal(err)
		}
		login.Wait()
		test(t, c.start(), s)
	})
}

// accept grants the next session, and returns the requests up to its exec.
func (s *server) accept(run bool) (channel ssh.Channel, asked []string) {
	channel, requests, _ := (<-s.channels).Accept()
	for request := range requests {
		if asked = append(asked, request.Type); request.WantReply {
			_ = request.Reply(run, nil)
			break
		}
	}
	return channel, asked
}

func TestSessionEndings(t *testing.T) {
	exit := func(kind string, payload []byte) func(*server, ssh.Channel) {
		return func(_ *server, channel ssh.Channel) {
			_, _ = channel.SendRequest(kind, false, payload)
			channel.Close()
		}
	}
	for name, c := range map[string]struct {
		end    func(*server, ssh.Channel)
		status int
		err    error
	}{
		"a status":          {exit("exit-status", []byte{0, 0, 0, 7}), 7, nil},
		"a signal":          {exit("exit-signal", ssh.Marshal(struct{ Name string }{"KILL"})), 137, nil},
		"an unknown signal": {exit("exit-signal", ssh.Marshal(struct{ Name string }{"ODD"})), 255, nil},
		"a short status":    {exit("exit-status", []byte{7}), 255, nil},
		"a lost link":       {func(s *server, _ ssh.Channel) { s.Close() }, 0, transport.ErrLost},
	} {
		t.Run(name, func(t *testing.T) {
			withConn(t, func(t *testing.T, client *conn, s *server) {
				go func() {
					channel, _ := s.accept(true)
					_, _ = io.WriteString(channel, "last words")
					time.Sleep(time.Second)
					c.end(s, channel)
				}()
				session, err := client.Open(t.Context(), false)
				if err != nil {
					t.Fatal(err)
				}
				if status, err := session.Wait(); status != c.status || !errors.Is(err, c.err) {
					t.Errorf("got %d and %v, want %d and %v", status, err, c.status, c.err)
				}
				if out, _ := io.ReadAll(session.Stdout()); string(out) != "last words" {
					t.Errorf("the output after the end is %q", out)
				}
			})
		})
	}
}

func TestOpenWaitsOnlyForExec(t *testing.T) {
	withConn(t, func(t *testing.T, c *conn, s *server) {
		c.agent = "agent.sock"
		go c.Open(t.Context(), true) //nolint:errcheck // only its requests matter
		if _, asked := s.accept(true); !slices.Equal(asked, []string{"auth-agent-req@openssh.com", "pty-req", "exec"}) {
			t.Errorf("the requests up to the first that wants a reply are %q", asked)
		}
	})
}

func TestOpenRefused(t *testing.T) {
	withConn(t, func(t *testing.T, c *conn, s *server) {
		go func() {
			_ = (<-s.channels).Reject(ssh.Prohibited, "full")
			s.accept(false)
		}()
		if _, err := c.Open(t.Context(), false); !errors.Is(err, transport.ErrFull) {
			t.Errorf("a refused channel gives %v", err)
		}
		if _, err := c.Open(t.Context(), false); err == nil || err.Error() != "the host refused to run a command" {
			t.Errorf("a refused exec gives %v", err)
		}
	})
}

func TestCallsEndWithTheirContextOnASilentLink(t *testing.T) {
	for name, call := range map[string]func(context.Context, *conn) error{
		"Ping":    func(ctx context.Context, c *conn) error { return c.Ping(ctx) },
		"Open":    func(ctx context.Context, c *conn) error { _, err := c.Open(ctx, false); return err },
		"Forward": func(ctx context.Context, c *conn) error { _, err := c.Forward(ctx, remotePort); return err },
	} {
		withConn(t, func(t *testing.T, c *conn, _ *server) {
			synctest.Wait()
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if err := call(ctx, c); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s returned %v", name, err)
			}
		})
	}
}

func TestPingTakesAnySignOfLife(t *testing.T) {
	withConn(t, func(t *testing.T, c *conn, s *server) {
		time.AfterFunc(time.Second, func() { _, _, _ = s.SendRequest("unrelated", false, nil) })
		if err := c.Ping(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

var remotePort = transport.Forward{Remote: true, Listen: transport.Endpoint{Host: "127.0.0.1", Port: 3000}}

func TestRemoteForwardIsCancelledBeforeTheNextStarts(t *testing.T) {
	withConn(t, func(t *testing.T, c *conn, s *server) {
		asked := make(chan string, 3)
		go func() {
			for request := range s.requests {
				asked <- request.Type
				time.Sleep(time.Second)
				_ = request.Reply(true, nil)
			}
		}()
		stop, err := c.Forward(t.Context(), remotePort)
		if err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		if stop(); time.Since(start) > 0 {
			t.Error("stop waited for the network")
		}
		if _, err := c.Forward(t.Context(), remotePort); err != nil {
			t.Fatal(err)
		}
		got := []string{<-asked, <-asked, <-asked}
		if !slices.Equal(got, []string{"tcpip-forward", "cancel-tcpip-forward", "tcpip-forward"}) {
			t.Errorf("the requests are %q", got)
		}
		c.Close()
		time.Sleep(time.Minute) // for the server's last reply
	})
}

func TestNothingIsForwardedToASuspectHost(t *testing.T) {
	withConn(t, func(t *testing.T, c *conn, _ *server) {
		c.suspect = true
		_, err := c.Forward(t.Context(), remotePort)
		if failure, ok := errors.AsType[*transport.Error](err); !ok || failure.Stage != transport.StageForward {
			t.Errorf("got %v", err)
		}
	})
}

func TestReservedSession(t *testing.T) {
	withConn(t, func(t *testing.T, client *conn, s *server) {
		release := client.Reserve()
		_, requests, _ := (<-s.channels).Accept()
		release()
		if request, open := <-requests; open {
			t.Errorf("a session that was released got a request for %s", request.Type)
		}

		// A second call shares the session, and a refusal is not final.
		defer client.Reserve()()
		release = client.Reserve()
		_ = (<-s.channels).Reject(ssh.ResourceShortage, "")
		synctest.Wait()
		if len(s.channels) > 0 {
			t.Error("two sessions were reserved")
		}
		go s.accept(true)
		if _, err := client.Open(t.Context(), false); err != nil {
			t.Errorf("after a refusal: %v", err)
		}
		release()
	})
}
