package route

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/knock"
	"aid/sshhop/internal/transport"
)

// standInSSH notes each login in the file "log". It fails with the text of the file NAME.says, if there is one.
const standInSSH = `#!/bin/sh
case " $* " in *" -N "*)
	echo "${0##*/}" >>"${0%/*}/log"
	if [ -e "$0.says" ]; then cat "$0.says" >&2; exit 255; fi ;;
esac
exec "$REAL_SSH" "$@"
`

func TestBarredRouteGoesThroughApplesSSH(t *testing.T) {
	const noRoute, denied = "ssh: connect to host 127.0.0.1 port 22: No route to host", "dev@127.0.0.1: Permission denied (publickey)."
	way, _ := serve(t, &ssh.ServerConfig{NoClientAuth: true})
	s, dir := spec(t, way), t.TempDir()
	// A shell writes the programs, since a file that this process has open for writing may be too busy to run.
	install := exec.Command("/bin/sh", "-c", "cat >ssh && chmod +x ssh && cp ssh apple")
	install.Dir, install.Stdin = dir, strings.NewReader(standInSSH)
	realSSH, err := exec.LookPath("ssh")
	if err := errors.Join(err, install.Run()); err != nil {
		t.Fatal(err)
	}
	s.Transport, s.RunDir, s.Environ = "openssh", t.TempDir(), []string{"REAL_SSH=" + realSSH, "PATH=" + dir + ":" + os.Getenv("PATH")}
	r := resolve(t, s)

	for _, step := range []struct {
		name, apple, onPathSays, appleSays string
		aged                               bool
		tried                              string
		connects, remembered               bool
	}{
		{name: "not a Mac", onPathSays: noRoute, tried: "ssh"},
		{name: "not barred", apple: "apple", tried: "ssh", connects: true},
		{name: "another failure", apple: "apple", onPathSays: denied, tried: "ssh"},
		{name: "Apple's is on PATH", apple: "ssh", onPathSays: noRoute, tried: "ssh"},
		{name: "the host is down", apple: "apple", onPathSays: noRoute, appleSays: noRoute, tried: "ssh apple"},
		{name: "barred", apple: "apple", onPathSays: noRoute, tried: "ssh apple", connects: true, remembered: true},
		{name: "again", apple: "apple", onPathSays: noRoute, tried: "apple", connects: true, remembered: true},
		{name: "away for a while", apple: "apple", appleSays: noRoute, tried: "apple", remembered: true},
		{name: "a day later", apple: "apple", aged: true, tried: "ssh", connects: true},
		{name: "barred anew", apple: "apple", onPathSays: noRoute, tried: "ssh apple", connects: true, remembered: true},
		{name: "Apple's cannot log in", apple: "apple", appleSays: denied, tried: "apple"},
	} {
		if r.AppleSSH = ""; step.apple != "" {
			r.AppleSSH = filepath.Join(dir, step.apple)
		}
		for file, text := range map[string]string{"ssh.says": step.onPathSays, "apple.says": step.appleSays, "log": ""} {
			if _ = os.Remove(filepath.Join(dir, file)); text != "" {
				_ = os.WriteFile(filepath.Join(dir, file), []byte(text+"\n"), 0o600)
			}
		}
		if step.aged {
			_ = os.Chtimes(r.barredFile(), time.Time{}, time.Now().Add(-switchLife-time.Minute))
		}
		conn, err := r.Dial(t.Context(), transport.Dialing{Environ: s.Environ, Step: func(string) {}})
		if err == nil {
			_ = conn.Close()
		}
		log, _ := os.ReadFile(filepath.Join(dir, "log"))
		if tried := strings.Join(strings.Fields(string(log)), " "); tried != step.tried || (err == nil) != step.connects {
			t.Errorf("%s: tried %q and got %v, want %q", step.name, tried, err, step.tried)
		}
		if strings.Contains(r.String(), whyAppleSSH) != step.remembered || (r.KnockTarget() == knock.Target{}) != step.remembered {
			t.Errorf("%s: the route is %q, with knocks at %v", step.name, r, r.KnockTarget())
		}
	}
}

func TestNativeNeverGoesThroughApplesSSH(t *testing.T) {
	for asked, want := range map[string]string{"": "/usr/bin/ssh", "openssh": "/usr/bin/ssh", "native": ""} {
		r := resolve(t, spec(t, ""))
		r.AppleSSH = appleSSH("darwin")
		if err := r.choose(asked); err != nil || r.AppleSSH != want {
			t.Errorf("--transport %q: got %q and %v", asked, r.AppleSSH, err)
		}
	}
}
