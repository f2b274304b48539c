package procs

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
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

func procArgs(argc int, text string) []byte {
	return append(binary.NativeEndian.AppendUint32(nil, uint32(argc)), strings.ReplaceAll(text, "|", "\x00")...)
}

func TestParseProcArgs(t *testing.T) {
	for name, tc := range map[string]struct {
		data          []byte
		argv, environ []string
	}{
		"no answer":            {},
		"no padding":           {procArgs(1, "/bin/dl|dl|A=1|"), []string{"dl"}, []string{"A=1"}},
		"a hint twice":         {procArgs(1, "/dl||||dl|HERDR_AGENT=a|HERDR_AGENT=b|||"), []string{"dl"}, []string{"HERDR_AGENT=a", "HERDR_AGENT=b"}},
		"a hint as argument":   {procArgs(3, "/dl||dl||HERDR_AGENT=a|A=1|"), []string{"dl", "", "HERDR_AGENT=a"}, []string{"A=1"}},
		"the kernel's words":   {procArgs(1, "/dl||dl|A=1|pfz=0xfff|stack_guard=0x1|"), []string{"dl"}, []string{"A=1"}},
		"those words, wiped":   {procArgs(1, "/dl||dl|A=1||||||executable_file=0x1,0x2|"), []string{"dl"}, []string{"A=1"}},
		"a hidden environment": {procArgs(2, "/bin/sleep|||sleep|600|"), []string{"sleep", "600"}, nil},
		"cut short":            {data: procArgs(3, "/bin/sleep|||sleep|600")},
		"a negative count":     {data: procArgs(-1, "/dl|dl|")},
	} {
		if argv, environ := parseProcArgs(tc.data); !slices.Equal(argv, tc.argv) || !slices.Equal(environ, tc.environ) {
			t.Errorf("%s: the arguments are %q, and the environment is %q", name, argv, environ)
		}
	}
}

func TestParseProcArgsAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 2))
	words := func(first string, pieces ...string) []string {
		list := []string{first}
		for range random.IntN(6) {
			list = append(list, pieces[random.IntN(len(pieces))])
		}
		return list
	}
	for range 500 {
		argv, environ := words("dl", "", "A=1", "pfz=0x1", "\xff\n"), words("B=", "A=1", "C=\n", "odd")
		padding := func() string { return strings.Repeat("|", 1+random.IntN(8)) }
		data := procArgs(len(argv), "/bin/dl"+padding()+strings.Join(slices.Concat(argv, environ), "|")+padding()+"pfz=0x2|")
		if gotArgv, gotEnviron := parseProcArgs(data); !slices.Equal(gotArgv, argv) || !slices.Equal(gotEnviron, environ) {
			t.Fatalf("%q gives %q and %q", data, gotArgv, gotEnviron)
		}
		parseProcArgs(data[:random.IntN(len(data))]) // must not panic
	}
}
