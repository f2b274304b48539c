package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"aid/launch/internal/repo/git"
)

// LFSStore is the folder in which git-lfs keeps the content of a repository's files. Using it needs no git-lfs.
type LFSStore struct{ folder string }

// LFSStore finds the repository's store, which may not exist yet.
func (r *Repository) LFSStore(ctx context.Context) LFSStore {
	folder, _ := r.git.run(ctx, "config", "lfs.storage") // it fails if that is not set
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(r.Common, cmp.Or(folder, "lfs"))
	}
	return LFSStore{folder}
}

// ChecksOutLFS reports whether git is set up to replace a pointer with its content.
func (r *Repository) ChecksOutLFS(ctx context.Context) bool {
	filters, _ := r.git.run(ctx, "config", "--get-regexp", `^filter\.lfs\.(smudge|process)$`, ".")
	return filters != ""
}

// IsNewLFSConfig reports whether an entry is a .lfsconfig that is neither on disk here, nor in a remote's history.
// A branch's history does not count, since a pull may have brought it.
func (r *Repository) IsNewLFSConfig(ctx context.Context, e Entry) bool {
	const name = ".lfsconfig"
	if !e.Exists() || !strings.EqualFold(e.Path, name) {
		return false
	}
	// Each fails if there is nothing to compare with.
	mine, _ := r.git.run(ctx, "hash-object", "--", name)
	past, _ := r.git.run(ctx, "log", "--format=", "--raw", "--no-abbrev", "--root", "--remotes", "--", name)
	return e.IsLink() || mine != e.ID && !strings.Contains(past, e.ID)
}

// Folder has all of the store's objects.
func (s LFSStore) Folder() string { return filepath.Join(s.folder, "objects") }

// File is where the store keeps an object.
func (s LFSStore) File(object git.LFSObject) string {
	return filepath.Join(s.Folder(), object.Path())
}

// Has reports whether the store has a pointer's content. Like git-lfs, it checks only the size.
func (s LFSStore) Has(pointer LFSPointer) bool {
	info, err := os.Stat(s.File(pointer.Object))
	return err == nil && info.Size() == pointer.Size
}

// HasIntact reads the object, and reports whether it matches its id.
func (s LFSStore) HasIntact(object git.LFSObject) bool { return holds(s.File(object), object) }

// holds reports whether a file has an object's content.
func holds(path string, object git.LFSObject) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return copyChecked(io.Discard, file, object) == nil
}

// ErrDamagedLFS is the cause of the error for content that does not match its id.
var ErrDamagedLFS = errors.New("does not match its SHA-256")

// Add stores an object if its content matches its id. It appears whole or not at all.
func (s LFSStore) Add(object git.LFSObject, content io.Reader) error {
	// git-lfs clears its folder tmp of what an interrupted transfer leaves.
	partial, final := filepath.Join(s.folder, "tmp", "dl-"+rand.Text()), s.File(object)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(partial), 0o777), os.MkdirAll(filepath.Dir(final), 0o777)); err != nil {
		return err
	}
	file, err := os.Create(partial)
	if err != nil {
		return err
	}
	defer os.Remove(partial)
	// It is synced because the workspace's may be deleted next.
	if err := cmp.Or(copyChecked(file, content, object), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, final)
}

func copyChecked(to io.Writer, content io.Reader, object git.LFSObject) error {
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, sum), content); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != string(object) {
		return fmt.Errorf("the Git LFS object %s %w", object, ErrDamagedLFS)
	}
	return nil
}
