package sandbox

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"slices"

	"aid/testscripts/internal/bsdhost"
	"aid/testscripts/internal/sshd"
	"aid/testscripts/internal/sshserver"
)

// Hop names a row of the [Matrix]: a kind of host, and the transport that reaches it.
type Hop string

// The hops that tests ask for by name.
const (
	InProcess Hop = "inprocess"
	Native    Hop = "native"
	OpenSSH   Hop = "openssh"
	NewSSHD   Hop = "newsshd"
	Dropbear  Hop = "dropbear"
	// BSD is as like a Mac as package bsdhost can make it.
	BSD Hop = "bsd"
)

// Row describes a hop. With only a name, it is the in-process server and the
// native transport, with no ssh on PATH.
type Row struct {
	Hop Hop
	// Server is a real server to run instead of the in-process one.
	Server sshd.Program
	// Imitate makes the in-process server behave as another server does.
	Imitate func(*sshserver.Server)
	// Sh is the program that the host has as sh, if not this machine's own.
	Sh string
	// ViaSSH selects the openssh transport.
	ViaSSH bool
	// Skip names the scripts that cannot apply to this host, without ".txtar".
	Skip []string
}

// Matrix is the hosts that the hop's and the worktree's scripts run over.
var Matrix = []Row{
	{Hop: InProcess},
	{Hop: Native, Server: sshd.System},
	{Hop: OpenSSH, Server: sshd.System, ViaSSH: true},
	{Hop: NewSSHD, Server: sshd.Newest},
	{Hop: "newssh", Server: sshd.Newest, ViaSSH: true, Skip: []string{
		"through_su", // it runs dl as nobody, who may not be able to reach this ssh
	}},
	{Hop: Dropbear, Server: sshd.Dropbear, Skip: []string{
		"keeper_reuse",                                         // it counts logins, and here each connection carries one session
		"no_pty", "through_su", "keeper_abandoned_one_session", // they need sshd's config
		"agent_forwarding", // it forwards unix sockets, which dropbear 2022.83 cannot
	}},
	{Hop: "bash", Sh: testBash()},
	{Hop: BSD, Skip: []string{
		"answer",                    // it needs the holder's list of processes, which the build for Linux reads from /proc
		"startup_direnv", "new_git", // Linux's direnv and conda's git find their own files through /proc
		"agent_of_local", // it takes this machine for the host too, and the two have different ids
	}},
	{Hop: "busybox", Sh: "busybox"},
	{Hop: "nomodes", Imitate: quirks(sshserver.Quirks{NoPtyModes: true})},
	{Hop: "su", Imitate: quirks(sshserver.Quirks{NoControllingTerminal: true})},
	{Hop: "onegroup", Imitate: quirks(sshserver.Quirks{SharedGroup: true})},
}

// testBash is the sh of the hosts bash and bsd. The variable can name a build of 3.2, which macOS has.
func testBash() string { return cmp.Or(os.Getenv("DL_TEST_BASH"), "bash") }

func quirks(q sshserver.Quirks) func(*sshserver.Server) {
	return func(server *sshserver.Server) { server.Quirks = q }
}

// Basic is the hops that every test of a transport runs over.
var Basic = []Hop{InProcess, Native, OpenSSH}

// Row returns the hop's row, which is empty if the Matrix has none.
func (h Hop) Row() Row {
	if i := slices.IndexFunc(Matrix, func(r Row) bool { return r.Hop == h }); i >= 0 {
		return Matrix[i]
	}
	return Row{}
}

// Is reports whether a script's condition holds. The name of a Basic hop also
// covers the hops that have its kind of server and its transport.
func (h Hop) Is(condition Hop) bool {
	switch row := h.Row(); condition {
	case InProcess:
		return row.Server == ""
	case Native:
		return row.Server != "" && !row.ViaSSH
	case OpenSSH:
		return row.ViaSSH
	default:
		return condition == h
	}
}

// CanMoveApart reports whether [Host.MoveApart] works for the hop on this machine.
func (h Hop) CanMoveApart() bool {
	server := h.Row().Server
	return (server == sshd.System || server == sshd.Newest) && sshd.CanRunApart()
}

// Available says what this machine lacks for the hop, if anything.
func (h Hop) Available() (err error) {
	if h == BSD {
		return bsdhost.Available()
	}
	row := h.Row()
	if row.Sh != "" {
		_, err = exec.LookPath(row.Sh)
	}
	if row.Server != "" {
		_, noClient := exec.LookPath(row.Server.Client())
		err = errors.Join(err, noClient, row.Server.Available())
	}
	return err
}
