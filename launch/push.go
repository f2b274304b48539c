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
		if how.Agents = (sessionAgents{t, hop, "--now does not wait"}); now {
			how.Agents = nil
		}
		return t.spec().Peer(t.site(hop), checkout).Push(ctx, how)
	})
}

// sessionAgents tells a transfer of the agents in a workspace's sessions.
type sessionAgents struct {
	target
	hop *sshhop.Hop
	// remedy says how not to wait.
	remedy string
}

func (a sessionAgents) InTurn(ctx context.Context) (folders []string) {
	sessions, _ := a.sessions(a.hop).InTurn(ctx) // without an answer, none is known to be
	for _, s := range sessions {
		folders = append(folders, s.Dir)
	}
	return folders
}

func (a sessionAgents) AwaitTurns(ctx context.Context, folder string) error {
	return a.sessions(a.hop).AwaitTurns(ctx, folder, a.remedy)
}
