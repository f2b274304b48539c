package transfer

import (
	"context"
	"path"

	"aid/launch/internal/repo/local"
	"aid/launch/internal/secret"
)

// carriedFiles recognises the files that were carried there, so that none comes back into git.
type carriedFiles struct{ roots, blobs, secretNames map[string]bool }

func (l ledger) carried() carriedFiles {
	c := carriedFiles{setOf(l.carriedRoots()), setOf(l.CarriedBlobs), map[string]bool{}}
	for root := range c.roots {
		c.secretNames[path.Base(root)] = secret.Name(path.Base(root))
	}
	return c
}

// hasPath reports whether a file is where one was carried. A secret may have been moved and edited, so its name is enough.
func (c carriedFiles) hasPath(file local.Entry) bool {
	for name := file.Path; name != "." && name != "/"; name = path.Dir(name) {
		if c.roots[name] {
			return true
		}
	}
	return c.secretNames[path.Base(file.Path)] && !file.IsLink()
}

// isCarried reports whether a file of theirs is a carried one, or a copy. What the tree known has is
// neither: a path that the user has added, or content that is just as its committed template.
func (p puller) isCarried(ctx context.Context, c carriedFiles, file local.Entry, known string) bool {
	h := p.Repo.History()
	return file.Exists() && (c.hasPath(file) && !h.HasPath(ctx, known, file.Path) || c.blobs[file.ID] && !h.HasBlob(ctx, known, file.ID))
}

// checkNoneCarried refuses a new commit that has a carried file. known is an older commit of theirs.
func (p puller) checkNoneCarried(ctx context.Context, known string) error {
	h, carried := p.Repo.History(), p.ledger.carried()
	if len(carried.roots) == 0 || p.theirs.Head == known {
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
	for _, d := range introduced {
		if p.isCarried(ctx, carried, d.To, "HEAD") {
			return p.setAside(ctx, "a commit there has "+listFiles([]string{d.To.Path})+", which was carried there or is like a file that was, and must not enter your history",
				"have that file taken out of the commits there, as with git rm --cached and git commit --amend, and pull again")
		}
	}
	return nil
}

// withoutCarried takes out of the merge the carried files that are uncommitted there, and their copies.
func (p puller) withoutCarried(ctx context.Context, s sides) (_ sides, err error) {
	h, carried := p.Repo.History(), p.ledger.carried()
	if len(carried.roots) == 0 {
		return s, nil
	}
	// Each goes back to its committed version, if it has one, in the base too.
	var committed []local.Entry
	seen := map[string]bool{}
	for _, trees := range [][2]string{{s.theirs.Committed, s.theirs.Files}, {s.theirs.Committed, s.theirs.Staged}, {s.base.Committed, s.base.Files}} {
		differences, err := h.Differences(ctx, trees[0], trees[1])
		if err != nil {
			return s, err
		}
		for _, d := range differences {
			if !seen[d.To.Path] && p.isCarried(ctx, carried, d.To, s.sendable.Files) {
				seen[d.To.Path], committed = true, append(committed, d.From)
				if !carried.roots[d.To.Path] {
					s.carried = append(s.carried, d.To.Path)
				}
			}
		}
	}
	if s.base, err = h.Edit(ctx, s.base, committed, committed); err != nil {
		return s, err
	}
	s.theirs, err = h.Edit(ctx, s.theirs, committed, committed)
	return s, err
}
