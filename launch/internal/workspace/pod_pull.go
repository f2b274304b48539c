package workspace

import (
	"context"

	"aid/launch/internal/remote"
	"aid/launch/internal/spelling"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// warnIfPullMoved tells a user who gave the link to a pull request that the workspace
// lacks its latest commit. It changes nothing: the checkout may hold work, or be in use.
// hop is nil after a failed build, which that commit may mend.
func (p pod) warnIfPullMoved(ctx context.Context, hop *sshhop.Hop) {
	if p.repo == nil || !p.hasOwnClone() {
		return
	}
	pull, ok := p.repo.Pull()
	if !ok {
		return
	}
	head := p.movedHead(ctx, pull)
	if head == "" {
		return
	}
	fresh := "start afresh after: dl rm " + shellword.Quote(p.repo.Short())
	if hop == nil {
		p.resolver.UI.Warn(pull.String() + " has moved since it was cloned\nhint: to build its latest commit, " + fresh)
	} else if _, err := remote.Output(ctx, remote.Limited(hop, nil), remote.Program("git", "merge-base", "--is-ancestor", head, "HEAD")); err != nil && ctx.Err() == nil {
		p.resolver.UI.Warn(pull.String() + " has moved, and " + p.id + " does not have its latest commit" +
			"\nhint: run git pull --rebase there, or " + fresh)
	}
}

func (p pod) movedHead(ctx context.Context, pull spelling.Pull) string {
	// What a script finds on stderr must not depend on the network's speed.
	if p.resolver.OnTerminal {
		defer p.resolver.UI.Progress("checking " + pull.String())()
	}
	// The launch does not need the answer, so git may not ask for a password.
	batch := *p.resolver
	batch.Hop.Batch = true
	return batch.clones().MovedHead(ctx, *p.repo)
}
