package procs

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// TestMain makes this program the child, since macOS may hide the environment of its own.
func TestMain(m *testing.M) {
	if os.Getenv("PROCS_CHILD") == "" {
		m.Run()
		return
	}
	_, _ = os.Stdout.WriteString("ready")
	_, _ = os.Stdin.Read(make([]byte, 1)) // until the test ends
}

func TestWhatIsKnownOfAChild(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	program, err := os.Executable()
	check(err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(err)
	cmd := &exec.Cmd{
		Path: program, Args: []string{"child", "", "two words", "A=b"}, Env: []string{"PROCS_CHILD=1", "LINES=a\nb"},
		Dir: dir, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	stdin, err := cmd.StdinPipe()
	check(err)
	defer stdin.Close()
	stdout, err := cmd.StdoutPipe()
	check(err)
	check(cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	_, err = stdout.Read(make([]byte, 5))
	check(err)

	pid := cmd.Process.Pid
	self, _ := Find(os.Getpid())
	children := Where(func(p Process) bool { return p.Parent == self.Pid })
	if len(children) != 1 {
		t.Fatalf("the children are %q", children)
	}
	p := children[0]
	if p.Pid != pid || p.Group != pid || p.Session != pid || p.Name != filepath.Base(program) || p.Stopped || p.Started < self.Started || self.Started == 0 {
		t.Errorf("the child is %#v, and its parent %#v", p, self)
	}
	if !slices.Equal(p.Argv(), cmd.Args) || !slices.Equal(p.Environ(), cmd.Env) || p.Dir() != dir {
		t.Errorf("the child has the arguments %q, the environment %q and the directory %q", p.Argv(), p.Environ(), p.Dir())
	}
	check(cmd.Process.Signal(syscall.SIGSTOP))
	if !Eventually(func() bool { p, _ := Find(pid); return p.Stopped }) {
		t.Error("it does not count as stopped")
	}
	check(cmd.Process.Kill())
	if !Eventually(func() bool { _, alive := Find(pid); return !alive }) {
		t.Error("its zombie counts as alive")
	}
}
