package transfer

import (
	"context"
	"errors"
	"slices"

	"aid/launch/internal/filename"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// A snapshot lacks a file that was deleted, but also one that has become ignored, that stays
// home, or that was put away. Only a deletion may reach the other side. The rest is sorted out here.

// leftOut returns the entries of other for the files that are on this disk but not in mine.
// It fails if the repository does not have other.
func (p Peer) leftOut(ctx context.Context, other git.Snapshot, mine local.Parts) ([]local.Entry, error) {
	differences, err := p.Repo.History().Differences(ctx, other.ID, mine.ID)
	return slices.DeleteFunc(deleted(differences), func(e local.Entry) bool { return !p.Repo.HasFile(e.Path) }), err
}

// deleted lists the files that only the first side has. It leaves out one whose name has only changed
// its case or Unicode form, since some file systems still find a file by the old name.
func deleted(differences []local.Difference) (entries []local.Entry) {
	added := map[string]bool{}
	for _, d := range differences {
		if !d.From.Exists() {
			added[filename.Fold(d.To.Path)] = true
		}
	}
	for _, d := range differences {
		if !d.To.Exists() && !added[filename.Fold(d.To.Path)] {
			entries = append(entries, d.From)
		}
	}
	return entries
}

// sides are the three snapshots that a pull merges.
type sides struct {
	base, mine, theirs local.Parts
	// sendable is mine, less any file that stays home.
	sendable local.Parts
	// kept are the files that their snapshot lacks or has reverted, and that stay here as they are.
	kept []string
	// withKept is the ID of their snapshot with those files as the base had them, or "" if none was stashed.
	withKept string
	// withheld are the files that are left out here, and whose changes there do not come.
	withheld []string
	// carried are their copies of carried files, which do not come either.
	carried []string
}

// readSides finds the base. Until reconcile, mine has the files that are left out here as they were last exchanged.
func (p puller) readSides(ctx context.Context, here local.Sight, last agreement) (s sides, err error) {
	if s.sendable, err = p.Repo.History().Read(ctx, here.Now); err != nil {
		return s, err
	}
	entries, _ := p.leftOut(ctx, last.theirs, s.sendable) // there may be no such snapshot
	if s.mine, err = p.Repo.History().Edit(ctx, s.sendable, nil, entries); err != nil {
		return s, err
	}
	if s.base, err = p.findBase(ctx, s.mine, last); err == nil && s.base.ID == "" {
		err = p.unrelated()
	}
	s.theirs = p.theirs
	return s, err
}

// reconcile edits the sides, so that a merge deletes and reverts only what a side has deleted or reverted.
func (p puller) reconcile(ctx context.Context, s sides, here local.Sight, last agreement) (sides, error) {
	s, err := p.withoutCarried(ctx, s)
	if err == nil {
		s, err = p.withoutComposedTwins(ctx, s)
	}
	if err == nil {
		s, err = p.withoutLeftOutHere(ctx, s, here)
	}
	if err == nil {
		s, err = p.withoutMissingThere(ctx, s, last)
	}
	if err == nil {
		s, err = p.withPopped(ctx, s)
	}
	return s, err
}

// withPopped gives back to base the files that an earlier pull found stashed there, and that have left the stash since.
// Both sides have gone on from those versions. It does so only where the merge would conflict, since the
// entry may have been dropped, and another change to that file must not revert the work here.
func (p puller) withPopped(ctx context.Context, s sides) (sides, error) {
	h := p.Repo.History()
	pulls := slices.DeleteFunc(p.ledger.pullsFrom(p.there), func(done pull) bool { return done.Kept == "" || done.undone(ctx, h) })
	if len(pulls) == 0 {
		return s, nil
	}
	_, err := h.MergeTrees(ctx, s.base.Files, s.mine.Files, s.theirs.Files)
	conflict, ok := errors.AsType[*local.ConflictError](err)
	if !ok {
		return s, nil // the merge itself reports any other failure
	}
	var found git.Whereabouts
	if len(p.there.Stash) > 0 {
		if found, err = git.FindMissing(ctx, p.pipe, p.there.Dir, nil, p.there.Stash); err != nil {
			return s, err
		}
	}
	var popped []local.Entry
	conflicts := setOf(conflict.Files)
	for _, done := range pulls {
		kept, _ := h.Differences(ctx, done.Theirs.ID, done.Kept) // git may have pruned it
		since, _ := h.Changed(ctx, done.Theirs.ID, s.base.Files)
		for _, d := range kept {
			if file := d.To.Path; conflicts[file] && !found.Stashed[file] && !slices.Contains(since, file) {
				popped = append(popped, d.To)
			}
		}
	}
	s.base, err = h.Edit(ctx, s.base, nil, popped)
	return s, err
}

// withoutLeftOutHere takes out of the merge each untracked file of base's that is left out here. One that
// stays home but has base's bytes is no news to them, so it is merged like any other.
func (p puller) withoutLeftOutHere(ctx context.Context, s sides, here local.Sight) (sides, error) {
	h := p.Repo.History()
	entries, err := p.leftOut(ctx, s.base.Snapshot, s.sendable)
	if s.mine = s.sendable; err != nil || len(entries) == 0 {
		return s, err
	}
	changed, err := h.Changed(ctx, s.base.Files, s.theirs.Files)
	if err != nil {
		return s, err
	}
	tracked, err := h.Paths(ctx, s.theirs.Staged)
	if err != nil {
		return s, err
	}
	isHeld, isChanged, isTracked := setOf(here.Held), setOf(changed), setOf(tracked)
	var same, apart []local.Entry
	for _, e := range entries {
		switch {
		case isHeld[e.Path] && (isChanged[e.Path] || isTracked[e.Path]) && p.Repo.HasBytes(e):
			same = append(same, e)
		case !isTracked[e.Path]:
			if apart = append(apart, local.Entry{Path: e.Path}); isChanged[e.Path] {
				s.withheld = append(s.withheld, e.Path)
			}
		}
	}
	if s.mine, err = h.Edit(ctx, s.mine, nil, same); err != nil {
		return s, err
	}
	if s.base, err = h.Edit(ctx, s.base, nil, apart); err != nil {
		return s, err
	}
	s.theirs, err = h.Edit(ctx, s.theirs, nil, apart)
	return s, err
}

// withoutMissingThere takes out of base what their snapshot lacks though they have not deleted it. The merge
// then sees that as this side's own work. It costs a round trip, but only if the pull may take something away.
func (p puller) withoutMissingThere(ctx context.Context, s sides, last agreement) (sides, error) {
	h := p.Repo.History()
	changes, err := h.Differences(ctx, s.base.Files, s.theirs.Files)
	if err != nil || len(changes) == 0 || p.there.Token == "" { // a branch with no checkout has no token
		return s, err
	}
	uncommitted, err := h.Differences(ctx, s.base.Committed, s.base.Files)
	if err != nil {
		return s, err
	}
	m := newMissing(changes, uncommitted)
	stash := p.there.Stash
	if seen := slices.Index(stash, last.stash); seen >= 0 {
		stash = stash[:seen]
	}
	if !m.matters(len(stash) > 0 || p.there.HasOtherBranches) {
		return s, nil
	}
	found, err := git.FindMissing(ctx, p.pipe, p.there.Dir, m.gone, stash)
	if err != nil {
		return s, err
	}
	staged, files := m.outOfBase(found, last.disputed)
	for _, e := range files {
		s.kept = append(s.kept, e.Path)
	}
	if stashed := m.stashed(found); len(stashed) > 0 {
		with, err := h.Edit(ctx, p.theirs, nil, stashed)
		if s.withKept = with.ID; err != nil {
			return s, err
		}
	}
	s.base, err = h.Edit(ctx, s.base, staged, files)
	return s, err
}

// missing is what a merge from the base would take away here.
type missing struct {
	// gone are the files that their snapshot lacks.
	gone []string
	// touched are the uncommitted files of the base that they have changed.
	touched []versions
}

// versions are those of one file.
type versions struct{ committed, base, theirs local.Entry }

func (v versions) reverted() bool { return v.theirs == v.committed }

// newMissing takes their changes to the base, and the base's own uncommitted ones.
func newMissing(changes, uncommitted []local.Difference) (m missing) {
	committed := map[string]local.Entry{}
	for _, d := range uncommitted {
		committed[d.From.Path] = d.From
	}
	for _, d := range changes {
		if entry, ok := committed[d.To.Path]; ok {
			m.touched = append(m.touched, versions{entry, d.From, d.To})
		}
	}
	for _, e := range deleted(changes) {
		m.gone = append(m.gone, e.Path)
	}
	return m
}

// matters reports whether outOfBase could return anything. hasOtherWork means a new stash entry, or another branch.
func (m missing) matters(hasOtherWork bool) bool {
	return len(m.gone) > 0 || slices.ContainsFunc(m.touched, func(v versions) bool { return hasOtherWork || v.reverted() })
}

// outOfBase returns the entries to set among the base's staged and working files. With disputed, no
// uncommitted work counts as reverted: they may never have had it.
func (m missing) outOfBase(found git.Whereabouts, disputed bool) (staged, files []local.Entry) {
	for _, v := range m.touched {
		path := v.base.Path
		branched := found.Branched[path] && (v.reverted() || found.BranchedBlobs[v.base.ID])
		if !found.OnDisk[path] && (found.Stashed[path] || branched || v.reverted() && disputed) {
			staged = append(staged, v.committed)
		}
	}
	files = slices.Clone(staged)
	for _, path := range m.gone {
		if found.OnDisk[path] {
			files = append(files, local.Entry{Path: path})
		}
	}
	return staged, files
}

// stashed returns the base's versions of the files whose uncommitted work is in the stash there.
func (m missing) stashed(found git.Whereabouts) (entries []local.Entry) {
	for _, v := range m.touched {
		if found.Stashed[v.base.Path] && !found.OnDisk[v.base.Path] {
			entries = append(entries, v.base)
		}
	}
	return entries
}

func newestStash(there git.State) string {
	if len(there.Stash) == 0 {
		return ""
	}
	return there.Stash[0]
}

func newestOwnStash(ctx context.Context, h commitGraph) string { return h.Resolve(ctx, "refs/stash") }

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}
