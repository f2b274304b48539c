// Package clone gives each branch or pull request of a repository a clone of its own,
// copied from one local cache so that only new commits cross the network.
package clone

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/program"
	"aid/launch/internal/spelling"
	"aid/launch/internal/state"
	"aid/launch/internal/textfile"
)

// Store is the clones and caches under one folder.
type Store struct {
	Root string
	Git  program.Program
	// Asking is called before git is given the terminal. If it is nil, git never is.
	Asking func()
}

// Dir is where the clone of repo's branch or pull request is, or would be.
func (s Store) Dir(repo spelling.Repo) string {
	return filepath.Join(s.Root, "clones", folderName(repo, repo.Key()+"\x00"+repo.Branch))
}

// Owns reports whether dir is one of the store's clones.
func (s Store) Owns(dir string) bool {
	parent, err1 := os.Stat(filepath.Dir(dir))
	clones, err2 := os.Stat(filepath.Join(s.Root, "clones"))
	return err1 == nil && err2 == nil && os.SameFile(parent, clones)
}

func (s Store) cache(repo spelling.Repo) string {
	return filepath.Join(s.Root, "cache", folderName(repo, repo.Key()))
}

func folderName(repo spelling.Repo, key string) string {
	sum := sha256.Sum256([]byte(key))
	return devpod.FolderID(repo.Name()) + "-" + hex.EncodeToString(sum[:8])
}

// Result is what the user should know of a new clone.
type Result struct {
	// NewBranch means that the remote lacks the branch.
	NewBranch bool
	Warnings  []string
}

// Make creates the clone of repo's branch or pull request, which appears whole or not at all.
func (s Store) Make(ctx context.Context, repo spelling.Repo) (made Result, err error) {
	from, err := s.reach(ctx, repo)
	if err != nil {
		return Result{}, err
	}
	cache, dir := s.cache(repo), s.Dir(repo)
	unlock, err := state.Lock(ctx, cache+".lock")
	if err != nil {
		return Result{}, err
	}
	defer unlock()

	d := &draft{git: s.Git, dir: dir + ".new"}
	defer func() { _ = removeAll(d.dir) }() // the next clone tries again
	d.err = errors.Join(os.MkdirAll(filepath.Dir(dir), 0o700), removeAll(d.dir))
	d.copyThrough(ctx, cache, from)
	note := origin{URL: spelling.Redact(from.url), Branch: repo.Branch, WithoutLogin: true}
	if pull, ok := repo.Pull(); ok {
		note.PullHead, note.ChangesDevcontainer = d.checkOutPull(ctx, pull, from.defaultBranch)
	} else {
		made = d.checkOutBranch(ctx, repo.Branch, from.defaultBranch)
	}
	if err = d.err; err == nil {
		made.Warnings = append(made.Warnings, checkOutSubmodules(ctx, s.Git, d.dir, repo)...)
		err = ctx.Err()
	}
	if err == nil {
		var notice string
		if notice, err = RemoveLogin(d.dir); notice != "" {
			made.Warnings = append(made.Warnings, repo.Name()+": "+notice)
		}
	}
	if err == nil {
		err = note.save(ctx, dir)
	}
	if err == nil {
		err = os.Rename(d.dir, dir)
	}
	if err != nil {
		return Result{}, fault.New(fault.NoLaunch, "cannot clone %s: %w", repo.Key(), err).
			WithHint("try again; the cache in " + cache + " is safe to delete")
	}
	return made, nil
}

// Remove deletes one of the store's clones. It is moved aside first, so that
// what a container's user owns, and this one cannot delete, is never reused.
func Remove(dir string) (left string, err error) {
	left, err = os.MkdirTemp(filepath.Dir(dir), "removed-")
	if err != nil {
		return dir, err
	}
	if err := errors.Join(os.Remove(left), os.Rename(dir, left)); err != nil {
		return dir, err
	}
	_ = os.Remove(originFile(dir).Path) // one that is left is replaced with the next clone
	return left, removeAll(left)
}

// removeAll is os.RemoveAll for a tree that may have read-only folders, as Go's
// module cache does.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// Whatever cannot be made writable shows in the second removal's error.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Holds reports whether the checkout in dir has repo as a remote. It reads the
// file itself, since git refuses a folder that devpod has given to another user.
func Holds(dir string, repo spelling.Repo) bool {
	return slices.ContainsFunc(remoteURLs(readGitFile(dir, "config")), func(url string) bool { return Names(url, repo) })
}

// Names reports whether url is one of repo's.
func Names(url string, repo spelling.Repo) bool {
	other, ok := parseURL(url)
	return ok && other.Key() == repo.Key()
}

func parseURL(url string) (spelling.Repo, bool) {
	if filepath.IsAbs(url) {
		url = "file://" + url
	}
	parsed, err := spelling.Parse(url)
	repo, ok := parsed.(spelling.Repo)
	return repo, ok && err == nil
}

// readGitFile returns a file of the git folder in dir, or "". A container may have
// put anything there, and opening a pipe would block.
func readGitFile(dir, name string) string {
	path := filepath.Join(dir, ".git", name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := textfile.Read(path)
	return text
}

func remoteURLs(config string) (urls []string) {
	for line := range strings.Lines(config) {
		if key, url, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "url" {
			urls = append(urls, strings.TrimSpace(url))
		}
	}
	return urls
}
