package hostkeys

import (
	"crypto/ed25519"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/prompt"
	"aid/sshhop/internal/sshconfig"
)

func newKey(t *testing.T) (key ssh.PublicKey, text string) {
	public, _, _ := ed25519.GenerateKey(nil)
	key, err := ssh.NewPublicKey(public)
	if err != nil {
		t.Fatal(err)
	}
	return key, string(ssh.MarshalAuthorizedKey(key))
}

func newHost(t *testing.T) (h *sshconfig.Host, save func(string)) {
	file := filepath.Join(t.TempDir(), "known_hosts")
	h = &sshconfig.Host{HostName: "box", Port: 22, UserKnownHosts: []string{file}, Strict: sshconfig.StrictAcceptNew}
	return h, func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNewEntryGetsOneLineOfItsOwn(t *testing.T) {
	h, save := newHost(t)
	save("# no newline")
	key, text := newKey(t)
	ctx, user, end := prompt.Begin(t.Context(), time.Hour, nil, true)
	defer end()
	for _, record := range []*Record{Read(h), Read(h)} {
		if _, err := record.Check(ctx, key, user); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(h.UserKnownHosts[0]); string(got) != "# no newline\nbox "+text {
		t.Errorf("known_hosts is %q", got)
	}
}

func TestWatch(t *testing.T) {
	_, ours := newKey(t)
	_, other := newKey(t)
	for name, c := range map[string]struct {
		before, after string
		trusted       bool
	}{
		"another host added":  {"box " + ours, "web " + other + "box " + ours, true},
		"a second key added":  {"box " + ours, "box " + ours + "box " + other, true},
		"removed":             {"box " + ours, "", false},
		"replaced":            {"box " + ours, "box " + other, false},
		"revoked":             {"box " + ours, "box " + ours + "@revoked * " + ours, false},
		"authority removed":   {"@cert-authority * " + ours + "box " + other, "box " + other, false},
		"first put on record": {"", "box " + other, false},
	} {
		h, save := newHost(t)
		save(c.before)
		w := NewWatch([]*sshconfig.Host{h})
		if !w.Trusted() {
			t.Errorf("%s: not trusted at first", name)
		}
		save(c.after)
		if w.Trusted() != c.trusted {
			t.Errorf("%s: Trusted is %v", name, !c.trusted)
		}
	}
}
