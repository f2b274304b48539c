package transfer

import (
	"context"
	"slices"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// Folder is the folder that Remove would delete.
func (p Peer) Folder(ctx context.Context) (string, error) {
	c, err := p.sentCopy()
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
	removal.Tell("copy", p.UI)
	if err != nil || !removal.Any() {
		return p.explain("remove the copy on "+p.Label, err)
	}
	remedy := "bring it here with " + p.line("pull") + ", which also says how to get the stash and other branches"
	if len(removal.Users) > 0 {
		remedy = removal.Remedy()
	} else if removal.Has(git.Reflog) {
		remedy = "put them on a branch there and pull that, or give them up there with git reflog expire --expire=all --all"
	}
	return fault.New(fault.Failed, "the copy on %s %w", p.Label, git.ObstaclesError{Obstacles: removal.Obstacles}).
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
	var removal git.Removal
	if force {
		removal, err = c.Remove(ctx, p.Copies, true)
	} else if err = p.saveSubmodules(ctx); err == nil {
		removal, err = p.saveAndRemove(ctx, c)
	}
	if err == nil && !removal.Any() {
		p.markFinal(ctx, c)
	}
	return removal, err
}

// markFinal keeps the pulls from a later copy of the same name from counting as newer states of this one's work.
func (p remover) markFinal(ctx context.Context, c git.Copy) {
	from := destination{p.Account, c.Name}.String()
	_ = updatePulls(ctx, p.Repo, func(done *pull) { // without the mark, its refs only expire sooner
		if from != "" && done.From == from && done.Number != 0 {
			done.Final, from = true, ""
		}
	})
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
	there, holders, err := p.saveSnapshot(ctx, c)
	if err != nil {
		return git.Removal{}, err
	}
	// Most copies hold only the tags that they were sent. A wrong guess costs a round trip.
	tags, _ := p.Repo.History().Refs(ctx, "--merged=HEAD", "refs/tags") // it fails before the first commit
	saved, commits := git.InventoryOfTags(tags, p.Repo.Format), []string(nil)
	var leftovers []string
	for changes := 0; changes < 4; {
		removal, changed, err := p.askGuard(ctx, c, saved, slices.Concat(commits, leftovers))
		if err != nil {
			return removal, err
		} else if changed != nil {
			saved, changes = *changed, changes+1
			if commits, err = p.saveInventory(ctx, saved); err != nil {
				return git.Removal{}, err
			}
			continue
		}
		// The guard lists only a few items at a time.
		const maxLeftovers = 64
		more, err := p.saveLeftovers(ctx, there, removal.Unsaved, holders)
		if more = local.Without(more, leftovers); err != nil || len(more) == 0 || len(leftovers) > maxLeftovers {
			return removal, err
		}
		leftovers = append(leftovers, more...)
	}
	return git.Removal{}, &remote.Error{Code: git.Changed, Reason: "its refs or its Git LFS objects keep changing"}
}

// saveSnapshot judges the copy's snapshot as a send would. If none of its work is unpulled, it makes sure that a
// ref or the checkout has it, and tells the guard so. It returns the copy's state, and the snapshots that count as saved.
func (p remover) saveSnapshot(ctx context.Context, c git.Copy) (git.State, []local.Parts, error) {
	l, err := readLedger(p.Repo)
	if err != nil {
		return git.State{}, nil, err
	}
	p.Checkout = nil
	there, _, err := p.fetch(ctx, l)
	if remote.CodeOf(err) == git.TooLarge {
		return there, nil, nil // the guard names those files
	} else if err != nil {
		return there, nil, err
	}
	saver := newPuller(p.Peer, l, there, p.Copies)
	if saver.theirs, err = saver.history.Read(ctx, there.Now); err != nil {
		return there, nil, err
	}
	there.Head = saver.theirs.Head
	holders := []local.Parts{saver.theirs}
	var mine upload
	if here, err := p.Repo.Outgoing().Look(ctx); err == nil && p.chooseSnapshot(ctx, &mine, here) == nil { // else only the ledger vouches
		holders = append(holders, mine.Parts)
	}
	onlySent := there.Now.ID == there.Sent.ID
	wasPulled := there.Now.ID == there.Pulled || slices.ContainsFunc(l.pullsFrom(there), func(done pull) bool { return done.Theirs.ID == there.Now.ID })
	switch {
	case wasPulled:
	case onlySent && (saver.theirs.Clean() || mine.ID == there.Now.ID):
	case onlySent || mine.ID != "" && !copyJudge(p).hasUnpulled(ctx, mine, there, l):
		if p.trial == nil {
			_, err = saver.saveRefs(ctx, nil)
		}
	default:
		return there, holders, nil
	}
	if p.trial != nil {
		p.trial.add(there.Now.ID)
	} else if err == nil && !onlySent && there.Now.ID != there.Pulled {
		err = c.NotePulled(ctx, p.Copies, there.Now)
	}
	return there, holders, err
}
