package route

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/prompt"
	"aid/sshhop/internal/transport"
)

// These tests cover the logins that an sshd cannot offer without PAM or Kerberos.

// serve runs a server that logs clients in and refuses them every channel. It
// returns the config that leads there, and a count of its connections.
func serve(t *testing.T, server *ssh.ServerConfig) (config string, connections *atomic.Int64) {
	_, key, _ := ed25519.GenerateKey(nil)
	signer, _ := ssh.NewSignerFromKey(key)
	server.AddHostKey(signer)
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	connections = new(atomic.Int64)
	go func() {
		for {
			socket, err := l.Accept()
			if err != nil {
				return
			}
			connections.Add(1)
			go func() {
				if _, channels, requests, err := ssh.NewServerConn(socket, server); err == nil {
					go ssh.DiscardRequests(requests)
					for channel := range channels {
						_ = channel.Reject(ssh.ResourceShortage, "full")
					}
				}
			}()
		}
	}()
	return fmt.Sprintf("\nHostName 127.0.0.1\nPort %d\nStrictHostKeyChecking no\n", l.Addr().(*net.TCPAddr).Port), connections
}

// dial answers every question with "42", and returns the questions too.
func dial(t *testing.T, s Spec) (conn transport.Conn, asked []transport.Question, err error) {
	var mu sync.Mutex
	conn, err = resolve(t, s).Dial(t.Context(), transport.Dialing{
		Environ: s.Environ, Step: func(string) {},
		Ask: func(_ context.Context, q transport.Question) (string, error) {
			mu.Lock()
			defer mu.Unlock()
			asked = append(asked, q)
			return "42", nil
		},
	})
	if err == nil {
		t.Cleanup(func() { conn.Close() })
	}
	mu.Lock()
	defer mu.Unlock()
	return conn, asked, err
}

func askForCode(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
	answers, err := ask("", "", []string{"Code: "}, []bool{false})
	if err == nil && !slices.Equal(answers, []string{"42"}) {
		err = errors.New("wrong")
	}
	return nil, err
}

func TestKeyboardInteractiveOnAFullServer(t *testing.T) {
	for _, name := range []string{"native", "openssh"} {
		t.Run(name, func(t *testing.T) {
			config, connections := serve(t, &ssh.ServerConfig{KeyboardInteractiveCallback: askForCode})
			s := spec(t, config)
			s.Transport = name
			conn, asked, err := dial(t, s)
			if err != nil || len(asked) != 1 || asked[0].Kind != transport.Secret || !strings.HasSuffix(asked[0].Text, "Code: ") {
				t.Fatalf("asked %+v, and got %v", asked, err)
			}
			session, err := conn.Open(t.Context(), false)
			if err == nil {
				defer session.Close()
				_, err = session.Wait()
			}
			if !errors.Is(err, transport.ErrFull) || connections.Load() != 1 {
				t.Errorf("a refused session gave %v, after %d connections", err, connections.Load())
			}
			if err := conn.Ping(t.Context()); err != nil {
				t.Errorf("Ping: %v", err)
			}
		})
	}
}

type noTickets struct{ ssh.GSSAPIServer }

func refuseTicket(ssh.ConnMetadata, string) (*ssh.Permissions, error) { return nil, errors.New("no") }

