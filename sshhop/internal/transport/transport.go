// Package transport is the interface between the ways of reaching a host and
// everything that dl does once it is there. A transport need only run Line,
// so the launch protocol above it is the same over all of them.
package transport

import (
	"context"
	"errors"
	"io"
	"time"
)

// Line is the command that every transport runs. It reads the same in bash,
// dash, zsh, fish and tcsh, and holds nothing of any launch.
const Line = `exec sh -c 'echo dl-"ready"; IFS= read -r ` + LineVariable + ` && eval "$` + LineVariable + `"'`

// LineVariable holds the code that Line has read. It has an odd name so as not to
// overwrite one that the command should inherit.
const LineVariable = "dl_q7x2k"

// Ready is what Line prints. Its quotes keep an echo of Line from matching.
const Ready = "dl-ready"

// Term is the terminal type that every pty is opened with. The launch sets the
// real one; until then a start-up file cannot start anything full-screen.
const Term = "dumb"

// NoStatus is what Session.Wait returns if the server has closed a session without an exit status.
const NoStatus = 255

// ErrFull means that the server allows no more sessions on this connection.
var ErrFull = errors.New("the server refused another session")

// ErrLost means that the connection ended under a session.
var ErrLost = errors.New("the connection was lost")

// Conn is one logged-in connection. It is safe for concurrent use, and every
// call returns once its context ends, even on a dead link.
type Conn interface {
	// Open starts Line. A pty is 80 by 24 with all input processing off (echo,
	// canonical mode, signals, flow control, CR mapping), so that a script
	// passes through it intact. Some servers ignore the request for those modes.
	Open(ctx context.Context, pty bool) (Session, error)
	// Ping returns nil as soon as anything is heard from the far end.
	Ping(ctx context.Context) error
	// Forward starts f, which lasts until stop or Close is called. stop frees
	// this machine's end, closes the connections that f carries, and does not
	// wait for the network.
	Forward(ctx context.Context, f Forward) (stop func(), err error)
	// Trusted reports whether the host keys that let this connection in are
	// still on record. It is cheap while known_hosts is unchanged.
	Trusted() bool
	// Done is closed once the connection has ended, for whatever reason.
	Done() <-chan struct{}
	// Close ends the connection, its sessions and its child processes, without
	// waiting for the network.
	Close() error
}

// Timed is a Conn over a network, which times the answers to its requests. TCP's own
// estimate would not do, since it ends at the first proxy.
type Timed interface {
	// RoundTrips returns the latest times, oldest first. A busy machine only ever adds to one.
	RoundTrips() []time.Duration
	// Measure returns once there is a new one.
	Measure(ctx context.Context) error
}

// LoginOpener is a Conn that can also start an interactive login, as ssh does when
// it is given no command. Some servers give only that a controlling terminal.
type LoginOpener interface {
	// OpenLogin is Open with a pty, except that the caller has to type Line.
	OpenLogin(ctx context.Context) (Session, error)
}

// CommandOpener is a Conn that can run another command in the place of Line.
type CommandOpener interface {
	// Takes reports whether the server is sure to take a command of that length.
	Takes(command string) bool
	// OpenCommand is Open with that command.
	OpenCommand(ctx context.Context, pty bool, command string) (Session, error)
}

// Reserver is a Conn that can open a session ahead of its command. The server runs nothing until then.
type Reserver interface {
	// Reserve does so for the next Open, and does not wait. release closes the session unless an Open has taken it.
	Reserve() (release func())
}

// Session is one run of Line. Writes go to its stdin.
type Session interface {
	io.Writer
	// CloseWrite sends EOF. Do not call it on a pty: devpod hangs up.
	CloseWrite() error
	Stdout() io.Reader
	// Stderr carries nothing when there is a pty.
	Stderr() io.Reader
	Resize(Size) error
	// Wait returns the exit status, 128+n for signal n. It returns ErrLost if
	// the connection ended first, since the output may then be cut short.
	// Output that has arrived stays readable afterwards.
	Wait() (int, error)
	// Close hangs up without waiting for the network.
	Close() error
}

// Size is the size of a terminal, in cells and in pixels.
type Size struct {
	Rows, Cols    uint16
	Width, Height uint16
}
