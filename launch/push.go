package launch

import (
	"context"

	"aid/launch/internal/job"
	"aid/sshhop"
)

// Push merges the changes in the caller's checkout into its copy. Unless now is set, it
// first waits for the end of any turn that an agent there is in.
func Push(ctx context.Context, c Caller, req Request, now bool) error {
	req.Flags.Here = true
	return runJobVerb(ctx, c, req, job.OwnCopies, func(ctx context.Context, t target, hop *sshhop.Hop) error {
		checkout, err := t.spec().Checkout(ctx)
		if err != nil {
			return err
		}
		how := t.spec().Sending(ctx, t.site(hop), checkout)
		if how.Agents = t.turns(hop, "--now does not wait"); now {
			how.Agents = nil
		}
		return t.spec().Peer(t.site(hop), checkout).Push(ctx, how)
	})
}
