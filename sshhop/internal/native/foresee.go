package native

import (
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/sshconfig"
)

// foresee returns an UnableError, without connecting, if the first of a host's
// key files can only be used by ssh. Learning that from the server would cost
// a login that is given up, which sshd penalises.
func (d *Dialer) foresee(ctx context.Context, hosts []*sshconfig.Host) error {
	for _, h := range hosts {
		// This check comes first so that most dials do not ask the agent twice.
		needsSSH := func(file string) bool { return whyOnlySSHUnlocks(h, file) != "" }
		if !slices.Contains(h.Methods, "publickey") || !slices.ContainsFunc(h.IdentityFiles, needsSSH) {
			continue
		}
		l := &login{Dialer: d, host: h}
		keys := l.identities(ctx)
		l.close()
		first := slices.IndexFunc(keys, func(id *identity) bool { return id.file != "" })
		if first < 0 || keys[first].inAgent != nil {
			continue
		}
		if why := whyOnlySSHUnlocks(h, keys[first].file); why != "" {
			return &UnableError{Why: why}
		}
	}
	return nil
}

// whyOnlySSHUnlocks returns why a private key file is left to ssh, or "".
func whyOnlySSHUnlocks(h *sshconfig.Host, file string) string {
	data, err := os.ReadFile(file)
	if err != nil || readPublic(file) != nil {
		return ""
	}
	if isToken(readPublic(file + ".pub")) {
		return file + " is a kind of key that only ssh reads"
	}
	if !keepsPassphrases(h) {
		return ""
	}
	_, err = ssh.ParseRawPrivateKey(data)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return file + " is best unlocked by ssh"
	}
	return ""
}

// keepsPassphrases reports whether ssh may save the user from typing a passphrase
// again, by adding the key to the agent or by using the Keychain.
func keepsPassphrases(h *sshconfig.Host) bool { return h.AddKeysToAgent || runtime.GOOS == "darwin" }

// isToken reports whether key, which may be nil, lives on a FIDO security key.
func isToken(key ssh.PublicKey) bool { return key != nil && strings.HasPrefix(key.Type(), "sk-") }
