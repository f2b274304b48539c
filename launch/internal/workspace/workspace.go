// Package workspace turns a spelling, such as box:src/api or owner/repo, into
// the place that it means, and connects to that place.
//
// Start with [Resolver.Resolve], then [Enter]. Each kind of place is a type that
// implements [Workspace]: this machine, an SSH host, and a workspace of
// devpod or Devsy, which is also a [Container]. The values are immutable. A step that changes
// the place itself, such as a build, returns a new value for it.
package workspace

import (
	"context"
	"errors"

	"aid/launch/internal/config"
	"aid/launch/internal/env"
	"aid/launch/internal/guard"
	"aid/sshhop"
)

// Workspace is a place where commands run.
type Workspace interface {
	Info() Info
	// Address spells the account alone: it has no directory, and means the same from any.
	Address() string
	// Dirs returns the directories to enter, in turn, to reach dir of the workspace.
	Dirs(dir string) []string
	// Scope names the workspace and a branch for their saved variables.
	Scope(hop *sshhop.Hop, cwd, branch string) env.Scope
	// Open makes a hop to the workspace. It creates, starts and connects to nothing.
	Open(ctx context.Context) (*sshhop.Hop, error)
	// Login connects that hop. pty says whether its first command will want one.
	Login(ctx context.Context, hop *sshhop.Hop, pty bool) error
}

// Container is a workspace that is built, stopped and removed. Connecting to
// one that is stopped starts it.
type Container interface {
	Workspace
	// FolderInside is the path of the project's folder in it, or "" if no build has recorded one.
	FolderInside() string
	// Identify finishes resolving it, where that takes the network.
	Identify(ctx context.Context) (Container, error)
	// Enter builds it if need be, and connects.
	Enter(ctx context.Context, pty bool) (Entry, error)

	// CheckExists fails if it has not been made.
	CheckExists() error
	// CheckReady fails unless a launch would find it built and running.
	CheckReady(ctx context.Context) error
	// Stopped reports whether nothing runs in it.
	Stopped(ctx context.Context) (bool, error)
	// MayReconnect is for [sshhop.Hop.GuardDials]. It keeps a reconnect from undoing dl stop.
	MayReconnect(ctx context.Context) error

	// Start starts it, if it has been built.
	Start(ctx context.Context) error
	Stop(ctx context.Context, g Guard) error
	Restart(ctx context.Context, g Guard) error
	// Recreate builds it anew. Its folder stays.
	Recreate(ctx context.Context, g Guard) error
	Remove(ctx context.Context, g Guard, extent Extent) error
}

// Extent says how much goes with a Container that is removed.
type Extent int

// The extents. A folder of the user's own is never deleted.
const (
	// WithClone also deletes the clone that dl made for the container.
	WithClone Extent = iota
	KeepFolder
)

// ErrNoContainer is the cause of the error for a Container that does not exist. Its text
// starts that error's message.
var ErrNoContainer = errors.New("there is no")

// Info is the facts about a workspace that need no look-up.
type Info struct {
	// Name is the spelling as it was typed, less the login of a URL.
	Name string
	// Label names the workspace in messages and on a pane.
	Label string
	// Origin says what a Container is made from, and is otherwise empty.
	Origin string
	// Folder is where a Container's files are on this machine, if anywhere.
	Folder string
	// Local means that this is the caller's own machine.
	Local bool
	// Config is what the user's config says of it.
	Config config.Workspace

	// recent is the name under which its use is recorded.
	recent string
	// guess is the bare name that was taken for a host because nothing else has it.
	guess string
}

// Guard protects a Container from a verb that ends whatever runs in it.
type Guard struct {
	// Force skips every check.
	Force bool
	// Check is the caller's own, which comes before the container's.
	Check func(context.Context, Workspace, guard.Verb) error

	// extent is that of a removal.
	extent Extent
}

// UI is how this package reports what it is doing.
type UI interface {
	Warn(msg string)
	Note(msg string)
	Progress(msg string) (done func())
}

// IsContainer reports whether ws is a [Container].
func IsContainer(ws Workspace) bool {
	_, ok := ws.(Container)
	return ok
}

// CheckExists fails if ws is a container that has not been made.
func CheckExists(ws Workspace) error {
	if container, ok := ws.(Container); ok {
		return container.CheckExists()
	}
	return nil
}
