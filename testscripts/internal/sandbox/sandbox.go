// Package sandbox gives a test a scratch user, a host named box, and a link
// between them that it can break. Nothing in it reads the real home.
//
// Start with [Build], once, then call [New] for each test.
package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"aid/testscripts/internal/link"
	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sshd"
)

// nobody is the ordinary user that root hands a sandbox to.
const nobody = 65534

// Sandbox is one test's world.
type Sandbox struct {
	Programs
	Hop Hop
	// Work holds Home and Remote, which are the homes here and on box.
	Work, Home, Remote string
	// Short is a folder whose path leaves room for sockets.
	Short string
	// SSHConfig is the file that DL_SSH_CONFIG names.
	SSHConfig string
	// Env is the user's environment. Later entries beat earlier ones.
	Env  []string
	Box  *Host
	Link *link.Link

	ordinary bool
}

// New makes a sandbox in the folder work. Files that are already under its home
// and remote folders stay; an ssh config there gains the settings for box.
func New(programs Programs, hop Hop, work string) (*Sandbox, error) {
	short, err := newFolder("/tmp", "dl")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{
		Programs: programs, Hop: hop, Short: short,
		Work: work, Home: filepath.Join(work, "home"), Remote: filepath.Join(work, "remote"),
		SSHConfig: filepath.Join(work, "home", ".ssh", "config"),
	}
	if err := s.setUp(); err != nil {
		os.RemoveAll(short)
		return nil, err
	}
	return s, nil
}

