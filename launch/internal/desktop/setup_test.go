package desktop

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aid/launch/internal/plan"
)

// account is a scratch user in a workspace.
type account struct {
	t          *testing.T
	home, user string
}

func newAccount(t *testing.T) account {
	a := account{t, t.TempDir(), "test-" + rand.Text()}
	t.Cleanup(func() { _ = os.RemoveAll(a.inTmp()) })
	return a
}

func (a account) inTmp() string { return "/tmp/dl-opener-" + a.user }

// run runs a script in the home directory, and returns its output.
func (a account) run(script string) string {
	a.t.Helper()
	cmd := exec.CommandContext(a.t.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Env = a.home, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + a.home, "USER=" + a.user}
	out, err := cmd.CombinedOutput()
	if err != nil {
		a.t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func whole(s plan.Script) string { return strings.Join(s.SetupLibrary, "\n") + "\n" + s.Setup }

// launch runs a plain launch's setup after some commands, and returns its BROWSER.
func (a account) launch(before string) string {
	a.t.Helper()
	d := &Desktop{folder: launchFolder(nil)}
	return a.run(before + "\n" + whole(d.Setup(Features{Browser: true})) + `printf %s "$BROWSER"`)
}

func TestOpenerIsInstalledOnce(t *testing.T) {
	for name, before := range map[string]string{"in the home": "", "in /tmp": ": >.local"} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t)
			first := a.launch(before)
			if inTmp := filepath.Dir(first) == a.inTmp(); inTmp != (before != "") || !inTmp && !strings.HasPrefix(first, a.home) {
				t.Fatalf("BROWSER is %q", first)
			}
			if again := a.launch("chmod() { echo ran chmod; }"); again != first {
				t.Errorf("the second launch printed %q, and not %q", again, first)
			}
		})
	}
}

func TestDamagedOpenerIsReplaced(t *testing.T) {
	a := newAccount(t)
	opener := a.launch("")
	for _, damage := range []string{"rm", "chmod 600", ": >"} {
		if again := a.launch(damage + " " + opener); again != opener {
			t.Fatalf("after %s, BROWSER is %q", damage, again)
		}
		a.run("test -s " + opener + " && test -x " + opener)
	}
}

// Programs split BROWSER at spaces and colons.
func TestOpenerAvoidsAHomeThatWouldBeSplit(t *testing.T) {
	for _, home := range []string{"Jo Doe", "a:b"} {
		a := newAccount(t)
		if opener := a.launch(`HOME="$HOME/` + home + `"`); filepath.Dir(opener) != a.inTmp() {
			t.Errorf("BROWSER is %q", opener)
		}
	}
}

// Anyone can make a name in /tmp.
func TestOpenerIsInTheHomeIfItCanBe(t *testing.T) {
	a := newAccount(t)
	a.launch(": >.local")
	if opener := a.launch("rm .local"); !strings.HasPrefix(opener, a.home) {
		t.Errorf("BROWSER is %q", opener)
	}
}

func TestOpenerIsNotTakenThroughALink(t *testing.T) {
	a := newAccount(t)
	a.launch(": >.local")
	if opener := a.launch("mv " + a.inTmp() + " moved && ln -s $PWD/moved " + a.inTmp()); opener != "" {
		t.Errorf("BROWSER is %q", opener)
	}
}

// A session's command may start only with its first attach, whose relay makes the folder too.
func TestSessionSetupUsesAFolderThatIsThereAlready(t *testing.T) {
	for check, features := range map[string]Features{
		`[ -x "$BROWSER" ]`:          {Browser: true},
		`[ -e desktop.v1/ports.v1 ]`: {Ports: true},
	} {
		newAccount(t).run("mkdir desktop.v1\n" + whole(SessionSetup(features, `"$PWD"`, false)) + check)
	}
}
