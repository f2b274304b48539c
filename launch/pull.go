package launch

import (
	"cmp"
	"context"
	"errors"

	"aid/launch/internal/job"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/repo/transfer"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// PullOptions are the flags of dl pull.
type PullOptions = transfer.PullOptions

// Pull brings the work in a workspace into the checkout that the caller is in: that in
// the checkout's copy, or else in the workspace's own directory or its worktree for --branch.
func Pull(ctx context.Context, c Caller, req Request, options PullOptions) error {
	return runJobVerb(ctx, c, req, job.Readable, func(ctx context.Context, t target, hop *sshhop.Hop) error {
		checkout, err := t.spec().Checkout(ctx)
		if err != nil {
			return err
		}
		// Listing the conversations takes a round trip, which passes while the files land.
		var finish func(landed bool)
		options.Fetched = func(top string) { finish = beginConversations(ctx, t, hop, pairOf(checkout, top)) }
		landed, err := t.spec().PullSource(t.site(hop), checkout, req.HasDirectory()).Pull(ctx, options)
		if finish != nil {
			finish(landed)
		}
		return err
	})
}

// UndoPull takes back the latest pull into the checkout that the caller is in: that from the place which the line names, if it names one.
func UndoPull(ctx context.Context, c Caller, req Request) error {
	checkout, store, err := job.OpenStore(ctx, c.machine())
	if err = cmp.Or(req.CheckJob(), err); err != nil {
		return verbError(err)
	} else if req.Workspace == "" {
		return verbError(transfer.Peer{Repo: checkout, Branch: valueOf(req.Flags.Branch), UI: c.UI}.UndoLatest(ctx))
	}
	return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		// The copy may be gone by now, so this goes by the records alone. Opening a hop connects to nothing.
		way := job.Way{Branch: req.Job}
		if hop, err := t.ws.Open(ctx); err == nil {
			defer hop.Close()
			if guess, ok := jobLine(req, job.Readable).Guess(t.jobSite(hop, store).Remembered()); ok {
				way = guess
			}
		}
		return t.along(way).spec().Peer(t.site(nil), checkout).Undo(ctx)
	})
}

// DiffOptions are the flags of dl diff, and its paths.
type DiffOptions struct {
	Stat, All bool
	Paths     []string
}

// Diff shows what Pull would bring, as git diff would here. With All, it shows what has changed
// in a copy since it was sent, and in another checkout since it branched.
func Diff(ctx context.Context, c Caller, req Request, options DiffOptions) error {
	here, err := local.NewGit(c.machine())
	if err != nil {
		return verbError(err)
	}
	checkout, err := local.Open(ctx, here)
	if err != nil && (req.Flags.Here || !errors.Is(err, local.ErrNoCheckout)) {
		return verbError(err)
	}
	view, err := local.NewView(here, checkout)
	if err != nil {
		return verbError(err)
	}
	defer view.Close()
	return runJobVerb(ctx, c, req, job.Readable, func(ctx context.Context, t target, hop *sshhop.Hop) error {
		changes, err := t.spec().PullSource(t.site(hop), checkout, req.HasDirectory()).Diff(ctx, view, options.All)
		if err != nil {
			return err
		}
		hop.Close() // the pager may stay for long
		if changes.Before == changes.After && isTerminal(c.Stdout) {
			if options.All || checkout == nil {
				c.UI.Note("nothing has changed on " + t.label())
			} else {
				c.UI.Note("nothing new on " + t.label() + "; --all also shows what was pulled already")
			}
			return nil
		}
		return view.Show(changes, options.Stat, options.Paths, c.Stdin, c.Stdout, c.Stderr)
	})
}

// connectToWork connects to a workspace that must have been made already.
func connectToWork(ctx context.Context, t target, req Request) (*sshhop.Hop, error) {
	if err := req.CheckPlace(); err != nil {
		return nil, err
	}
	if err := workspace.CheckExists(t.ws); err != nil {
		return nil, err
	}
	return workspace.Connect(ctx, t.ws, false)
}
