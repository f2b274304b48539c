package sshd

import (
	"net"
	"os"
	"os/exec"
	"slices"
)

// CanRunApart reports whether the kernel lets a server have a network namespace of its own.
func CanRunApart() bool { return inNewNetwork("true").Run() == nil }

// inNewNetwork prepares a program to run in a new network namespace, which has only loopback.
func inNewNetwork(argv ...string) *exec.Cmd {
	flags := []string{"--net"}
	if os.Geteuid() != 0 {
		// The user keeps their id, because an sshd that takes itself for root changes to other ids.
		flags = append(flags, "--map-current-user", "--keep-caps")
	}
	const script = `PATH=/usr/sbin:/usr/bin:/sbin:/bin ip link set lo up && exec "$@"`
	return exec.Command("unshare", slices.Concat(flags, []string{"sh", "-c", script, "sh"}, argv)...)
}

// apart prepares sshd to run in a new network namespace. A socket stays in the namespace
// that made it, so the listener is made here and handed in. The caller closes ExtraFiles.
func (s *Server) apart() (*exec.Cmd, error) {
	listener, err := net.Listen("tcp", s.address())
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	file, err := listener.(*net.TCPListener).File()
	if err != nil {
		return nil, err
	}
	cmd := inNewNetwork(s.Inetd, s.Program.path(), "-i", "-f", s.path("sshd_config"), "-E", s.path("log"))
	cmd.ExtraFiles = []*os.File{file}
	return cmd, nil
}
