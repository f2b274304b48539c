package transfer

import (
	"cmp"
	"context"
	"path"
	"slices"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// vet makes sure that nothing in the fetched work can widen what later leaves this machine. It comes
// before every way in which that work reaches the checkout: a landing, a branch, or a merge by hand.
// local.Files sees to the rules for ignoring files.
func (p puller) vet(ctx context.Context) error {
	h := p.history
	known, _ := p.lastKnown(ctx)
	before, err := h.Read(ctx, known)
	if err != nil { // there is none, or git has pruned it
		if before, err = h.Snapshot(ctx, "", h.Shared(ctx, h.Resolve(ctx, "HEAD"), p.theirs.Head), "", ""); err != nil {
			return err
		}
	}
	for _, trees := range slices.Compact([][2]string{{before.Files, p.theirs.Files}, {before.Committed, p.theirs.Committed}}) {
		if err := p.vetChanges(ctx, trees[0], trees[1]); err != nil {
			return err
		}
	}
	return p.checkNoneCarried(ctx, before.Head)
}

// vetChanges records the links that they have made, and refuses attributes that turn off one of the user's filters.
func (p puller) vetChanges(ctx context.Context, from, to string) error {
	differences, err := p.history.Differences(ctx, from, to)
	if err != nil {
		return err
	}
	var entries []local.Entry
	for _, d := range differences {
		entries = append(entries, d.To)
	}
	if err := p.Repo.RememberLinks(entries); err != nil {
		return err
	}
	if !slices.ContainsFunc(entries, func(e local.Entry) bool { return path.Base(e.Path) == ".gitattributes" }) {
		return nil
	}
	file, filter, err := p.Repo.Unfiltered(ctx, from, to)
	if err != nil || file == "" {
		return err
	}
	return p.setAside(ctx, "the work there turns off the filter "+filter+" for "+listFiles([]string{file})+", which would then be sent as it is on disk",
		"revert that in .gitattributes there, or make the same change here, and pull again")
}

// checkNoneCarried refuses a new commit that has a carried file, under its own name or as a copy. known is an older commit of theirs.
func (p puller) checkNoneCarried(ctx context.Context, known string) error {
	h, roots := p.history, p.ledger.carriedRoots()
	if len(roots) == 0 || p.theirs.Head == known {
		return nil
	}
	commits, err := h.Commits(ctx, []string{p.theirs.Head}, "HEAD", "--branches", "--remotes", known)
	if err != nil || len(commits) == 0 {
		return err
	}
	introduced, err := h.Introduced(ctx, commits)
	if err != nil {
		return err
	}
	isRoot, contents := setOf(roots), p.Repo.BlobsOf(roots)
	for _, d := range introduced {
		file := d.To
		// A path that the user has committed since is no secret, and nor is a file that is just as its committed template.
		if file.Exists() && (isUnder(isRoot, file.Path) && !h.HasPath(ctx, "HEAD", file.Path) || contents[file.ID] && !h.HasBlob(ctx, "HEAD", file.ID)) {
			return p.setAside(ctx, "a commit there has "+listFiles([]string{file.Path})+", which was carried there and must not enter your history",
				"have that file taken out of the commits there, as with git rm --cached and git commit --amend, and pull again")
		}
	}
	return nil
}

// withoutCarried drops from their side the carried files, which it has if it no longer ignores them.
func (p puller) withoutCarried(ctx context.Context, s sides) (sides, error) {
	isRoot := setOf(p.ledger.carriedRoots())
	if len(isRoot) == 0 {
		return s, nil
	}
	added := func(from, to string) (entries []local.Entry, err error) {
		differences, err := p.history.Differences(ctx, from, to)
		for _, d := range differences {
			if !d.From.Exists() && isUnder(isRoot, d.To.Path) && !p.history.HasPath(ctx, s.theirs.Committed, d.To.Path) {
				entries = append(entries, d.From)
			}
		}
		return entries, err
	}
	staged, err1 := added(s.base.Staged, s.theirs.Staged)
	files, err2 := added(s.base.Files, s.theirs.Files)
	var err3 error
	s.theirs, err3 = p.history.Edit(ctx, s.theirs, staged, files)
	return s, cmp.Or(err1, err2, err3)
}

// checkNoneTracked fails with the code InTheWay if a pull would make git track a file that is left out here.
// The landing would not notice, since it need not write that file.
func (p puller) checkNoneTracked(ctx context.Context, mine, result local.Parts) error {
	tracked, err := p.history.Differences(ctx, mine.Staged, result.Staged)
	if err != nil || len(tracked) == 0 {
		return err
	}
	entries, err := p.leftOut(ctx, git.Snapshot{ID: result.Staged}, mine)
	if len(entries) > 0 {
		return &git.Error{Code: git.InTheWay, Reason: entries[0].Path}
	}
	return err
}

// isUnder reports whether file is one of roots, or lies in one.
func isUnder(roots map[string]bool, file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if roots[file] {
			return true
		}
	}
	return false
}
