// Package sshd runs a real SSH server on loopback, for a made-up account.
//
// The account has the current user's id, but a name, home and shell of its own.
// nss_wrapper shows it to the server, so this needs no privilege and changes
// none of the machine's accounts.
package sshd

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"aid/testscripts/internal/procs"
)

// User is the account's name. It also answers to "twin", for tests that reach one home in two ways.
const User = "dev"

// Server is a server with stock settings. Changes to its fields apply at Start.
type Server struct {
	Program Program
	// Dir takes the config and the log.
	Dir string
	// HostKey and AuthorizedKeys are file names.
	HostKey, AuthorizedKeys string
	// Home and Shell are the account's. PasswordHash, as from crypt, may be empty.
	Home, Shell, PasswordHash string
	// Env is added to each session's environment.
	Env []string
	// Config lines beat the defaults.
	Config []string
	// Inetd, if set, is the path of that stand-in. It then runs OpenSSH in a network
	// namespace, so that the account's loopback is not this machine's.
	Inetd string

	port   atomic.Int64
	cmd    *exec.Cmd
	exited chan struct{}
}

// Port is the port that the server listens on. A restart keeps it if it can.
func (s *Server) Port() int { return int(s.port.Load()) }

// Log returns all that the server has logged, over restarts too.
func (s *Server) Log() string {
	log, _ := os.ReadFile(s.path("log"))
	return string(log)
}

// Logins counts the connections that have logged in.
func (s *Server) Logins() int {
	if s.Program == Dropbear {
		return strings.Count(s.Log(), " auth succeeded ")
	}
	return strings.Count(s.Log(), "\nAccepted p") // publickey or password
}

// Start returns once the server listens.
func (s *Server) Start() error {
	// As root, sshd insists on an empty folder, which its service would make.
	if dir := map[Program]string{System: "/run/sshd", Newest: "/var/empty"}[s.Program]; dir != "" && os.Geteuid() == 0 {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	var err error
	for attempt := range 5 {
		// Another program may take the port before sshd binds it.
		if attempt > 0 || s.Port() == 0 {
			if err = s.pickPort(); err != nil {
				return err
			}
		}
		if err = s.start(); err == nil {
			return nil
		}
	}
	return err
}

func (s *Server) pickPort() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port.Store(int64(listener.Addr().(*net.TCPAddr).Port))
	return listener.Close()
}

func (s *Server) start() error {
	if err := s.writeFiles(); err != nil {
		return err
	}
	before := len(s.Log())
	log, err := os.OpenFile(s.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, ready := exec.Command(s.Program.path(), "-D", "-f", s.path("sshd_config"), "-E", log.Name()), "Server listening"
	switch {
	case s.Program == Dropbear:
		if cmd, err = s.dropbear(); err != nil {
			return err
		}
		ready = "Not backgrounding"
	case s.Inetd != "":
		if cmd, err = s.apart(); err != nil {
			return err
		}
		defer cmd.ExtraFiles[0].Close()
	case s.Program == System:
		cmd.Args = append(cmd.Args, "-r") // before 9.8, this saves executing sshd anew for each connection
	}
	cmd.Stderr = log
	cmd.Env = slices.Concat(cmd.Env, []string{
		"LD_PRELOAD=" + nssWrapper(), "NSS_WRAPPER_PASSWD=" + s.path("passwd"), "NSS_WRAPPER_GROUP=" + s.path("group"),
	})
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.cmd, s.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // the log says why
		close(exited)
	}()
	listening := func() bool { return strings.Contains(s.Log()[before:], ready) }
	procs.Eventually(func() bool {
		_, alive := procs.Find(cmd.Process.Pid)
		return !alive || listening()
	})
	if !listening() {
		s.Stop()
		return fmt.Errorf("%s did not start: %s", cmd.Path, s.Log()[before:])
	}
	return nil
}

func (s *Server) writeFiles() error {
	config := []string{
		"ListenAddress " + s.address(),
		fmt.Sprintf("HostKey %q", s.HostKey),
		fmt.Sprintf("AuthorizedKeysFile %q", s.AuthorizedKeys),
		"PidFile none", "StrictModes no", "PermitRootLogin yes", "PrintMotd no", "PrintLastLog no",
		"KbdInteractiveAuthentication no",
	}
	if s.Program == System {
		config = append(config, "KexAlgorithms -sntrup*") // ssh would choose it, and it takes most of a login's time
	}
	if s.PasswordHash == "" {
		config = append(config, "PasswordAuthentication no")
	}
	if len(s.Env) > 0 {
		config = append(config, `SetEnv "`+strings.Join(s.Env, `" "`)+`"`)
	}
	account := fmt.Sprintf(":%s:%d:%d::%s:%s\n", cmp.Or(s.PasswordHash, "*"), os.Getuid(), os.Getgid(), s.Home, s.Shell)
	passwd := User + account + "twin" + account + "sshd:*:65533:65534::/:/bin/false\n"
	return errors.Join(
		os.MkdirAll(s.Dir, 0o755),
		os.WriteFile(s.path("passwd"), []byte(passwd), 0o644),
		// With no tty group, sshd does not try to hand ptys to it, which only root may.
		os.WriteFile(s.path("group"), fmt.Appendf(nil, "%s:*:%d:\n", User, os.Getgid()), 0o644),
		os.WriteFile(s.path("sshd_config"), []byte(strings.Join(slices.Concat(s.Config, config), "\n")+"\n"), 0o644),
	)
}

// Stop ends the server and its connections. Their commands are left to notice.
func (s *Server) Stop() {
	if s.cmd == nil {
		return
	}
	family := descendants(procs.Where(func(p procs.Process) bool { return IsServer(p.Name) }), s.cmd.Process.Pid)
	_ = s.cmd.Process.Kill() // it may have ended already, like those below
	for _, p := range family {
		_ = syscall.Kill(p.Pid, syscall.SIGKILL)
	}
	<-s.exited
	s.cmd = nil
}

// descendants lists those of all that descend from pid.
func descendants(all []procs.Process, pid int) (family []procs.Process) {
	for _, p := range all {
		if p.Parent == pid {
			family = append(append(family, p), descendants(all, p.Pid)...)
		}
	}
	return family
}

func (s *Server) address() string { return fmt.Sprintf("127.0.0.1:%d", s.Port()) }

func (s *Server) path(name string) string { return filepath.Join(s.Dir, name) }
