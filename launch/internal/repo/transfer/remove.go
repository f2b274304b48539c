package transfer

import (
	"context"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/sshhop/shellword"
)

// Folder is the folder that Remove would delete.
func (p Peer) Folder(ctx context.Context) (string, error) {
	c, err := remover{p}.sentCopy()
	var folder string
	if err == nil {
		folder, err = c.Folder(ctx, p.Copies)
	}
	return folder, p.explain("find the copy on "+p.Label, err)
}

// Remove deletes the copy. Without force, it first saves the copy's own refs and Git LFS
// objects, and refuses a copy that is in use or holds work which was neither sent nor pulled.
func (p Peer) Remove(ctx context.Context, force bool) error {
	removal, err := remover{p}.remove(ctx, force)
	p.warnAll(removal.Notes)
	if kept := removal.Kept(); kept != "" {
		p.UI.Note(kept)
	}
	if removal.Left != "" {
		p.UI.Warn("cannot delete all of the copy; finish there with: sudo rm -rf " + shellword.Quote(removal.Left))
	}
	if err != nil || !removal.Any() {
		return p.explain("remove the copy on "+p.Label, err)
	}
	remedy := "bring it here with " + p.line("pull") + ", which also says how to get the stash and other branches"
	if len(removal.Users) > 0 {
		remedy = removal.Remedy()
	} else if removal.Has(git.Reflog) {
		remedy = "put them on a branch there and pull that, or give them up there with git reflog expire --expire=all --all"
	}
	return fault.New(fault.Failed, "the copy on %s %v", p.Label, removal.Obstacles).
		WithHint(remedy + "; or remove it all the same with " + p.line("rm", "--here", "--force"))
}

// remover has the steps of Remove.
type remover struct{ Peer }

func (p remover) remove(ctx context.Context, force bool) (git.Removal, error) {
	defer p.UI.Progress("removing the copy on " + p.Label)()
	c, err := p.sentCopy()
	if err != nil {
		return git.Removal{}, err
	}
	unlock, err := p.lock(ctx)
	if err != nil {
		return git.Removal{}, err
	}
	defer unlock()
	if force {
		return c.Remove(ctx, p.Copies, true)
	}
	if err := p.saveSubmodules(ctx); err != nil {
		return git.Removal{}, err
	}
	return p.saveAndRemove(ctx, c)
}

// saveSubmodules saves what the guard does not look after in each submodule's copy. Those go with the superproject's.
func (p remover) saveSubmodules(ctx context.Context) error {
	f, err := p.sentFamily(ctx, false)
	if f == nil {
		return err
	}
	f.run(func(m *member) error {
		if !m.isSubmodule() {
			return nil
		}
		_, err := remover{m.Peer}.saveAndRemove(ctx, m.copyIn(ledger{}))
		if remote.CodeOf(err) == git.NoCopy {
			return nil
		}
		return err
	})
	f.report()
	return f.failure("remove the copy on " + p.Label)
}

// saveAndRemove saves what the guard does not look after, and then has the guard remove the copy.
// The job that removes checks that all is still as it was saved.
func (p remover) saveAndRemove(ctx context.Context, c git.Copy) (git.Removal, error) {
	if err := p.keepSent(ctx); err != nil {
		return git.Removal{}, err
	}
	// Most copies hold only the tags that they were sent. A wrong guess costs a round trip.
	tags, _ := p.Repo.History().Refs(ctx, "--merged=HEAD", "refs/tags") // it fails before the first commit
	saved, commits := git.InventoryOfTags(tags, p.Repo.Format), []string(nil)
	const attempts = 4
	for range attempts {
		removal, changed, err := c.RemoveSaved(ctx, p.Copies, saved, commits)
		if err != nil || changed == nil {
			return removal, err
		}
		saved = *changed
		if commits, err = p.saveInventory(ctx, saved); err != nil {
			return git.Removal{}, err
		}
	}
	return git.Removal{}, &remote.Error{Code: git.Changed, Reason: "its refs or its Git LFS objects keep changing"}
}

// keepSent saves under a ref a copy that is as it was sent, if it has uncommitted work and
// this checkout has changed. The guard counts it as saved, but it may be gone from here.
func (p remover) keepSent(ctx context.Context) error {
	l, err := readLedger(p.Repo)
	if err != nil {
		return err
	}
	p.Checkout = nil
	there, _, err := p.fetch(ctx, l)
	if remote.CodeOf(err) == git.TooLarge || err == nil && there.Now != there.Sent {
		return nil // the guard will judge that
	} else if err != nil {
		return err
	}
	saver := newPuller(p.Peer, l, there, p.Copies)
	here, _ := p.Repo.Outgoing().Look(ctx) // if it fails, the copy is saved all the same
	if saver.theirs, err = saver.history.Read(ctx, there.Now); err == nil && !saver.theirs.Clean() && here.Now.ID != there.Now.ID {
		_, err = saver.saveRefs(ctx, nil)
	}
	return err
}

// sentCopy names the copy, unless the repository has never been sent anywhere.
func (p remover) sentCopy() (git.Copy, error) {
	l, err := readLedger(p.Repo)
	if err == nil && l.ID == "" {
		err = errNoCopy
	}
	return p.copyIn(l), err
}