// newFolder makes a temporary folder, and returns its path as a process in it would report it.
// On macOS, /tmp and /var are links.
func newFolder(parent, prefix string) (string, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// With builds the programs and runs f in one sandbox, for use outside tests.
func With(hop Hop, f func(*Sandbox) error) error {
	if err := hop.Available(); err != nil {
		return err
	}
	programs, err := Build(false)
	if err != nil {
		return err
	}
	s, err := New(programs, hop, filepath.Join(programs.Dir, "work"))
	if err == nil {
		err = errors.Join(f(s), s.Close())
	}
	return errors.Join(err, programs.Remove())
}

func (s *Sandbox) setUp() (err error) {
	for _, dir := range []string{
		s.Home + "/.ssh", s.Remote + "/.local/bin", s.Work + "/bin",
		s.Short + "/run", s.Short + "/tmp", s.Short + "/remote-tmp", s.Short + "/races",
	} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if s.Box, err = newHost(s); err != nil {
		return err
	}
	if s.Link, err = link.Start(s.Box.Addr); err != nil {
		s.Box.Stop()
		return err
	}
	path := []string{s.Work + "/bin", s.Bin(""), s.StandIn(""), s.Dir + "/system"}
	row := s.Hop.Row()
	switch row.Server {
	case "":
	case sshd.Newest:
		path = append(path, filepath.Dir(row.Server.Client()))
	default:
		path = append(path, s.Dir+"/ssh")
	}
	s.Env = []string{
		"HOME=" + s.Home, "PATH=" + strings.Join(path, ":"), "SHELL=/bin/sh", "TERM=xterm-256color",
		"TMPDIR=" + s.Short + "/tmp", "XDG_RUNTIME_DIR=" + s.Short + "/run",
		"XDG_CONFIG_HOME=" + s.Home + "/.config", "XDG_STATE_HOME=" + s.Home + "/.local/state",
		"XDG_DATA_HOME=" + s.Home + "/.local/share", "DL_SSH_CONFIG=" + s.SSHConfig, raceOptions(s.Short),
		"REMOTE=" + s.Remote, "SHORT=" + s.Short, "PORT=" + strconv.Itoa(s.Link.Port()),
		"PROGRAMS=" + s.Dir,
		// This pattern matches any line but one of progress, which ends in a time such as (2s).
		`NOT_PROGRESS=([^)\n]|[^s]\)|\Ds\))$`,
	}
	s.Env = append(s.Env, s.systemEnv(runtime.GOOS)...)
	if row.ViaSSH {
		s.Env = append(s.Env, "DL_TRANSPORT=openssh")
	}
	return s.writeSSHConfig()
}

// Getenv returns a variable of Env.
func (s *Sandbox) Getenv(name string) string {
	for _, entry := range slices.Backward(s.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Command prepares a program on the user's PATH, to run in Work.
func (s *Sandbox) Command(name string, args ...string) *exec.Cmd {
	cmd := &exec.Cmd{Path: name, Args: append([]string{name}, args...), Dir: s.Work, Env: slices.Clone(s.Env)}
	for _, dir := range filepath.SplitList(s.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !strings.Contains(name, "/") {
			cmd.Path = path
			break
		}
	}
	if s.ordinary {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// Ordinary makes later Commands run as an ordinary user, if this is root.
// Call it before the first launch. Box keeps its user.
func (s *Sandbox) Ordinary() error {
	if os.Geteuid() != 0 {
		return nil
	}
	s.ordinary = true
	err := os.Chmod(filepath.Dir(s.Work), 0o755)
	for _, root := range []string{s.Work, s.Short} {
		err = errors.Join(err, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if path == s.Remote || path == s.Short+"/remote-tmp" {
				return fs.SkipDir
			}
			return errors.Join(err, os.Lchown(path, nobody, nobody))
		}))
	}
	return err
}

// InstallAgent puts the stand-in agent on box's interactive PATH, under this name.
func (s *Sandbox) InstallAgent(name string) error {
	return os.Symlink(s.StandIn("agent"), filepath.Join(s.Remote, ".local", "bin", name))
}

// Probe returns the agent that herdr would see in the pane whose shell has this
// id, or "none". The pane must have been started after Ordinary.
func (s *Sandbox) Probe(pid int) (string, error) {
	out, err := s.Command(s.StandIn("herdr-probe"), strconv.Itoa(pid)).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

// Processes lists what runs in the sandbox, here and on box, but for the server.
func (s *Sandbox) Processes() []procs.Process {
	self, _ := procs.Find(os.Getpid()) // what is older belongs to no sandbox, and need not be read
	return procs.Where(func(p procs.Process) bool {
		return p.Started >= self.Started && !sshd.IsServer(p.Name) && s.owns(p)
	})
}

// owns reports whether the argv or environment of p names one of the sandbox's folders.
// If p shows no environment, as macOS's own programs may not, its directory counts instead.
func (s *Sandbox) owns(p procs.Process) bool {
	words := p.Environ()
	if len(words) == 0 {
		words = []string{p.Dir() + "/"}
	}
	return slices.ContainsFunc(append(words, p.Argv()...), func(word string) bool {
		return strings.Contains(word, s.Short+"/") || strings.Contains(word, s.Work+"/")
	})
}

// Keepers lists the Processes that are dl's keepers.
func (s *Sandbox) Keepers() []procs.Process {
	return slices.DeleteFunc(s.Processes(), func(p procs.Process) bool {
		return !slices.Contains(p.Argv(), "--internal-keeper")
	})
}

// Signal sends sig to each of Processes.
func (s *Sandbox) Signal(sig syscall.Signal) {
	for _, p := range s.Processes() {
		_ = syscall.Kill(p.Pid, sig) // it may have ended since
	}
}

// Close disconnects and ends the sandbox. It fails if a process was left behind,
// or has reported a data race. Work is the caller's to remove.
func (s *Sandbox) Close() error {
	var err error
	if out, failure := s.Command(s.Bin("dl"), "disconnect").CombinedOutput(); failure != nil && len(s.Keepers()) > 0 {
		err = fmt.Errorf("dl disconnect: %w: %s", failure, out)
	}
	s.Link.Close()
	s.Box.Stop()
	var left []procs.Process
	if !procs.Eventually(func() bool { left = s.Processes(); return len(left) == 0 }) {
		err = errors.Join(err, fmt.Errorf("processes were left behind: %q", left))
		s.Signal(syscall.SIGKILL)
	}
	if s.Box.kernel != nil {
		s.Box.kernel.Close()
	}
	return errors.Join(err, raceReports(s.Short), os.RemoveAll(s.Short))
}
