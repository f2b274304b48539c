package sandbox

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"aid/testscripts/internal/bsdhost"
	"aid/testscripts/internal/sshd"
	"aid/testscripts/internal/sshserver"
)

// Host is the server behind box. Changes to its fields apply at Restart.
type Host struct {
	// Shell is the login shell's name: bash, or sh where there is none.
	Shell string
	// Config holds more lines for sshd. The in-process server has no config.
	Config []string
	// SecondFactors is what the in-process server asks for after the key, if anything.
	SecondFactors *sshserver.Factors

	sandbox          *Sandbox
	hostKey, userKey ssh.Signer
	port             atomic.Int64
	sshd             *sshd.Server
	inProcess        []*sshserver.Server // one for each start
	stop             func()
	wrapper          []string  // what starts each login on the host bsd
	kernel           io.Closer // what answers ps there, also while the server is down
}

// startupFiles put ~/.local/bin on the PATH of login or interactive shells only.
var startupFiles = map[string]string{
	".profile":                 `PATH="$HOME/.local/bin:$PATH"`,
	".zshrc":                   `PATH="$HOME/.local/bin:$PATH"`,
	".login":                   `setenv PATH "$HOME/.local/bin:$PATH"`,
	".config/fish/config.fish": `status is-interactive; and set -gx PATH ~/.local/bin $PATH`,
	// Without this folder, fish starts a background job that reads every manual page.
	".local/share/fish/generated_completions/.keep": "",
	".cache/fish/generated_completions/.keep":       "",
}

func newHost(s *Sandbox) (h *Host, err error) {
	h = &Host{Shell: "bash", sandbox: s, stop: func() {}}
	if _, err := exec.LookPath(h.Shell); err != nil {
		h.Shell = "sh"
	}
	for name, line := range startupFiles {
		file := filepath.Join(s.Remote, name)
		if _, missing := os.Stat(file); missing != nil {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(line+"\n"), 0o600))
		}
	}
	row := s.Hop.Row()
	if row.Sh != "" {
		err = errors.Join(err, installSh(s.Remote, row.Sh))
	}
	if err != nil {
		return nil, err
	}
	if h.hostKey, err = WriteKey(s.Short + "/host_key"); err != nil {
		return nil, err
	}
	if h.userKey, err = WriteKey(s.Home + "/.ssh/id_ed25519"); err != nil {
		return nil, err
	}
	h.sshd = &sshd.Server{
		Program: row.Server, Dir: s.Short + "/sshd",
		HostKey: s.Short + "/host_key", AuthorizedKeys: s.Short + "/authorized_keys", Home: s.Remote,
		Env: []string{"TMPDIR=" + s.Short + "/remote-tmp"},
	}
	if err := os.WriteFile(h.sshd.AuthorizedKeys, ssh.MarshalAuthorizedKey(h.userKey.PublicKey()), 0o600); err != nil {
		return nil, err
	}
	if s.Hop == BSD {
		socket := s.Short + "/kernel"
		if h.kernel, err = bsdhost.Listen(socket); err != nil {
			return nil, err
		}
		h.wrapper = bsdhost.Wrapper(s.bsdBin(), s.StandIn("bsd-host"), socket)
	}
	return h, h.Restart()
}

// installSh puts a program first on the PATH of an account, under the name sh.
func installSh(home, program string) error {
	path, err := exec.LookPath(program)
	if err != nil {
		return err
	}
	err = errors.Join(os.Mkdir(home+"/sh", 0o755), os.Symlink(path, home+"/sh/sh"))
	// bash reads .bashrc before a command, and .profile for a login.
	for _, file := range []string{home + "/.bashrc", home + "/.profile"} {
		text, _ := os.ReadFile(file)
		err = errors.Join(err, os.WriteFile(file, append([]byte("PATH=$HOME/sh:$PATH\n"), text...), 0o600))
	}
	return err
}