func TestFallsBackOnlyWhereSSHHasAWay(t *testing.T) {
	// The public half of a FIDO key is enough to leave it to ssh.
	public, _, _ := ed25519.GenerateKey(nil)
	token, err := ssh.ParsePublicKey(ssh.Marshal(struct{ Type, Key, Application string }{ssh.KeyAlgoSKED25519, string(public), "ssh:"}))
	if err != nil {
		t.Fatal(err)
	}
	fido := filepath.Join(t.TempDir(), "id_sk")
	err = errors.Join(
		os.WriteFile(fido+".pub", ssh.MarshalAuthorizedKey(token), 0o600),
		os.WriteFile(fido, []byte("-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n-----END OPENSSH PRIVATE KEY-----\n"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}

	for config, want := range map[string]int64{
		"GSSAPIAuthentication no":                             1,
		"GSSAPIAuthentication yes":                            2,
		"GSSAPIAuthentication yes\nStrictHostKeyChecking yes": 1,
		"IdentityFile " + fido:                                1,
	} {
		way, connections := serve(t, &ssh.ServerConfig{
			KeyboardInteractiveCallback: askForCode,
			PublicKeyCallback:           func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return nil, nil },
			GSSAPIWithMICConfig: &ssh.GSSAPIWithMICConfig{
				Server:     noTickets{},
				AllowLogin: refuseTicket,
			},
		})
		_, asked, err := dial(t, spec(t, config+way, "KRB5CCNAME=MEMORY:", "KRB5_CONFIG=/dev/null"))
		refused := strings.Contains(config, "Strict")
		if connections.Load() != want || (err != nil) != refused || !refused && len(asked) != 1 {
			t.Errorf("%q: %d connections, want %d; asked %+v; error %v", config, connections.Load(), want, asked, err)
		}
	}
}

func TestSwitchIsRemembered(t *testing.T) {
	way, connections := serve(t, &ssh.ServerConfig{
		KeyboardInteractiveCallback: askForCode,
		GSSAPIWithMICConfig:         &ssh.GSSAPIWithMICConfig{Server: noTickets{}, AllowLogin: refuseTicket},
	})
	s := spec(t, "GSSAPIAuthentication yes"+way, "KRB5CCNAME=MEMORY:", "KRB5_CONFIG=/dev/null")
	s.RunDir = t.TempDir()
	takes := func(when string, s Spec, want int64) {
		t.Helper()
		if _, _, err := dial(t, s); err != nil {
			t.Fatalf("%s: %v", when, err)
		}
		if got := connections.Swap(0); got != want {
			t.Errorf("%s: %d connections, want %d", when, got, want)
		}
	}
	takes("at first", s, 2)
	takes("again", s, 1)
	if got := resolve(t, s).String(); !strings.HasSuffix(got, "openssh (last time, box offers Kerberos)") {
		t.Errorf("the route is %q", got)
	}

	forced, other := s, s
	forced.Transport, other.User = "native", "other"
	if got := resolve(t, forced).String(); !strings.HasSuffix(got, "native") {
		t.Errorf("the forced route is %q", got)
	}
	takes("with other settings", other, 2)

	old := time.Now().Add(-switchLife - time.Minute)
	if err := os.Chtimes(resolve(t, s).switchFile(), old, old); err != nil {
		t.Fatal(err)
	}
	takes("a day later", s, 2)
	takes("after that", s, 1)
}

func TestLimit(t *testing.T) {
	const workspace = "\nProxyCommand coder ssh --stdio box"
	for _, row := range []struct {
		config          string
		batch, terminal bool
		want            time.Duration
	}{
		{config: "", want: defaultLimit},
		{config: "ConnectTimeout 3", want: 3 * time.Second},
		{config: "ConnectTimeout 0", want: prompt.NoLimit},
		{config: "ConnectTimeout 0", batch: true, want: defaultLimit},
		{config: "ConnectTimeout 0", terminal: true, want: prompt.NoLimit},
		{config: "ConnectTimeout 0" + workspace, want: prompt.NoLimit},
		{config: "ConnectTimeout 0" + workspace, batch: true, want: stdioLimit},
		{config: "ConnectTimeout 3" + workspace, want: stdioLimit},
		{config: "ConnectTimeout 900" + workspace, want: 15 * time.Minute},
		{config: "ConnectTimeout 900", terminal: true, want: 15 * time.Minute},
		{config: "Host box\nProxyJump b\nHost b\nConnectTimeout 0\nHost *", want: prompt.NoLimit},
	} {
		s := spec(t, row.config)
		s.Batch = row.batch
		if got := resolve(t, s).limit(transport.Dialing{ProxyTerminal: row.terminal}); got != row.want {
			t.Errorf("%+v: got %v", row, got)
		}
	}
}

func TestStalledLoginEnds(t *testing.T) {
	for _, name := range []string{"native", "openssh"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config, _ := serve(t, &ssh.ServerConfig{NoClientAuth: true, NoClientAuthCallback: func(ssh.ConnMetadata) (*ssh.Permissions, error) {
				<-t.Context().Done()
				return nil, t.Context().Err()
			}})
			s := spec(t, "ConnectTimeout 1"+config)
			s.Transport = name
			if _, _, err := dial(t, s); err == nil || !strings.Contains(err.Error(), "timed out") {
				t.Errorf("got %v", err)
			}
		})
	}
}
