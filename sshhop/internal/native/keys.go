package native

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"aid/sshhop/internal/hostkeys"
	"aid/sshhop/internal/transport"
)

var errNoKey = errors.New("the key cannot be used")

// identity is a key or certificate to offer. Its private half is in the agent or in file.
type identity struct {
	name    string
	public  ssh.PublicKey // nil if only the passphrase can reveal it
	file    string
	inAgent ssh.Signer
}

func sameKey(a, b ssh.PublicKey) bool {
	return a != nil && b != nil && bytes.Equal(a.Marshal(), b.Marshal())
}

// identities lists the keys in ssh's order: the config's certificates, its keys
// that the agent holds, the agent's others, and its remaining files.
func (l *login) identities(ctx context.Context) []*identity {
	var files, named, others []*identity
	for _, file := range l.host.IdentityFiles {
		if public, exists := publicHalf(file); exists {
			files = append(files, &identity{name: file, public: public, file: file})
		}
	}
	for _, signer := range l.agentKeys(ctx) {
		public, err := ssh.ParsePublicKey(signer.PublicKey().Marshal())
		if err != nil {
			continue
		}
		if i := slices.IndexFunc(files, func(id *identity) bool { return sameKey(id.public, public) }); i >= 0 {
			files[i].inAgent = signer
			named = append(named, files[i])
			files = slices.Delete(files, i, i+1)
		} else {
			others = append(others, &identity{name: "the agent's keys", public: public, inAgent: signer})
		}
	}
	holders := slices.Concat(named, others, files)
	var certs []*identity
	for _, file := range l.host.CertificateFiles {
		certs = append(certs, certificate(file, holders)...)
	}
	if l.host.IdentitiesOnly {
		others = nil
	}
	ids := slices.Concat(certs, named, others, files)
	if len(l.host.CertificateFiles) == 0 {
		for _, file := range l.host.IdentityFiles {
			ids = append(ids, certificate(file+"-cert.pub", holders)...)
		}
	}
	return ids
}

// certificate pairs the certificate in file, if any, with the holder of its key.
func certificate(file string, holders []*identity) []*identity {
	cert, ok := readPublic(file).(*ssh.Certificate)
	if !ok {
		return nil
	}
	for _, id := range holders {
		if sameKey(id.public, cert) || sameKey(id.public, cert.Key) || id.public == nil && id.file+"-cert.pub" == file {
			return []*identity{{name: file, public: cert, file: id.file, inAgent: id.inAgent}}
		}
	}
	return nil
}

func (l *login) agentKeys(ctx context.Context) []ssh.Signer {
	if l.host.Agent == "" {
		return nil
	}
	socket, err := new(net.Dialer).DialContext(ctx, "unix", l.host.Agent)
	if err != nil {
		l.note("no agent answers at " + l.host.Agent)
		return nil
	}
	l.agent = socket
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	signers, err := agent.NewClient(socket).Signers()
	if err != nil {
		l.note("the agent did not list its keys")
	}
	return signers
}

func readPublic(file string) ssh.PublicKey {
	data, _ := os.ReadFile(file)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(data) // nil on any failure
	return key
}

// publicHalf finds an IdentityFile's public key without a passphrase. The
// file may itself be a public key, which picks one of the agent's.
func publicHalf(file string) (key ssh.PublicKey, exists bool) {
	for _, name := range []string{file, file + ".pub"} {
		if key := readPublic(name); key != nil {
			return key, true
		}
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, false
	}
	signer, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return signer.PublicKey(), true
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		return locked.PublicKey, true
	}
	return nil, true
}

// offer returns the signer for one attempt, or none if the key is not to be tried.
func (l *login) offer(ctx context.Context, id *identity) []ssh.Signer {
	var unlocked ssh.Signer
	public := id.public
	if public == nil {
		if unlocked = l.unlock(ctx, id.file); unlocked == nil {
			return nil
		}
		public = unlocked.PublicKey()
	}
	algorithms := l.algorithms(public)
	if len(algorithms) == 0 {
		l.note("the ssh config rules out " + id.name)
		return nil
	}
	l.attempt(id.name)
	return []ssh.Signer{&lazySigner{public, algorithms, func(data []byte, algorithm string) (*ssh.Signature, error) {
		if id.inAgent != nil {
			return l.signInAgent(ctx, id, data, algorithm)
		}
		if unlocked == nil {
			unlocked = l.unlock(ctx, id.file)
		}
		return sign(unlocked, data, algorithm)
	}}}
}

