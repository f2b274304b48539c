package workspace

import (
	"context"

	"aid/launch/internal/shellword"
	"aid/sshhop"
)

// warnIfPullMoved tells a user who gave the link to a pull request that the workspace
// lacks its latest commit. It changes nothing: the checkout may hold work, or be in use.
func (p pod) warnIfPullMoved(ctx context.Context, hop *sshhop.Hop) {
	if p.repo == nil {
		return
	}
	pull, ok := p.repo.Pull()
	if !ok {
		return
	}
	// The launch does not need the answer, so git may not ask for a password.
	batch := *p.resolver
	batch.Hop.Batch = true
	head := batch.clones().MovedHead(ctx, *p.repo)
	if head == "" {
		return
	}
	if _, err := Shell(hop, nil)(ctx, "git", "merge-base", "--is-ancestor", head, "HEAD"); err != nil && ctx.Err() == nil {
		p.resolver.UI.Warn(pull.String() + " has moved, and " + p.id + " does not have its latest commit" +
			"\nhint: run git pull --rebase there, or start afresh after: dl rm " + shellword.Quote(p.repo.Short()))
	}
}
