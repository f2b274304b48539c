package sshconfig

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// fixture is a Resolver with no ssh, in a folder that is also its HOME.
type fixture struct {
	*testing.T
	Resolver
}

func newFixture(t *testing.T, config string) *fixture {
	dir := t.TempDir()
	f := &fixture{t, Resolver{File: dir + "/config", Dir: dir, CacheDir: t.TempDir(), Environ: []string{"HOME=" + dir, "PATH=/usr/bin:/bin"}}}
	f.write("config", config)
	return f
}

func (f *fixture) write(name, text string) {
	file := filepath.Join(f.Dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		f.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) useSSH() {
	var err error
	if f.SSH, err = exec.LookPath("ssh"); err != nil {
		f.Skip(err)
	}
}

func (f *fixture) box() *Host {
	f.Helper()
	h, err := f.Resolve(f.Context(), Query{Host: "box"})
	if err != nil {
		f.Fatal(err)
	}
	return h
}

// cacheable reports whether the answer gets cached once the files have settled.
func (f *fixture) cacheable() bool {
	for range 5 {
		time.Sleep(25 * time.Millisecond)
		f.box()
		if _, ok := f.cached(Query{Host: "box"}); ok {
			return true
		}
	}
	return false
}

func TestCacheFollowsItsSources(t *testing.T) {
	f := newFixture(t, "Include \"~/my conf/*\" later\nIdentityAgent /${AGENT}\nUser first\n")
	f.useSSH()
	f.Environ = append(f.Environ, "AGENT=a")
	for _, step := range []struct {
		edit func()
		want string
	}{
		{func() { f.write(".ssh/later", "User later\n") }, "later /a"},
		{func() { f.write("my conf/b", "User globb\n") }, "globb /a"},
		{func() { f.write("my conf/b", "User equal\n") }, "equal /a"},
		{func() { f.Environ = append(f.Environ, "AGENT=b") }, "equal /b"},
		{func() { os.Remove(f.Dir + "/my conf/b") }, "later /b"},
		{func() { os.Truncate(f.cacheFile(Query{Host: "box"}), 900) }, "later /b"}, //nolint:errcheck // cacheable has seen the file
		{func() { f.Environ = append(f.Environ, "HOME=/nowhere") }, "first /b"},
	} {
		if !f.cacheable() {
			t.Fatalf("not cached before %q", step.want)
		}
		step.edit()
		if h := f.box(); h.User+" "+h.Agent != step.want {
			t.Errorf("got %s %s, want %s", h.User, h.Agent, step.want)
		}
	}
}

func TestMatchExecIsNotCached(t *testing.T) {
	f := newFixture(t, "mAtch !EXEC false\nUser x\n")
	f.useSSH()
	if f.cacheable() {
		t.Error("it was cached")
	}
}

// When dl ps asks many hosts at once, ssh can be long gone before its answer is read.
func TestAnswerIsWholeOnABusyMachine(t *testing.T) {
	f := newFixture(t, "StrictHostKeyChecking yes\nProxyJump gate\n")
	f.useSSH()
	f.CacheDir = ""
	want := f.box()

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var done atomic.Bool
	defer done.Store(true)
	for range 6 {
		go func() {
			for !done.Load() { //nolint:revive // its job is to use up the CPU
			}
		}()
	}
	var asking sync.WaitGroup
	for range 30 {
		asking.Go(func() {
			if got, err := f.Resolve(t.Context(), Query{Host: "box"}); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
	asking.Wait()
}

func TestMatchExecMayLeaveAChild(t *testing.T) {
	// The child keeps ssh's stderr open for as long as the config is there.
	f := newFixture(t, "Match exec \"while test -e ~/config; do sleep 0.05; done &\"\nUser matched\n")
	f.useSSH()
	if h := f.box(); h.User != "matched" {
		t.Errorf("the user is %s", h.User)
	}
}

func TestHostKeysAreCheckedUnlessTheConfigSaysNo(t *testing.T) {
	for text, want := range map[string]Strictness{
		"":                                 StrictAsk,
		"stricthostkeychecking ask":        StrictAsk,
		"stricthostkeychecking accept-new": StrictAcceptNew,
		"stricthostkeychecking true":       StrictYes,
		"stricthostkeychecking false":      StrictNo,
	} {
		if got := parseSettings(text).strictness(); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestFolderIsNoConfig(t *testing.T) {
	f := newFixture(t, "")
	f.useSSH()
	f.File = f.Dir
	if _, err := f.Resolve(t.Context(), Query{Host: "box"}); err == nil {
		t.Error("it was read")
	}
}

func TestWithoutSSHAgreesWithSSH(t *testing.T) {
	for _, config := range []string{
		"",
		"Host other\nUser no\nHost b* !bax\nUser yes\nPort 2222\nHost *\nUser late\n",
		"Host !box *\nInclude inc\nPort 1\nMatch all\nPort 2\n",
		"hOsT=x\t\"box\"\r\n\tHOSTNAME = %h.Example.COM # note\r\nidentityfile\t\"~/a b/%h\"\r\nIdentityFile c\r\n",
		"Host box\nInclude \"~/my conf/*.conf\" inc\nPort 4\n",
		"ProxyCommand \"a\" %h # \"b\"\nProxyJump c\n",
		"HostName 127.0.0.1\nMatch host box\nUser no\nMatch Host x,127.*\nUser yes\n",
		"Match final all\nPort 5\nUser late\nHost box\nHostName real\nHost real\nHostKeyAlias x\nHost *\nUser early\nIdentityFile a\n",
		"ProxyCommand none\nProxyJump c\n",
		"SendEnv A B*\nSendEnv C\nSetEnv D=\"e f\" G=h\nSetEnv I=j\nForwardAgent /a/%h\nIdentityAgent none\n",
		"UserKnownHostsFile ~/%h \"/b c\"\nStrictHostKeyChecking OFF\nHostKeyAlias Nick\nPasswordAuthentication no\nConnectTimeout 7\n",
	} {
		f := newFixture(t, config)
		f.write(".ssh/inc", "User included\nHost none\nPort 3\n")
		f.write("my conf/a.conf", "HostName quoted\n")
		f.write("my conf/.hidden.conf", "HostName hidden\n")
		ours := f.box()
		f.useSSH()
		theirs := f.box()
		for _, h := range []*Host{ours, theirs} {
			// Without ssh these are left to the defaults of the native transport.
			h.Digest, h.AddressFamily, h.ConnectionAttempts, h.RequiredRSASize = "", "", 0, 0
			h.Ciphers, h.MACs, h.KexAlgorithms, h.HostKeyAlgorithms, h.PubkeyAlgorithms, h.CASignatureAlgorithms = nil, nil, nil, nil, nil, nil
			h.IdentityFiles = slices.DeleteFunc(h.IdentityFiles, func(file string) bool {
				return strings.HasSuffix(file, "_sk") || strings.HasSuffix(file, "_xmss") || strings.HasSuffix(file, "_dsa")
			})
		}
		if !reflect.DeepEqual(ours, theirs) {
			t.Errorf("%q:\n got %+v\nwant %+v", config, ours, theirs)
		}
	}
}

func TestWithoutSSHNeverGuesses(t *testing.T) {
	for _, line := range []string{
		"Match host box user me", "Match exec true", "Host bo?", "Port many", "User a b", `User "open`, "User", "Ciphers +aes128-cbc",
		"SendEnv -LANG", "ConnectTimeout 1m", "PKCS11Provider x", "LocalForward 1 a:2", "Colour blue", "Include ~/config",
	} {
		f := newFixture(t, "# first\n"+line+"\n")
		if _, err := f.Resolve(t.Context(), Query{Host: "box"}); err == nil || !strings.HasPrefix(err.Error(), f.File+" line 2: ") {
			t.Errorf("%q gave %v, want an error with file and line", line, err)
		}
	}
}

func TestAliases(t *testing.T) {
	f := newFixture(t, "\ufeffHost a\t\"b\" *.c d? # e\r\nMatch final all\r\nInclude \"~/my conf/*\"\r\nhost=f g !g a\r\n")
	f.write("my conf/x", "Host inner\n")
	got, err := Aliases(f.File, f.Environ)
	if want := []string{"a", "b", "inner", "f"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
