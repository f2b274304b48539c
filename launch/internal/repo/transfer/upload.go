package transfer

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// upload is all that a copy is to have.
type upload struct {
	local.Parts
	// from is the branch here that has its commit.
	from string
	// notCheckedOut means that the copy's branch is not the one that is checked out here.
	notCheckedOut bool
	// isTip means that the snapshot is that branch's last commit, and not the checkout.
	isTip bool
	// behindTip means that it is the checkout, though that lacks the commits which a pull has put on that branch.
	behindTip bool

	// sight is the checkout as it was found.
	sight local.Sight
	// stash is the newest entry of the stash, as of before that.
	stash string
	// held are the files that stay home though git does not ignore them.
	held []string
	// ignored are the copy's files that are ignored here. It keeps them.
	ignored []local.Entry

	settings git.Settings
	refs     []git.Ref
	carried  local.Carried
	contents contents
	// defaultBranch is the zero value if the repository has none.
	defaultBranch git.Ref
}

// prepareUpload gathers the upload, or refuses a checkout of which the copy would be incomplete.
func (p sender) prepareUpload(ctx context.Context, carry []string) (upload, error) {
	var (
		mine                 upload
		asideErr, settingErr error
		aside                sync.WaitGroup
	)
	aside.Go(func() {
		asideErr = p.Repo.Outgoing().CheckSendable(ctx)
		mine.settings, mine.refs, settingErr = p.Repo.Outgoing().Settings(ctx, cmp.Or(p.Branch, p.Repo.Branch(ctx)))
	})
	aside.Go(func() {
		mine.stash = newestOwnStash(ctx, p.Repo.History())
		if refs := p.Repo.DefaultBranches(ctx); len(refs) > 0 && strings.HasPrefix(refs[0].Name, "refs/heads/") {
			mine.defaultBranch = refs[0]
		}
	})
	here, err := p.Repo.Outgoing().Look(ctx)
	if err == nil {
		err = checkSettled(here.State)
	}
	if err == nil {
		err = p.chooseSnapshot(ctx, &mine, here)
	}
	if err == nil && mine.isTip && !p.mayMake {
		err = p.preferCheckout(ctx, &mine)
	}
	if err == nil {
		mine.carried, err = p.Repo.Outgoing().Carried(ctx, here.Files, carry)
	}
	if err == nil {
		mine.contents, err = gatherContents(ctx, p.Repo, mine.Parts, here.Files)
	}
	if !mine.isTip {
		mine.held = local.Without(here.Held, mine.carried.Paths())
	}
	aside.Wait()
	return mine, cmp.Or(asideErr, onSide("here", err), settingErr)
}

// chooseSnapshot fills in what the copy is to follow: the checkout, or the copy's branch here.
func (p Peer) chooseSnapshot(ctx context.Context, mine *upload, here local.Sight) error {
	h := p.Repo.History()
	l, err := readLedger(p.Repo)
	if err != nil {
		return err
	}
	mine.sight, mine.from = here, here.Now.Branch
	mine.notCheckedOut = p.Branch != "" && p.Branch != here.Now.Branch
	if mine.notCheckedOut && l.wasApplied(ctx, h, p.destination(l), p.Branch, here.Now.Branch) {
		mine.Parts, err = h.Read(ctx, git.Snapshot{ID: here.Now.ID, Branch: p.Branch})
	} else {
		mine.Parts, err = snapshotToSend(ctx, h, here.State, p.Branch)
	}
	if mine.isTip = mine.Head != here.Head; mine.isTip {
		mine.from = p.Branch
	}
	return err
}

// preferCheckout has a push take the checkout from which the copy was last sent, if the
// copy's branch here has only what a pull has brought. That branch has nothing to push.
func (p Peer) preferCheckout(ctx context.Context, mine *upload) error {
	h, here := p.Repo.History(), mine.sight.Now
	l, err := readLedger(p.Repo)
	if err != nil {
		return err
	}
	to, sentFrom := p.destination(l), p.Branch
	for _, s := range l.Sends {
		if to == s.destination() {
			sentFrom = s.From
		}
	}
	mine.behindTip = sentFrom == here.Branch && l.onlyPulledTo(ctx, h, to, mine.Head)
	if mine.behindTip {
		mine.isTip, mine.from = false, here.Branch
		mine.Parts, err = h.Read(ctx, git.Snapshot{ID: here.ID, Branch: p.Branch})
	}
	return err
}

// defaultToSend returns the default branch if the copy's is to be moved, and otherwise the zero value.
func (p Peer) defaultToSend(ctx context.Context, mine upload, there git.State) git.Ref {
	if ref := mine.defaultBranch; ref != there.Default && (ref.ID == mine.Head || p.Repo.History().Shared(ctx, mine.Head, ref.ID) != "") {
		return ref
	}
	return git.Ref{}
}

func checkSettled(here git.State) error {
	switch {
	case here.Operation != "":
		return fault.New(fault.NoLaunch, "cannot send a checkout in the middle of %s", here.Operation).WithHint("finish or abort it")
	case len(here.Nested) > 0:
		return fault.New(fault.NoLaunch, "--here cannot send %s, which is a repository inside this one", here.Nested[0]).
			WithHint("ignore it, as in .git/info/exclude, or move it away")
	}
	return nil
}
