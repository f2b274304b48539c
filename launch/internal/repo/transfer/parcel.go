package transfer

import (
	"cmp"
	"context"
	"sync"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// parcel is all that a copy is to have.
type parcel struct {
	local.Parts
	// from is the branch here that has its commit.
	from string
	// apart means that the copy's branch is not the one that is checked out here, and
	// ofBranch that the snapshot is of that branch's last commit, and not of the checkout.
	apart, ofBranch bool

	// held are the files that stay home though git does not ignore them.
	held []string
	// leave are the copy's files that are ignored here. It keeps them.
	leave []local.Entry

	settings git.Settings
	refs     []git.Ref
	carried  local.Carried
}

// pack gathers the parcel, or refuses a checkout of which the copy would be incomplete.
func (p Peer) pack(ctx context.Context, carry []string) (parcel, error) {
	var (
		mine                 parcel
		asideErr, settingErr error
		aside                sync.WaitGroup
	)
	aside.Go(func() {
		asideErr = p.Repo.CheckSendable(ctx)
		mine.settings, mine.refs, settingErr = p.Repo.Settings(ctx, cmp.Or(p.Branch, p.Repo.Branch(ctx)))
	})
	here, err := p.Repo.Look(ctx)
	if err == nil {
		err = checkSettled(here.State)
	}
	if err == nil {
		mine.apart = p.Branch != "" && p.Branch != here.Now.Branch
		mine.Parts, err = p.snapshotToSend(ctx, here.State)
		mine.ofBranch, mine.from = mine.Head != here.Head, here.Now.Branch
	}
	if err == nil {
		mine.carried, err = p.Repo.Carried(ctx, here.Files, carry)
	}
	if mine.ofBranch {
		mine.from = p.Branch
	} else {
		mine.held = local.Without(here.Held, mine.carried.Paths())
	}
	aside.Wait()
	return mine, cmp.Or(asideErr, onSide("here", err), settingErr)
}

func checkSettled(here git.State) error {
	switch {
	case here.Operation != "":
		return fault.New(fault.NoLaunch, "--here cannot send a checkout in the middle of %s", here.Operation).WithHint("finish or abort it")
	case len(here.Nested) > 0:
		return fault.New(fault.NoLaunch, "--here cannot send %s, which is a repository inside this one", here.Nested[0]).
			WithHint("ignore it, as in .git/info/exclude, or move it away")
	}
	return nil
}

// snapshotToSend is the checkout's, on the peer's branch. If that branch has commits here which
// the checkout lacks, as after a pull, it is the branch's: the checkout would take them away.
func (p Peer) snapshotToSend(ctx context.Context, here git.State) (local.Parts, error) {
	h := p.Repo.History()
	if p.Branch != "" && p.Branch != here.Now.Branch {
		if tip := h.Tip(ctx, p.Branch); !h.Contains(ctx, here.Head, tip) {
			return h.Snapshot(ctx, p.Branch, tip, "", "")
		}
	}
	return h.Read(ctx, git.Snapshot{ID: here.Now.ID, Branch: cmp.Or(p.Branch, here.Now.Branch)})
}
