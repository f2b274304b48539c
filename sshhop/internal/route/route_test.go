package route

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

func TestMain(m *testing.M) {
	Askpass()
	m.Run()
}

// spec names the host box in a config of the test's own.
func spec(t *testing.T, config string, env ...string) Spec {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip(err)
	}
	file := filepath.Join(t.TempDir(), "config")
	config += "\nUser dev\nIdentityFile none\nUserKnownHostsFile /dev/null\nGlobalKnownHostsFile /dev/null\n"
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return Spec{Host: "box", ConfigFile: file, Environ: append(env, "PATH="+os.Getenv("PATH"))}
}

func resolve(t *testing.T, s Spec) *Route {
	t.Helper()
	r, err := Resolve(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestChoice(t *testing.T) {
	for config, want := range map[string]string{
		"GSSAPIAuthentication yes\nCompression yes":                   "dev@box:22, native",
		"LocalForward 8080 /s":                                        "dev@box:22, native",
		"Host box\nProxyJump me@[::1]:2,b\nHost *":                    "dev@box:22, native, through me@[::1]:2 and dev@b:22",
		"ProxyCommand /bin/tunnel --token secret":                     "dev@box:22, native, through ProxyCommand tunnel",
		"DynamicForward 1080":                                         "dev@box:22, openssh (box has a SOCKS forward)",
		"Host box\nProxyJump b\nHost b\nPKCS11Provider /x.so\nHost *": "dev@box:22, openssh (b has PKCS11Provider), through dev@b:22",
		"Host box\nProxyJump b\nHost b\nProxyJump box\nHost *":        "the ProxyJump of box goes round in a loop",
		"ProxyCommand date +%s":                                       `ssh config: unknown token %s in "date +%s"`,
	} {
		var got string
		if r, err := Resolve(t.Context(), spec(t, config)); err != nil {
			got = err.Error()
		} else {
			got = r.String()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", config, got, want)
		}
	}
}

func TestNativeDoesNotDropASetting(t *testing.T) {
	s := spec(t, "RevokedHostKeys /revoked")
	s.Transport = "native"
	if _, err := Resolve(t.Context(), s); err == nil || !strings.Contains(err.Error(), "RevokedHostKeys") {
		t.Errorf("got %v", err)
	}
}

func TestKey(t *testing.T) {
	key := filepath.Join(t.TempDir(), "key")
	base := spec(t, "ProxyCommand tunnel $ZONE\nIdentityFile "+key)
	first := resolve(t, base).Key()
	with := func(pair string) func(*Spec) {
		return func(s *Spec) { s.Environ = append(slices.Clone(s.Environ), pair) }
	}
	for _, c := range []struct {
		name   string
		change func(*Spec)
		shares bool
	}{
		{"an unrelated variable", with("EDITOR=vi"), true},
		{"the proxy's variable", with("ZONE=b"), false},
		{"a cloud profile", with("AWS_PROFILE=b"), false},
		{"the agent", with("SSH_AUTH_SOCK=/b"), false},
		{"batch", func(s *Spec) { s.Batch = true }, false},
		{"the user", func(s *Spec) { s.User = "b" }, false},
		{"the transport", func(s *Spec) { s.Transport = "openssh" }, false},
		{"the key's file", func(*Spec) { _ = os.WriteFile(key, nil, 0o600) }, false},
	} {
		s := base
		c.change(&s)
		if shares := resolve(t, s).Key() == first; shares != c.shares {
			t.Errorf("after a change of %s, sharing is %v", c.name, shares)
		}
	}
}

func TestAccountTellsMachinesBehindProxiesApart(t *testing.T) {
	for host, distinct := range map[string]bool{
		"10.0.0.5": true, "::1": true, "localhost": true, "db.internal": true, "example.com": false, "203.0.113.5": false,
	} {
		accounts := map[string]bool{}
		ways := []string{"", "ProxyJump prod", "ProxyJump staging", "ProxyCommand tunnel a", "ProxyCommand tunnel b"}
		for _, way := range ways {
			accounts[resolve(t, spec(t, "Host box\nHostName "+host+"\n"+way+"\nHost *")).Account()] = true
		}
		if distinct && len(accounts) != len(ways) || !distinct && len(accounts) != 1 {
			t.Errorf("%s has the accounts %v", host, accounts)
		}
	}
}

func TestEscape(t *testing.T) {
	for value, want := range map[string]byte{"~": '~', "^]": 0x1d, `\`: '\\', "none": 0} {
		if ch, ok := resolve(t, spec(t, "EscapeChar "+value)).Escape(); ch != want || ok != (want != 0) {
			t.Errorf("EscapeChar %s gives %q, %v", value, ch, ok)
		}
	}
}

func TestWhatADestinationNeeds(t *testing.T) {
	const lax, keeps = "StrictHostKeyChecking no\n", "UserKnownHostsFile /nowhere/known_hosts\n"
	for _, c := range []struct {
		config    string
		ephemeral bool
		asked     time.Duration
		limit     time.Duration
		strict    sshconfig.Strictness
	}{
		{lax, false, 0, defaultLimit, sshconfig.StrictYes},
		{lax, true, time.Hour, time.Hour, sshconfig.StrictNo},
		{lax + "ProxyCommand nc %h %p", false, 0, defaultLimit, sshconfig.StrictYes},
		{lax + `ProxyCommand "/opt/any tool" ssh --stdio proj`, false, 0, stdioLimit, sshconfig.StrictNo},
		{lax + keeps + "ProxyCommand tool ssh --stdio proj", false, 0, stdioLimit, sshconfig.StrictYes},
	} {
		s := spec(t, c.config)
		s.Batch, s.EphemeralHostKey, s.DialLimit = true, c.ephemeral, c.asked
		r := resolve(t, s)
		if limit, strict := r.limit(transport.Dialing{}), r.target().Strict; limit != c.limit || strict != c.strict {
			t.Errorf("%+v: the limit is %v, and StrictHostKeyChecking is %s", c, limit, strict)
		}
	}
}
