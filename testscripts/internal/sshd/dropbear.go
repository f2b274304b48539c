package sshd

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// dropbear prepares dropbear's files, and returns the command that runs it.
func (s *Server) dropbear() (*exec.Cmd, error) {
	hostKey := s.path("dropbear_key")
	if out, err := exec.Command("dropbearconvert", "openssh", "dropbear", s.HostKey, hostKey).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("dropbearconvert: %w: %s", err, out)
	}
	// dropbear reads keys only from the account's home, and only if no one else can write there.
	dir := filepath.Join(s.Home, ".ssh")
	keys, err := os.ReadFile(s.AuthorizedKeys)
	err = errors.Join(err, os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700), os.Chmod(s.Home, 0o755),
		os.WriteFile(filepath.Join(dir, "authorized_keys"), keys, 0o600))

	// With -e, sessions inherit the server's environment, which is the only way to set theirs.
	cmd := exec.Command(Dropbear.path(), "-F", "-E", "-e", "-m", "-s", "-r", hostKey, "-P", s.path("pid"), "-p", s.address())
	cmd.Env = s.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // commands without a pty share its process group
	return cmd, err
}
