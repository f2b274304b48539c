// Package guard holds what the checks before a destructive verb have in common,
// for containers and worktrees alike: the lock that shows a place to be in use,
// the wording of a refusal, and fetching the files that a container would take along.
package guard

import (
	"cmp"
	"context"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/state"
)

// Verb is a verb of dl's that refuses to destroy work without --force.
type Verb string

// The guarded verbs.
const (
	Stop     Verb = "stop"
	Restart  Verb = "restart"
	Recreate Verb = "recreate"
	Remove   Verb = "rm"
)

// Refuse explains why v spares the place named label. stays says what --force would leave of it.
func (v Verb) Refuse(label string, found git.Obstacles, stays string) error {
	return fault.New(fault.Failed, "%s %v", label, found).WithHint(found.Remedy() + ", or " + v.force() + "; " + stays)
}

func (v Verb) force() string {
	action := string(v)
	if v == Remove {
		action = "remove"
	}
	return action + " it all the same with dl " + string(v) + " --force"
}

// UseLock is the path of a lock that all the launches in one place share.
type UseLock string

// Share marks the place as in use until release is called. If the lock cannot be
// taken the launch goes ahead without it, since Exclude then refuses too.
func (l UseLock) Share(ctx context.Context) (release func()) {
	release, err := state.Share(ctx, string(l))
	if err != nil {
		return func() {}
	}
	return release
}

// Exclude refuses v while a launch from this machine is in the place named label.
// Otherwise it keeps new launches out until release is called.
func (l UseLock) Exclude(v Verb, label string) (release func(), err error) {
	release, err = state.TryLock(string(l))
	switch {
	case err != nil:
		return nil, fault.New(fault.Failed, "cannot tell whether another launch is using %s: %w", label, err).
			WithHint("check that file's owner and mode, or " + v.force())
	case release == nil:
		return nil, fault.New(fault.Failed, "another launch is using %s", label).WithHint("let it end, or " + v.force())
	default:
		return release, nil
	}
}

// RefuseIfUnsaved refuses v if saving the conversations of the place named label failed with err.
func (v Verb) RefuseIfUnsaved(label string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Failed, "cannot save the conversations of %s: %s", label, cmp.Or(err.Error(), "interrupted")).
		WithHint("mend that and run it again, or add --force to " + string(v) + " it without them")
}