// slowAgent is how long an agent may take to sign before it is taken to be waiting for the user.
const slowAgent = 500 * time.Millisecond

// signInAgent has the agent sign, which may want a touch or a click.
func (l *login) signInAgent(ctx context.Context, id *identity, data []byte, algorithm string) (*ssh.Signature, error) {
	if isToken(id.public) {
		transport.ReportApproval(ctx)
	} else {
		defer time.AfterFunc(slowAgent, func() { transport.ReportApproval(ctx) }).Stop()
	}
	if ctx.Err() != nil { // another try may be waiting for a touch already
		return nil, context.Cause(ctx)
	}
	defer l.User.AwaitApproval()()
	signature, err := sign(id.inAgent, data, algorithm)
	if err != nil { // as for a key restricted with "ssh-add -h", which takes ssh's proof of the host
		l.unable = "the agent would not sign"
	}
	return signature, err
}

func sign(signer ssh.Signer, data []byte, algorithm string) (*ssh.Signature, error) {
	if signer, ok := signer.(ssh.AlgorithmSigner); ok {
		return signer.SignWithAlgorithm(rand.Reader, data, algorithm)
	}
	return nil, errNoKey
}

// algorithms lists the signature algorithms that the config allows for key.
func (l *login) algorithms(key ssh.PublicKey) []string {
	cert, isCert := key.(*ssh.Certificate)
	if isCert {
		key = cert.Key
	}
	algorithms := []string{key.Type()}
	if key.Type() == ssh.KeyAlgoRSA {
		algorithms = []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA}
	}
	return slices.DeleteFunc(algorithms, func(name string) bool {
		if isCert {
			name = strings.TrimSuffix(name, "@openssh.com") + "-cert-v01@openssh.com"
		}
		allowed := l.host.PubkeyAlgorithms
		return len(allowed) > 0 && !slices.Contains(allowed, name) || hostkeys.TooShort(key, l.host)
	})
}

// unlock loads a private key, or notes why not and returns nil.
func (l *login) unlock(ctx context.Context, file string) ssh.Signer {
	data, err := os.ReadFile(file)
	if block, _ := pem.Decode(data); err != nil || block == nil {
		l.note(file + " holds no private key")
		return nil
	}
	var st syscall.Stat_t
	if syscall.Stat(file, &st) == nil && int(st.Uid) == os.Getuid() && st.Mode&0o077 != 0 {
		l.note(file + " is ignored, as others can read it: chmod 600 it")
		return nil
	}
	signer, err := ssh.ParsePrivateKey(data)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		if l.Yield && (keepsPassphrases(l.host) || isToken(locked.PublicKey)) {
			l.unable, l.urgent = file+" is best unlocked by ssh", true
			return nil
		}
		signer, err = l.decrypt(ctx, file, data)
	}
	switch {
	case errors.Is(err, errNoKey):
		l.note(file + " needs its passphrase")
	case err != nil:
		l.unable, l.urgent = file+" is a kind of key that only ssh reads", true
	}
	return signer
}

func (l *login) decrypt(ctx context.Context, file string, data []byte) (ssh.Signer, error) {
	for range l.host.PasswordPrompts {
		passphrase, err := l.ask(ctx, transport.Secret, "Enter passphrase for key '"+file+"': ")
		if err != nil || passphrase == "" {
			break
		}
		signer, err := ssh.ParsePrivateKeyWithPassphrase(data, []byte(passphrase))
		if !errors.Is(err, x509.IncorrectPasswordError) {
			return signer, err
		}
	}
	return nil, errNoKey
}

// lazySigner needs its private key only once the server has accepted the public one.
type lazySigner struct {
	public     ssh.PublicKey
	algorithms []string
	sign       func(data []byte, algorithm string) (*ssh.Signature, error)
}

func (s *lazySigner) PublicKey() ssh.PublicKey { return s.public }
func (s *lazySigner) Algorithms() []string     { return s.algorithms }

func (s *lazySigner) Sign(_ io.Reader, data []byte) (*ssh.Signature, error) {
	return s.sign(data, s.algorithms[0])
}

func (s *lazySigner) SignWithAlgorithm(_ io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	return s.sign(data, algorithm)
}
