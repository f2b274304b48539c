package sshd

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"aid/testscripts/needs"
)

// Program is one of the servers that this package can run.
type Program string

// The programs.
const (
	System   Program = "sshd"     // this machine's OpenSSH
	Newest   Program = "newest"   // the OpenSSH, 9.8 or later, in the folder that DL_TEST_NEW_OPENSSH names
	Dropbear Program = "dropbear" // takes no Config
)

const newestVariable = "DL_TEST_NEW_OPENSSH"

func (p Program) path() string {
	if p == Newest {
		return filepath.Join(os.Getenv(newestVariable), "sshd")
	}
	return "/usr/sbin/" + string(p)
}

// Client is the ssh that goes with the server: a path, or a name to find on PATH.
func (p Program) Client() string {
	if p == Newest {
		return filepath.Join(os.Getenv(newestVariable), "ssh")
	}
	return "ssh"
}

// ErrNoNewest means that nobody has said where the newest OpenSSH is.
var ErrNoNewest = errors.New(newestVariable + " does not name a folder with the newest ssh and sshd")

// Available says what is missing to run the program, if anything.
func (p Program) Available() error {
	if err := needs.CheckLinux("nss_wrapper shows a real SSH server its made-up account"); err != nil {
		return err
	}
	if p == Newest && os.Getenv(newestVariable) == "" {
		return ErrNoNewest
	}
	if nssWrapper() == "" {
		return errors.New("nss_wrapper is not installed")
	}
	_, err := exec.LookPath(p.path())
	return err
}

// IsServer reports whether a process with this name is part of a server.
func IsServer(name string) bool { return strings.HasPrefix(name, "sshd") || name == "dropbear" }

func nssWrapper() string {
	for _, dir := range []string{"/usr/lib/*", "/usr/lib64", "/usr/lib"} {
		if found, _ := filepath.Glob(dir + "/libnss_wrapper.so"); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}
