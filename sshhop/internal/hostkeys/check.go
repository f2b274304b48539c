package hostkeys

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"aid/sshhop/internal/prompt"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

// GoingOn ends the notice of a wrong key that the config lets pass.
const GoingOn = "; going on without passwords or forwarding, as StrictHostKeyChecking is off"

// Check decides whether key is the host's, asking the user and adding to
// known_hosts where the config says so. With StrictHostKeyChecking=no a wrong
// key passes as suspect: such a host must get no password, agent or forward.
func (r *Record) Check(ctx context.Context, key ssh.PublicKey, user *prompt.User) (suspect bool, err error) {
	plain, revoked := key, r.all().find(markRevoked, key)
	cert, isCert := key.(*ssh.Certificate)
	if isCert {
		plain = cert.Key
		if revoked = r.all().find(markRevoked, plain); revoked == nil {
			revoked = r.all().find(markRevoked, cert.SignatureKey)
		}
	}
	if TooShort(plain, r.host) {
		return false, transport.Fail(transport.StageHostKey, "the host key of %s is shorter than RequiredRSASize", r.name).
			WithHint("give the host a longer key")
	}

	var wrong *transport.Error
	switch other := r.named.find("", nil); {
	case revoked != nil:
		wrong = Revoked(r.host.Alias, revoked.place())
	case isCert && r.certifies(cert), r.named.find("", plain) != nil, other == nil && r.portless.find("", plain) != nil:
		return false, nil
	case other == nil:
		return false, r.meet(ctx, plain, user)
	default:
		// Name the entry that the key would replace, if there is one.
		if i := slices.IndexFunc(r.named, func(e entry) bool { return e.marker == "" && e.key.Type() == plain.Type() }); i >= 0 {
			other = &r.named[i]
		}
		wrong = Changed(r.host.Alias, other.place())
	}
	if r.host.Strict != sshconfig.StrictNo {
		return false, wrong
	}
	user.Tell(ctx, wrong.Msg+GoingOn)
	return true, nil
}

// TooShort reports whether key is an RSA key below h's RequiredRSASize.
func TooShort(key ssh.PublicKey, h *sshconfig.Host) bool {
	if k, ok := key.(ssh.CryptoPublicKey); ok {
		public, isRSA := k.CryptoPublicKey().(*rsa.PublicKey)
		return isRSA && public.N.BitLen() < h.RequiredRSASize
	}
	return false
}

func (r *Record) certifies(cert *ssh.Certificate) bool {
	allowed := r.host.CASignatureAlgorithms
	return cert.CertType == ssh.HostCert && r.all().find(markCA, cert.SignatureKey) != nil &&
		(len(allowed) == 0 || slices.Contains(allowed, cert.Signature.Format)) &&
		new(ssh.CertChecker).CheckCert(r.bare, cert) == nil
}

// meet deals with a host that has no key on record.
func (r *Record) meet(ctx context.Context, key ssh.PublicKey, user *prompt.User) error {
	switch r.host.Strict {
	case sshconfig.StrictYes:
		return Unknown(r.host)
	case sshconfig.StrictAsk:
		if !r.confirm(ctx, key, user) {
			return Unknown(r.host)
		}
	case sshconfig.StrictAcceptNew, sshconfig.StrictNo:
	}
	if len(r.host.UserKnownHosts) == 0 {
		return nil
	}
	if err := r.add(r.host.UserKnownHosts[0], key); err != nil {
		user.Tell(ctx, fmt.Sprintf("the host key of %s was not saved: %v", r.name, err))
	}
	return nil
}

func (r *Record) confirm(ctx context.Context, key ssh.PublicKey, user *prompt.User) bool {
	fingerprint := ssh.FingerprintSHA256(key)
	kind, _, _ := strings.Cut(strings.TrimPrefix(key.Type(), "ssh-"), "-")
	text := fmt.Sprintf("The authenticity of host '%s' can't be established.\n%s key fingerprint is %s.\n"+
		"Are you sure you want to continue connecting (yes/no/[fingerprint])? ", r.name, strings.ToUpper(kind), fingerprint)
	for range 5 {
		answer, err := user.Ask(ctx, transport.Visible, text)
		switch answer = strings.TrimSpace(answer); {
		case err != nil, answer == "", strings.EqualFold(answer, "no"):
			return false
		case strings.EqualFold(answer, "yes"), answer == fingerprint:
			return true
		}
		text = "Please type 'yes', 'no' or the fingerprint: "
	}
	return false
}

func (r *Record) add(file string, key ssh.PublicKey) error {
	if Read(r.host).named.find("", key) != nil {
		return nil // another launch was quicker
	}
	name := r.name
	if r.host.HashKnownHosts {
		name = knownhosts.HashHostname(name)
	}
	line := name + " " + string(ssh.MarshalAuthorizedKey(key))
	if old, _ := os.ReadFile(file); len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line)
	return errors.Join(err, f.Close())
}

// Unknown is the refusal of a host that has no key on record.
func Unknown(h *sshconfig.Host) *transport.Error {
	hint := "connect once from a terminal, without --batch, and check its fingerprint; or add its key to known_hosts"
	return transport.Fail(transport.StageHostKey, "the host key of %s is unknown and was not accepted", h.Alias).WithHint(hint)
}

// Changed is the refusal of a key that differs from the one at place, a "file:line".
func Changed(name, place string) *transport.Error {
	hint := "someone may be in between; if the host was reinstalled, delete that line and connect again"
	return transport.Fail(transport.StageHostKey, "the host key of %s has changed: it is not the one at %s", name, place).
		WithHint(hint)
}

// Revoked is the refusal of a key that is revoked at place.
func Revoked(name, place string) *transport.Error {
	return transport.Fail(transport.StageHostKey, "the host key of %s is revoked in %s", name, place).
		WithHint("ask the host's owner for its new key")
}
