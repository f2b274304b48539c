// Package sshhop runs an argv on an SSH destination as if it were local.
//
// Start with [New], which resolves a [Destination], then call [Hop.Run] once for
// each [Command], and [Hop.Forward] for each [Forward].
// The package knows nothing of agents or workspaces.
package sshhop

import (
	"context"
	"sync"
	"time"

	"aid/sshhop/internal/transport"
)

// Destination says where commands run.
type Destination struct {
	// Host is an alias or a host name. With Stdio it only names the destination.
	Host string
	User string
	Port int
	// ConfigFile is read in place of the user's and the system's ssh config.
	ConfigFile string
	// Stdio is a program that serves SSH on its stdin and stdout, with no host
	// key to check and no login. No ssh config applies to it.
	Stdio []string
	// ForwardAgent forwards the caller's ssh-agent to a Stdio destination.
	ForwardAgent bool
	// Rights names what a connection lends to the destination. Connections with other
	// rights are not shared with it. See [Hop.DisconnectOtherRights].
	Rights string
	Advice Advice
	// StdioForward is for a Stdio program that forwards ports by itself. It returns the
	// "host:port" to which that program is forwarding a port of this machine, or "". It
	// is asked only about a port that is taken, and may be nil.
	StdioForward func(ctx context.Context, port int) string
	// Local runs commands on this machine, in Options.Environ.
	Local bool

	// DialLimit bounds one attempt to connect, for a destination that may have to
	// start first. Zero means the ssh config's ConnectTimeout or 10 seconds, and 5
	// minutes with Stdio. A ConnectTimeout of 0 lifts the bound, except with Batch.
	DialLimit time.Duration
	// EphemeralHostKey says that the host has a new key for each connection. Batch
	// then leaves the check to the ssh config, rather than refusing an unknown key.
	EphemeralHostKey bool
}

// name is what messages call the destination.
func (d Destination) name() string {
	if d.Local {
		return "this machine"
	}
	return d.Host
}

// Options says how a destination is reached.
type Options struct {
	// Environ is the caller's environment. It feeds ssh's own settings, such as
	// SSH_AUTH_SOCK and SendEnv; none of it reaches a remote command unasked.
	Environ []string
	// Private names the variables that no proxy or other helper may inherit.
	Private []string
	// RunDir is a private folder, with a short path, for sockets and caches.
	RunDir string
	// StateDir is a folder for what is learnt about hosts and should outlast a reboot. It may be empty.
	StateDir string
	// Transport is "auto", "native" or "openssh". Empty means auto.
	Transport string
	// Batch never prompts, refuses unknown hosts, and sends no agent or SendEnv.
	Batch bool
	// NoPrompt fails where a question would be asked, and changes nothing else.
	NoPrompt bool
	// Terminal, if set, is read-locked during each question. While the caller has it locked, NoPrompt applies.
	Terminal *sync.RWMutex
	// Share keeps the connection in a background process for later hops.
	Share bool
	// JoinOnly limits Share to a background process that is there already. Without
	// one, the hop has a connection of its own and leaves nothing behind.
	JoinOnly bool
	// Standing is set for the hops of a program that only looks on. It may be nil.
	Standing *Standing
	// ForShell says that the command with a pty will be the user's shell. That reads the
	// start-up files itself, so the hop need not run them as well.
	ForShell bool
	// ForResumable says that the first command will be Resumable, so that Connect's session can serve it.
	ForResumable bool
	// Idle is how long a shared connection outlives its last command.
	Idle time.Duration
	// LocalForwards and RemoteForwards are spelt as for ssh's -L and -R. They
	// are ready before the first command starts, and end with the Hop. No command
	// starts without them; see [Hop.Forward] for one that comes and goes.
	LocalForwards, RemoteForwards []string
	// Step reports each step for -v, never with a variable's value. It may be nil.
	Step func(string)
	// Warn reports what the user should know even though the hop works. It may be nil.
	Warn func(string)
	// Asking is called before each question, and before a proxy is given the terminal, to
	// clear a progress line. It may be nil.
	Asking func()
	// Question is called as a question is put to the user, and its result once that is
	// over. It is not called when another program asks. It may be nil.
	Question func() (over func())
	// InputDropped is called when the loss of a link costs what the user has typed or
	// pasted for a Resumable command. It may be nil.
	InputDropped func()
	// Progress shows what a long wait is for, until done is called. It may be nil.
	Progress func(msg string) (done func())
}

// Error is every failure that this package reports.
type Error = transport.Error

// Stage is the step at which an Error arose.
type Stage = transport.Stage

// The stages that callers tell apart.
const (
	StageConfig   = transport.StageConfig
	StageNetwork  = transport.StageNetwork
	StageProxy    = transport.StageProxy
	StageHostKey  = transport.StageHostKey
	StageLogin    = transport.StageLogin
	StageForward  = transport.StageForward
	StageDir      = transport.StageDir
	StageDeclined = transport.StageDeclined
	StageNotFound = transport.StageNotFound
	StageNoExec   = transport.StageNoExec
	StageLimit    = transport.StageLimit
	StageLost     = transport.StageLost
	StageLeft     = transport.StageLeft
)