// Restart drops every connection, and starts the server anew.
func (h *Host) Restart() error {
	h.Stop()
	shell, err := exec.LookPath(h.Shell)
	if err != nil {
		return err
	}
	if h.sandbox.Hop.Is(InProcess) {
		return h.serveInProcess(shell)
	}
	h.sshd.Shell, h.sshd.Config, h.stop = shell, h.Config, h.sshd.Stop
	err = h.sshd.Start()
	h.port.Store(int64(h.sshd.Port()))
	return err
}

// MoveApart restarts the server in a network namespace, where it has a loopback of its
// own and no other network. Each later Restart makes a new one.
func (h *Host) MoveApart() error {
	if !h.sandbox.Hop.CanMoveApart() {
		return errors.New("this host cannot have a network namespace: check the condition netns first")
	}
	h.sshd.Inetd = h.sandbox.StandIn("inetd")
	return h.Restart()
}

func (h *Host) serveInProcess(shell string) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &sshserver.Server{
		HostKey: h.hostKey, Authorized: h.userKey.PublicKey(), SecondFactors: h.SecondFactors, Shell: shell, Dir: h.sshd.Home,
		Wrapper: h.wrapper,
		Env: slices.Concat([]string{"HOME=" + h.sshd.Home, "USER=" + sshd.User, "LOGNAME=" + sshd.User},
			h.sandbox.HostEnv(runtime.GOOS), h.sshd.Env),
	}
	if imitate := h.sandbox.Hop.Row().Imitate; imitate != nil {
		imitate(server)
	}
	stopped := make(chan struct{})
	go func() {
		server.Serve(listener)
		close(stopped)
	}()
	h.inProcess = append(h.inProcess, server)
	h.port.Store(int64(listener.Addr().(*net.TCPAddr).Port))
	h.stop = func() {
		listener.Close()
		<-stopped
	}
	return nil
}

// Stop ends the server and its connections.
func (h *Host) Stop() {
	h.port.Store(0) // the port may soon be another test's
	h.stop()
}

// TimeOut has the in-process server close its sessions, as sshd does with quiet ones.
func (h *Host) TimeOut() { h.inProcess[len(h.inProcess)-1].TimeOut() }

// Port is the server's own port, which bypasses the link.
func (h *Host) Port() int { return int(h.port.Load()) }

// Addr is the address of Port.
func (h *Host) Addr() string { return "127.0.0.1:" + strconv.Itoa(h.Port()) }

// Log is what a real server has logged.
func (h *Host) Log() string { return h.sshd.Log() }

// Logins counts the connections that have logged in, over restarts too.
func (h *Host) Logins() int {
	n := h.sshd.Logins()
	for _, server := range h.inProcess {
		n += server.Logins()
	}
	return n
}

// WriteKey saves a new key as file and file.pub.
func WriteKey(file string) (ssh.Signer, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, err
	}
	signer, err := ssh.NewSignerFromKey(key)
	if err != nil {
		return nil, err
	}
	return signer, errors.Join(
		os.WriteFile(file, pem.EncodeToMemory(block), 0o600),
		os.WriteFile(file+".pub", ssh.MarshalAuthorizedKey(signer.PublicKey()), 0o644),
	)
}

// writeSSHConfig names every file, since ssh would look in the real home. Any
// alias with the HostName 127.0.0.1 reaches box.
func (s *Sandbox) writeSSHConfig() error {
	own, _ := os.ReadFile(s.SSHConfig)
	config := fmt.Sprintf(`%s
Host box
  HostName 127.0.0.1

Host *
  Port %d
  User %s
  IdentityFile "%[4]s/id_ed25519"
  UserKnownHostsFile "%[4]s/known_hosts"
  GlobalKnownHostsFile /dev/null
`, os.Expand(string(own), s.Getenv), s.Link.Port(), sshd.User, s.Home+"/.ssh")
	known := knownhosts.Line([]string{"127.0.0.1:" + strconv.Itoa(s.Link.Port()), s.Box.Addr()}, s.Box.hostKey.PublicKey())
	return errors.Join(
		os.WriteFile(s.SSHConfig, []byte(config), 0o600),
		os.WriteFile(s.Home+"/.ssh/known_hosts", []byte(known+"\n"), 0o600),
	)
}
