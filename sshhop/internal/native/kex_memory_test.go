package native

import (
	"context"
	"crypto/ed25519"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"aid/sshhop/internal/prompt"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

func TestKexMemory(t *testing.T) {
	const curve = ssh.KeyExchangeCurve25519
	dir, box, jump := t.TempDir(), &sshconfig.Host{HostName: "box"}, &sshconfig.Host{HostName: "jump"}
	memory := kexMemoryOf(dir, []*sshconfig.Host{box})
	expect := func(when, want string) {
		t.Helper()
		got, release := memory.claim()
		if release(); got != want {
			t.Errorf("%s: got %q, want %q", when, got, want)
		}
	}
	for _, method := range []string{curve, ssh.KeyExchangeMLKEM768X25519, "", curve} {
		memory.remember(method)
		expect("after a login", method)
	}
	if got := kexMemoryOf(dir, []*sshconfig.Host{jump, box}).recall(); got != "" {
		t.Errorf("the same name behind a jump host has %q", got)
	}

	_, release := memory.claim()
	expect("beside another login", "")
	release()

	_ = os.WriteFile(string(memory), []byte("curve2"), 0o600)
	expect("a damaged file", "")
	memory.remember(curve)
	expect("a login after the damage", curve)

	for _, shift := range []time.Duration{-2 * kexPause, 2 * kexPause} { // the clock may have been set back
		memory.pause()
		memory.remember(curve)
		expect("in a pause", "")
		_ = os.Chtimes(string(memory), time.Time{}, time.Now().Add(shift))
		memory.remember(curve)
		expect("after a pause", curve)
	}

	if _ = os.Chmod(string(memory), 0o400); os.Geteuid() != 0 {
		expect("a file that cannot be corrected", "")
	}
}

// Each row is what answers at one address, for one connection after another, and over again.
func TestLoginsToChangingServers(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	signer, _ := ssh.NewSignerFromKey(key)
	serves := func(method string) func(net.Conn) {
		config := &ssh.ServerConfig{NoClientAuth: true, ServerVersion: "SSH-2.0-OpenSSH_10.0", Config: ssh.Config{KeyExchanges: []string{method}}}
		config.AddHostKey(signer)
		return func(c net.Conn) {
			if server, _, _, err := ssh.NewServerConn(c, config); err == nil {
				_ = server.Wait()
			}
		}
	}
	says := func(text string) func(net.Conn) { return func(c net.Conn) { _, _ = io.WriteString(c, text) } }
	curve, mlkem := serves(ssh.KeyExchangeCurve25519), serves(ssh.KeyExchangeMLKEM768X25519)
	for name, row := range map[string]struct {
		servers []func(net.Conn)
		wasted  int32
	}{
		"one server":                   {[]func(net.Conn){mlkem}, 0},
		"two methods in turn":          {[]func(net.Conn){curve, mlkem}, 1},
		"a hang-up after the version":  {[]func(net.Conn){curve, says("SSH-2.0-other\r\n"), curve, curve, curve}, 1},
		"a hang-up before the version": {[]func(net.Conn){curve, says(""), curve, curve, curve}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			host, connections := listenInTurn(t, signer.PublicKey(), row.servers)
			dir := t.TempDir()
			const logins = 4
			for range logins {
				if err := logIn(t.Context(), dir, host); err != nil {
					t.Fatal(err)
				}
			}
			if got := connections.Load(); got != logins+row.wasted {
				t.Errorf("%d logins took %d connections", logins, got)
			}
		})
	}

	// The second of three logins fails in its first trip: by hang-ups, or with its context ended by the cause.
	for name, row := range map[string]struct {
		hangUps int
		cause   error
		want    string
	}{
		"an outage":                       {hangUps: 2, want: ssh.KeyExchangeCurve25519},
		"Ctrl-C":                          {cause: context.Canceled, want: ssh.KeyExchangeCurve25519},
		"silence only for an early start": {cause: prompt.ErrTimedOut},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			failing := slices.Repeat([]func(net.Conn){says("")}, row.hangUps)
			if row.cause != nil {
				failing = append(failing, func(c net.Conn) {
					_, _ = c.Read(make([]byte, 1))
					cancel(row.cause)
					_, _ = io.Copy(io.Discard, c)
				})
			}
			host, _ := listenInTurn(t, signer.PublicKey(), append([]func(net.Conn){curve}, failing...))
			dir := t.TempDir()
			if first, second, third := logIn(t.Context(), dir, host), logIn(ctx, dir, host), logIn(t.Context(), dir, host); first != nil || second == nil || third != nil {
				t.Fatalf("the logins gave %v, %v and %v", first, second, third)
			}
			if got := kexMemoryOf(dir, []*sshconfig.Host{host}).recall(); got != row.want {
				t.Errorf("the next login starts with %q, want %q", got, row.want)
			}
		})
	}

	t.Run("another host key", func(t *testing.T) {
		host, connections := listenInTurn(t, signer.PublicKey(), []func(net.Conn){curve})
		dir := t.TempDir()
		if err := logIn(t.Context(), dir, host); err != nil {
			t.Fatal(err)
		}
		public, _, _ := ed25519.GenerateKey(nil)
		other, _ := ssh.NewPublicKey(public)
		knowHost(t, host, other)
		if err := logIn(t.Context(), dir, host); err == nil || !strings.Contains(err.Error(), "changed") || connections.Load() != 2 {
			t.Errorf("error %v after %d connections", err, connections.Load())
		}
	})
}

// listenInTurn gives each connection to the next of servers, and counts them.
func listenInTurn(t *testing.T, key ssh.PublicKey, servers []func(net.Conn)) (*sshconfig.Host, *atomic.Int32) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	var count atomic.Int32
	go func() {
		for {
			c, err := listener.Accept()
			if err != nil {
				return
			}
			serve := servers[int(count.Add(1)-1)%len(servers)]
			go func() {
				defer c.Close()
				serve(c)
			}()
		}
	}()
	host := &sshconfig.Host{Alias: "box", HostName: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, Strict: sshconfig.StrictYes}
	knowHost(t, host, key)
	return host, &count
}

func knowHost(t *testing.T, host *sshconfig.Host, key ssh.PublicKey) {
	t.Helper()
	host.UserKnownHosts = []string{filepath.Join(t.TempDir(), "known_hosts")}
	if err := os.WriteFile(host.UserKnownHosts[0], []byte(knownhosts.Line([]string{host.Address()}, key)+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
}

func logIn(ctx context.Context, stateDir string, host *sshconfig.Host) error {
	ctx, user, end := prompt.Begin(ctx, prompt.NoLimit, nil, false)
	defer end()
	dialer := &Dialer{Dialing: transport.Dialing{Step: func(string) {}}, User: user, StateDir: stateDir}
	c, err := dialer.Dial(ctx, []*sshconfig.Host{host})
	if err != nil {
		return err
	}
	return c.Close()
}
