package transfer

import (
	"context"
	"errors"
	"io"
	"slices"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// fetchLFS stores here the Git LFS objects that the fetched work points to. Call it before
// any ref is made of that work, and before any file changes.
func (p puller) fetchLFS(ctx context.Context) error {
	if !p.there.LFS {
		return nil
	}
	files, pointers, err := p.Repo.Objects().LFSPointers(ctx, p.there.Now.ID)
	if err != nil || len(pointers) == 0 {
		return err
	}
	store := p.Repo.LFSStore(ctx)
	var wanted []git.LFSObject
	for _, pointer := range slices.DeleteFunc(pointers, store.Has) {
		wanted = append(wanted, pointer.Object)
	}
	// What the workspace lacks too was not made there, so git-lfs gets it from the remote as usual.
	if _, err := p.downloadLFS(ctx, p.pipe, p.there.Dir, store, wanted); err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file local.LFSFile) bool { return !store.Has(file.LFSPointer) })
	if len(files) > 0 && !p.Repo.ChecksOutLFS(ctx) {
		p.UI.Warn(onlyPointers(files, store))
	}
	return nil
}

// downloadLFS adds to store those of wanted that the repository in dir has, and counts them.
func (p Peer) downloadLFS(ctx context.Context, pipe remote.Runner, dir string, store local.LFSStore, wanted []git.LFSObject) (added int, err error) {
	if len(wanted) == 0 {
		return 0, nil
	}
	defer p.UI.Progress("fetching the Git LFS files on " + p.Label)()
	slices.Sort(wanted)
	progress := meter{show: p.Detail}
	err = git.ReadLFS(ctx, pipe, dir, slices.Compact(wanted), func(object git.LFSObject, content io.Reader) error {
		added++
		progress.Reader = content
		return store.Add(object, &progress)
	})
	if errors.Is(err, local.ErrDamagedLFS) {
		err = fault.New(fault.Failed, "on %s, %w", p.Label, err).WithHint("no file was changed; git lfs fsck, run in " + dir + " there, sets it aside")
	}
	return added, err
}

// uploadLFS sends those of the objects that the workspace lacks.
func (p Peer) uploadLFS(ctx context.Context, to git.Copy, content local.LFSContent) error {
	defer p.UI.Progress("sending the Git LFS files to " + p.Label)()
	progress := meter{show: p.Detail}
	return to.StockLFS(ctx, p.Copies, content.Stock, func(object git.LFSObject) (io.ReadCloser, error) {
		file, err := content.Open(object)
		progress.Reader = file
		return struct {
			io.Reader
			io.Closer
		}{&progress, file}, err
	})
}

func onlyPointers(files []local.LFSFile, store local.LFSStore) string {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return "Git LFS is not set up here, so you get only a pointer for " + git.FirstFew(paths) +
		"; the content of " + paths[0] + " is in " + store.File(files[0].Object) +
		"\nhint: install git-lfs; then git lfs install && git lfs checkout fills in the files that git tracks"
}
