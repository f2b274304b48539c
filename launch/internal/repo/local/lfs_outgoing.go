package local

import (
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/git"
)

// LFSContent is what this machine has of the Git LFS objects that a snapshot needs.
type LFSContent struct {
	Stock git.LFSStock
	// Incomplete means that the snapshot needs others too.
	Incomplete bool

	sources map[git.LFSObject]lfsSource
}

// lfsSource is a path in the checkout, and the files on this disk that have the size of its content.
type lfsSource struct {
	path  string
	files []string
}

// LFSContent finds the objects of a snapshot's committed, staged and working files, and none of its history's.
// It starts no process for a repository that does not use Git LFS.
func (o Outgoing) LFSContent(ctx context.Context, snapshot Parts, files Files) (LFSContent, error) {
	if !o.usesLFS(files) {
		return LFSContent{}, nil
	}
	listed, err := o.repo.git.run(ctx, "rev-list", "--objects", "--missing=allow-any", "--filter=blob:limit="+strconv.Itoa(maxPointer),
		snapshot.Files, snapshot.Staged, snapshot.Committed, "--")
	if err != nil {
		return LFSContent{}, err
	}
	var ids []string
	paths := map[string]string{}
	for line := range strings.Lines(listed) {
		id, file, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		ids, paths[id] = append(ids, id), file
	}
	pointers, err := o.repo.History().readPointers(ctx, ids)
	content, store := LFSContent{sources: map[git.LFSObject]lfsSource{}}, o.repo.LFSStore(ctx)
	for id, pointer := range pointers {
		// The working file serves if the store has been cleared. An extension is a filter, and none runs there.
		found := slices.DeleteFunc([]string{store.File(pointer.Object), filepath.Join(o.repo.Top, paths[id])}, func(file string) bool {
			info, err := os.Stat(file)
			return err != nil || !info.Mode().IsRegular() || info.Size() != pointer.Size
		})
		if _, seen := content.sources[pointer.Object]; seen {
			continue
		} else if pointer.extended || len(found) == 0 || !store.Has(pointer) && !holds(found[0], pointer.Object) {
			content.Incomplete = true
			continue
		}
		content.sources[pointer.Object] = lfsSource{paths[id], found}
		content.Stock = append(content.Stock, git.LFSItem{Object: pointer.Object, Size: pointer.Size})
	}
	slices.SortFunc(content.Stock, func(a, b git.LFSItem) int { return cmp.Compare(a.Object, b.Object) })
	return content, err
}

func (o Outgoing) usesLFS(files Files) bool {
	namesLFS := func(file string) bool {
		if path.Base(file) != ".gitattributes" {
			return false
		}
		text, _ := os.ReadFile(filepath.Join(o.repo.Top, file)) // a deleted one names nothing
		return strings.Contains(string(text), "filter=lfs")
	}
	return localhost.IsDir(filepath.Join(o.repo.Common, "lfs")) || slices.ContainsFunc(files.Tracked, namesLFS) || slices.ContainsFunc(files.Untracked, namesLFS)
}

// Open opens the content of an object of the stock, having checked it against its id. The caller must close it.
func (c LFSContent) Open(object git.LFSObject) (io.ReadCloser, error) {
	source := c.sources[object]
	for _, file := range source.files {
		if holds(file, object) {
			return os.Open(file)
		}
	}
	return nil, fault.New(fault.NoLaunch, "cannot send %s: its Git LFS object here %w", source.path, ErrDamagedLFS).
		WithHint("git lfs fsck sets it aside, and git lfs pull gets it again")
}
