package transfer

import (
	"context"
	"slices"
	"sync"

	"aid/launch/internal/repo/git"
)

// Judge finds what would stop Remove. It takes the same steps, but where those would save
// something it only counts that as saved. It stores the objects that it reads, and no ref.
func (p Peer) Judge(ctx context.Context) (git.Obstacles, error) {
	p.trial = new(trial)
	r := remover{p}
	c, err := r.sentCopy()
	if err == nil {
		err = r.saveSubmodules(ctx)
	}
	if err != nil {
		return git.Obstacles{}, err
	}
	removal, err := r.saveAndRemove(ctx, c)
	return removal.Obstacles, err
}

// trial has the commits and the snapshots that a removal would have saved, in a copy and its submodules.
type trial struct {
	mu    sync.Mutex // guards saved
	saved []string
}

// add returns all that counts as saved, ids included.
func (t *trial) add(ids ...string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.saved = append(t.saved, ids...)
	return slices.Clone(t.saved)
}

// askGuard is [git.Copy.RemoveSaved], which in a trial removes nothing.
func (p remover) askGuard(ctx context.Context, c git.Copy, saved git.Inventory, commits []string) (git.Removal, *git.Inventory, error) {
	if p.trial != nil {
		return c.JudgeSaved(ctx, p.Copies, saved, p.trial.add(commits...))
	}
	return c.RemoveSaved(ctx, p.Copies, saved, commits)
}
