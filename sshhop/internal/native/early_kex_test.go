package native

import (
	"crypto/ed25519"
	"errors"
	"io"
	"net"
	"testing"

	"golang.org/x/crypto/ssh"
)

// handshakeEarly logs in to a server that has only one method, and which starts once the client's early
// messages are out. It prints a line ahead of its version, and soon asks for new keys.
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
	server := &ssh.ServerConfig{NoClientAuth: true, ServerVersion: version, Config: ssh.Config{KeyExchanges: []string{method}, RekeyThreshold: 256}}
	server.AddHostKey(signer)
	go func() {
		_, _ = io.WriteString(far, "welcome\r\n")
		if _, _, requests, err := ssh.NewServerConn(far, server); err == nil { // the client sees a failure too
			ssh.DiscardRequests(requests)
		}
	}()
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
		for i := 0; err == nil && i < 8; i++ {
			if _, _, err = c.client.SendRequest("fill", true, make([]byte, 512)); err != nil {
				t.Errorf("%+v: with new keys: %v", r, err)
			}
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
