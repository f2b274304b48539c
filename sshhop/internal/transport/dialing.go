package transport

import "context"

// Dialing is what the launch that needs a connection provides for the dial.
// The connection outlives both this and the context of the dial.
type Dialing struct {
	// Environ is the whole environment of proxies and of the system's ssh.
	// A transport never reads its own: it may be running in the keeper.
	Environ []string
	// RunDir is a private folder with a path short enough for sockets.
	RunDir string
	// Ask is nil when nobody can answer.
	Ask Asker
	// Step reports progress for -v. It is never nil.
	Step func(string)
	// ProxyTerminal lets a ProxyCommand use the caller's terminal. Otherwise
	// every child runs in a Unix session of its own.
	ProxyTerminal bool
	// Unreached returns the function for [OnForwardFailure] of a forward of the ssh config. It may be nil.
	Unreached func(Forward) func(reason string)
}

// Asker puts a question to the user.
type Asker func(ctx context.Context, q Question) (string, error)

// Question is something that a connection needs from the user, or must tell them.
type Question struct {
	Text string
	Kind QuestionKind
}

// QuestionKind says how a Question is answered.
type QuestionKind int

// The kinds of Question.
const (
	Secret  QuestionKind = iota // a line, not echoed
	Visible                     // a line, echoed
	Notice                      // no answer
)

// After returns an Asker that calls first, and asks only if the dial is still on.
func (ask Asker) After(first func()) Asker {
	return func(ctx context.Context, q Question) (string, error) {
		first()
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return ask(ctx, q)
	}
}
