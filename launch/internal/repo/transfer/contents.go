package transfer

import (
	"cmp"
	"context"
	"io"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// contents are what a snapshot's id does not settle: which of its files a partial clone has, and which Git LFS objects are here.
type contents struct {
	// partial is nil for a full clone.
	partial *git.Partial
	lfs     local.LFSContent
}

func gatherContents(ctx context.Context, repo *local.Repository, snapshot local.Parts, files local.Files) (contents, error) {
	partial, err1 := repo.Outgoing().Partial(ctx)
	lfs, err2 := repo.Outgoing().LFSContent(ctx, snapshot, files)
	return contents{partial, lfs}, cmp.Or(err1, err2)
}

// areIn reports whether a copy has been given all of c.
func (c contents) areIn(there git.State) bool {
	return (c.partial == nil || c.partial.Digest() == there.Partial) && !c.lacksLFS(there)
}

func (c contents) lacksLFS(there git.State) bool {
	return len(c.lfs.Stock) > 0 && c.lfs.Stock.Digest() != there.Stocked
}

// supply sends ahead the Git LFS objects that a delivery needs, notes c in it, and returns its pack.
// The first of wants is its snapshot. The caller must close the pack.
func (p Peer) supply(ctx context.Context, d *git.Delivery, c contents, wants []string, there git.State, to git.Copy) (io.ReadCloser, error) {
	if c.lacksLFS(there) {
		if err := p.uploadLFS(ctx, to, c.lfs); err != nil {
			return nil, err
		}
		d.Stocked = c.lfs.Stock.Digest()
	}
	d.Pointers = c.lfs.Incomplete
	has := git.Known{Commits: there.Has, Shallow: there.Shallow}
	if d.Partial = c.partial; c.partial == nil {
		return p.Repo.Objects().Pack(ctx, wants, has)
	}
	// With other patterns, the copy may lack even the files that have not changed.
	since := there.Sent.ID
	if c.partial.Digest() != there.Partial {
		since = ""
	}
	return p.Repo.Objects().PackPartial(ctx, wants, since, has)
}
