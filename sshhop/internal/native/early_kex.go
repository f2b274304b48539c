package native

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"golang.org/x/crypto/ssh"
)

// A client's first three messages are its version, its algorithms and its public key for
// the exchange. Only the last depends on the server, and only on which method it will agree
// to. So where that is known, all three can go at once, which saves a round trip.
//
// x/crypto waits for the server after each message. It therefore first rehearses against a
// made-up greeting, and what it writes is sent. The real handshake gets the same random
// bytes, and so writes the same messages again, which are left out. The rehearsal gets no
// reply, so its key serves for just one exchange, and the real negotiation is as always.

// repeatable lists the methods whose key x/crypto makes from Config.Rand alone.
var repeatable = []string{ssh.KeyExchangeMLKEM768X25519, ssh.KeyExchangeCurve25519, "curve25519-sha256@libssh.org"}

// errWrongMethod means that the key which was sent early is for another method than the server has agreed to.
var errWrongMethod = errors.New("the host has changed its key exchange")

// earlyError is a handshake that was started early, and failed before any attempt to log in. The early
// start may be the cause, also where a server or a firewall just hangs up, so a plain one must follow.
type earlyError struct{ cause error }

func (e *earlyError) Error() string { return e.cause.Error() }

// sendEarly sends the start of a handshake with config, for the given method of key exchange.
// It sets up w and config for that handshake, which fails with errWrongMethod if the method is another.
func sendEarly(w *wire, config *ssh.ClientConfig, method string) {
	var messages, random bytes.Buffer
	rehearsal := *config
	rehearsal.Rand = io.TeeReader(rand.Reader, &random)
	stage := &wire{r: bytes.NewReader(greeting(rehearsal, method)), w: &messages, hangUp: func() {}}
	_, _, _, _ = ssh.NewClientConn(stage, "", &rehearsal) // it always fails, at the end of the greeting

	_, _ = w.Write(messages.Bytes()) // a failure ends the handshake too
	w.w = &skipWriter{sent: messages.Bytes(), to: w.w}
	config.Rand = &replayedRandom{first: random.Bytes()}
}

// greeting is the version line and the SSH_MSG_KEXINIT (RFC 4253, sections 6 and 7.1) of a
// server that has only the given method, and otherwise takes what config offers.
func greeting(config ssh.ClientConfig, method string) []byte {
	config.SetDefaults()
	none := []string{"none"}
	payload := ssh.Marshal(struct {
		Cookie                                     [16]byte `sshtype:"20"`
		Methods, HostKeys                          []string
		CiphersIn, CiphersOut, MACsIn, MACsOut     []string
		CompressIn, CompressOut, LangsIn, LangsOut []string
		Follows                                    bool
		Reserved                                   uint32
	}{
		Methods: []string{method}, HostKeys: config.HostKeyAlgorithms,
		CiphersIn: config.Ciphers, CiphersOut: config.Ciphers, MACsIn: config.MACs, MACsOut: config.MACs,
		CompressIn: none, CompressOut: none,
	})
	const block, header = 8, 5
	padding := 2*block - (header+len(payload))%block
	start := binary.BigEndian.AppendUint32([]byte("SSH-2.0-rehearsal\r\n"), uint32(1+len(payload)+padding))
	return slices.Concat(start, []byte{byte(padding)}, payload, make([]byte, padding))
}

// skipWriter leaves out the start of a stream, which must equal what has been sent already. Nothing
// else gets out until it has, so random bytes that were part of the key cannot leave as, say, padding.
type skipWriter struct {
	sent []byte
	to   io.Writer
}

func (s *skipWriter) Write(p []byte) (int, error) {
	if len(s.sent) == 0 {
		return s.to.Write(p)
	}
	rest, same := bytes.CutPrefix(s.sent, p)
	if !same {
		return 0, errWrongMethod
	}
	s.sent = rest
	return len(p), nil
}

// replayedRandom gives the rehearsal's random bytes once, and fresh ones after that.
type replayedRandom struct {
	mu    sync.Mutex // protects first
	first []byte
}

func (r *replayedRandom) Read(p []byte) (int, error) {
	r.mu.Lock()
	n := copy(p, r.first)
	clear(r.first[:n]) // they hold the private key, and r lives as long as the connection
	r.first = r.first[n:]
	r.mu.Unlock()
	_, err := rand.Read(p[n:])
	return len(p), err
}
