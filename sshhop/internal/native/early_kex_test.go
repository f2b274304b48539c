package native

import (
	"crypto/ed25519"
	"errors"
	"io"
	"net"
	"os"
	"testing"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/sshconfig"
)

// handshakeEarly logs in to a server that has only one method, and which starts once the client's early messages are out.
func handshakeEarly(t *testing.T, early, method, version string) (*conn, error) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	far, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	c := &conn{wires: []*wire{newWire(near, near, func() { near.Close() })}}
	t.Cleanup(func() { _, _ = c.Close(), far.Close() })

	_, key, _ := ed25519.GenerateKey(nil)
	signer, _ := ssh.NewSignerFromKey(key)
	client := &ssh.ClientConfig{HostKeyCallback: ssh.FixedHostKey(signer.PublicKey()), HostKeyAlgorithms: []string{ssh.KeyAlgoED25519}}
	sendEarly(c.wires[0], client, early)
	server := &ssh.ServerConfig{NoClientAuth: true, ServerVersion: version, Config: ssh.Config{KeyExchanges: []string{method}}}
	server.AddHostKey(signer)
	go ssh.NewServerConn(far, server) //nolint:errcheck // the client sees a failure too
	return c, c.handshake(t.Context(), client)
}

func TestEarlyKeyExchange(t *testing.T) {
	const openSSH, mlkem, curve = "SSH-2.0-OpenSSH_10.0", ssh.KeyExchangeMLKEM768X25519, ssh.KeyExchangeCurve25519
	type row struct {
		early, method, version string
		next                   string // what the next connection may start with
		err                    error
	}
	rows := []row{
		{early: curve, method: curve, version: "SSH-2.0-other"},
		{early: curve, method: mlkem, version: openSSH, err: errWrongMethod},
		{early: mlkem, method: curve, version: openSSH, err: errWrongMethod},
		{early: curve, method: ssh.KeyExchangeECDHP256, version: openSSH, err: errWrongMethod},
	}
	for _, method := range []string{mlkem, curve} {
		rows = append(rows, row{early: method, method: method, version: openSSH, next: method})
	}
	for _, r := range rows {
		c, err := handshakeEarly(t, r.early, r.method, r.version)
		if !errors.Is(err, r.err) || err == nil && earlyMethod(c.client.Conn) != r.next {
			t.Errorf("%+v: error %v, or the wrong method for next time", r, err)
		}
	}
}

// Anything less than all three messages would work as well, and save nothing.
func TestEarlyMessagesHoldAFreshKey(t *testing.T) {
	for _, method := range repeatable {
		var keys [2]string
		for i := range keys {
			w := &wire{w: io.Discard}
			sendEarly(w, &ssh.ClientConfig{HostKeyCallback: ssh.FixedHostKey(nil), HostKeyAlgorithms: []string{ssh.KeyAlgoED25519}}, method)
			var packets struct{ Algorithms, Key string }
			sent := w.w.(*skipWriter).sent[len("SSH-2.0-Go\r\n"):]
			if err := ssh.Unmarshal(sent, &packets); err != nil {
				t.Fatalf("%s: not two packets: %v", method, err)
			}
			keys[i] = packets.Key[:len(packets.Key)-int(packets.Key[0])] // without the random padding
		}
		if keys[0] == keys[1] {
			t.Errorf("%s: the key was used twice", method)
		}
	}
}

func TestKexMemory(t *testing.T) {
	dir, box, jump := t.TempDir(), &sshconfig.Host{HostName: "box"}, &sshconfig.Host{HostName: "jump"}
	memory := kexMemoryOf(dir, []*sshconfig.Host{box})
	for _, method := range []string{ssh.KeyExchangeCurve25519, ssh.KeyExchangeMLKEM768X25519, "", ssh.KeyExchangeCurve25519} {
		if memory.remember(method); memory.recall() != method {
			t.Errorf("recalled %q, want %q", memory.recall(), method)
		}
	}
	if got := kexMemoryOf(dir, []*sshconfig.Host{jump, box}).recall(); got != "" {
		t.Errorf("the same name behind a jump host has %q", got)
	}
	if err := os.WriteFile(string(memory), []byte("curve2"), 0o600); err != nil || memory.recall() != "" {
		t.Errorf("a damaged file gives %q, error %v", memory.recall(), err)
	}
}
