package transfer

import (
	"context"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// history is the part of [local.History] that decisions need. It can add objects, but it
// moves no ref and touches no file, so a decision changes nothing that the user can see.
type history interface {
	commitGraph
	snapshots
}

type commitGraph interface {
	Resolve(ctx context.Context, ref string) string
	Tip(ctx context.Context, branch string) string
	Tree(ctx context.Context, revision string) string
	Ancestor(ctx context.Context, commit string, n int) string
	Contains(ctx context.Context, newer, older string) bool
	Shared(ctx context.Context, one, other string) string
	AllShared(ctx context.Context, one, other string) []string
	Commits(ctx context.Context, tips []string, others ...string) ([]string, error)
	CountNew(ctx context.Context, newer string, older ...string) int
	Picked(ctx context.Context, mine, theirs string) []string
	Rewrote(ctx context.Context, commits ...string) bool
	Replay(ctx context.Context, base, tip, onto string) (string, error)
	CommitMerge(ctx context.Context, message, tree, mine, theirs string) (string, error)
}

type snapshots interface {
	Read(ctx context.Context, s git.Snapshot) (local.Parts, error)
	Snapshot(ctx context.Context, branch, head, staged, files string) (local.Parts, error)
	Edit(ctx context.Context, p local.Parts, staged, files []local.Entry) (local.Parts, error)
	Changed(ctx context.Context, from, to string) ([]string, error)
	MergeTrees(ctx context.Context, base, mine, theirs string) (string, error)
	MergeCommits(ctx context.Context, mine, theirs string) (string, error)
	StashHasAny(ctx context.Context, files []string, since string) bool
}

// decider compares this repository with one checkout there. It uses no connection and no working file.
type decider struct {
	history history
	ledger  ledger
	there   git.State
	to      destination
	// askedBranch is that of --branch, or "".
	askedBranch string
}

func (p Peer) newDecider(l ledger, there git.State) decider {
	return decider{history: p.Repo.History(), ledger: l, there: there, to: p.destination(l), askedBranch: p.Branch}
}

// pullDecider is a decider for a pull, once the work there has been fetched.
type pullDecider struct {
	decider
	worktrees worktrees
	theirs    local.Parts
	// branch is the one here that their commits are for, or "" if they are on none.
	branch string
	// pushes means that the result is for the copy, so that a rebase moves its commits and not this side's.
	pushes bool
	// mergeMessage is that of a merge commit.
	mergeMessage string
	style        local.PullStyle
	// applies means that their commits are for the branch that is checked out here, whichever they are on.
	applies bool
}

// worktrees is the part of [local.Repository] that says where a branch is checked out.
type worktrees interface {
	Branch(ctx context.Context) string
	CheckoutOf(ctx context.Context, branch string) (folder string, err error)
}
