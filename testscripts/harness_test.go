package testscripts

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/sshhop"
	"aid/testscripts/internal/bsdhost"
	"aid/testscripts/internal/herdr"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/sshd"
	"aid/testscripts/internal/terminal"
	"aid/testscripts/needs"
)

// timeLimit ends a test that hangs, with the stacks of its Go processes.
const timeLimit = 3 * time.Minute

var programs sandbox.Programs

func TestMain(m *testing.M) {
	sshhop.Helper() // a Hop in this process starts its keeper from this binary
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if signal.Ignored(sig) { // as under nohup; a handler keeps children from inheriting that
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	for fd := 3; fd < 1024; fd++ {
		syscall.CloseOnExec(fd) // nor do they inherit the files that go test was given
	}
	if runtime.GOOS == "darwin" {
		// Its own is behind a link, and takes half of the 104 bytes that a socket's path may have.
		_ = os.Setenv("TMPDIR", "/private/tmp") // the name is valid
	}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	var err error
	if programs, err = sandbox.Build(race); err == nil {
		m.Run()
		err = programs.Remove()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type skipper interface {
	Skip(...any)
	Fatal(...any)
}

// require skips a test that lacks something, or fails it if CI should have installed that.
func require(t skipper, lack error) {
	switch {
	case lack == nil:
	case failsCI(lack):
		t.Fatal(lack)
	default:
		t.Skip(lack)
	}
}

// failsCI excuses what no package of Debian's or Homebrew's supplies.
func failsCI(lack error) bool {
	excused := []error{needs.ErrLinux, bsdhost.ErrNoNamespace, sshd.ErrNoNewest}
	return os.Getenv("CI") == "true" && !slices.ContainsFunc(excused, func(err error) bool { return errors.Is(lack, err) })
}

// linuxTools are those that the tests do not expect on a Mac. The workflow installs all others there.
var linuxTools = []string{"/etc/machine-id", "Xvfb", "busybox", "setsid", "sway", "unshare", "wl-copy", "wl-paste", "xclip"}

// need requires programs. An absolute path names a file.
func need(t skipper, tools ...string) {
	for _, tool := range tools {
		if slices.Contains(linuxTools, tool) {
			needs.Linux(t, tool)
		}
		_, err := exec.LookPath(tool)
		if filepath.IsAbs(tool) {
			_, err = os.Stat(tool)
		}
		require(t, err)
	}
}

// newSandbox is for tests in Go. Scripts are given theirs.
func newSandbox(t *testing.T, hop sandbox.Hop) *sandbox.Sandbox {
	t.Helper()
	require(t, hop.Available())
	work, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	s, done, err := openSandbox(hop, work)
	check(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			s.Signal(syscall.SIGKILL) // the test did not get to end what it began
		}
		check(t, done())
	})
	return s
}

func openSandbox(hop sandbox.Hop, work string) (s *sandbox.Sandbox, done func() error, err error) {
	if s, err = sandbox.New(programs, hop, work); err != nil {
		return nil, nil, err
	}
	// Neither a delay nor a busy machine then has aid draw a guess, unless a test changes this.
	s.Env = append(s.Env, "DL_ROUND_TRIP=0")
	watchdog := time.AfterFunc(timeLimit, func() {
		s.Signal(syscall.SIGQUIT)
		time.Sleep(time.Second)
		s.Signal(syscall.SIGKILL)
	})
	return s, func() error {
		err := s.Close()
		if !watchdog.Stop() {
			err = errors.Join(err, fmt.Errorf("the test was ended after %v", timeLimit))
		}
		return err
	}, nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// script is the state behind one script's commands.
type script struct {
	*sandbox.Sandbox
	t         testscript.T
	terminals map[string]*terminal.Terminal
	// pane is nil until the script starts herdr.
	pane *herdr.Pane
	// heard counts the bytes of the listener's input that the script has checked.
	heard int
}

func (s *script) failed() bool { return s.t.(interface{ Failed() bool }).Failed() }

type scriptKey struct{}

func scriptOf(ts *testscript.TestScript) *script { return ts.Value(scriptKey{}).(*script) }

// runScripts runs testdata/folder, each script in a sandbox of its own.
func runScripts(t *testing.T, hop sandbox.Hop, folder string) {
	testscript.Run(t, applying(t, scriptParams(t, hop, folder), hop))
}

// scriptParams is for tests that add commands or set-up of their own.
func scriptParams(t *testing.T, hop sandbox.Hop, folder string) testscript.Params {
	require(t, hop.Available())
	return testscript.Params{
		Dir:  filepath.Join("testdata", folder),
		Cmds: maps.Clone(commands),
		Condition: func(name string) (bool, error) {
			switch {
			case sandbox.Hop(name).Row().Hop != "":
				return hop.Is(sandbox.Hop(name)), nil
			case name == "root":
				return os.Geteuid() == 0, nil
			case name == "netns":
				return hop.CanMoveApart(), nil
			}
			return false, errors.New("unknown condition")
		},
		Setup: func(env *testscript.Env) error {
			box, done, err := openSandbox(hop, env.WorkDir)
			if err != nil {
				return err
			}
			s := &script{Sandbox: box, t: env.T(), terminals: map[string]*terminal.Terminal{}}
			env.Vars = append(env.Vars, box.Env...)
			env.Values[scriptKey{}] = s
			env.Defer(func() {
				for _, term := range s.terminals {
					term.Close()
				}
				if s.failed() {
					s.Signal(syscall.SIGKILL) // the script did not get to end what it began
				}
				if err := done(); err != nil {
					s.t.Fatal(err)
				}
			})
			return nil
		},
	}
}
