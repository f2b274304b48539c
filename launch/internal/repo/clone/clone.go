// Package clone gives each branch of a repository a clone of its own, copied
// from one local cache so that only new commits cross the network.
package clone

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/program"
	"aid/launch/internal/spelling"
	"aid/launch/internal/state"
	"aid/launch/internal/textfile"
)

// submoduleTimeout keeps a remote that does not answer from holding up a build.
const submoduleTimeout = 10 * time.Minute

// Store is the clones and caches under one folder.
type Store struct {
	Root string
	Git  program.Program
	// Asking is called before git is given the terminal. If it is nil, git never is.
	Asking func()
}

// Dir is where the clone of repo's branch is, or would be.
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

// Make creates the clone of repo's branch, which appears whole or not at all.
func (s Store) Make(ctx context.Context, repo spelling.Repo) (made Result, err error) {
	url, defaultBranch, err := s.reach(ctx, repo)
	if err != nil {
		return Result{}, err
	}
	cache, dir := s.cache(repo), s.Dir(repo)
	unlock, err := state.Lock(ctx, cache+".lock")
	if err != nil {
		return Result{}, err
	}
	defer unlock()

	tmp := dir + ".new"
	defer func() { _ = removeAll(tmp) }() // the next clone tries again
	err = errors.Join(os.MkdirAll(filepath.Dir(dir), 0o700), removeAll(tmp))
	git := func(in string, args ...string) {
		if err == nil {
			_, err = s.Git.Output(ctx, append([]string{"-C", in}, args...)...)
		}
	}
	git(s.Root, "init", "--quiet", "--bare", cache)
	// A detached gc would repack under the copy that follows.
	git(s.Root, "--git-dir", cache, "-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false",
		"fetch", "--quiet", "--prune", "--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	git(s.Root, "--git-dir", cache, "symbolic-ref", "HEAD", "refs/heads/"+defaultBranch)
	// With hard links, a container could change or chown the cache's own files.
	git(s.Root, "clone", "--quiet", "--no-hardlinks", "--no-checkout", "--origin", "origin", cache, tmp)
	git(tmp, "remote", "set-url", "origin", url)
	git(tmp, "config", "push.autoSetupRemote", "true")
	// This tells the guard which tags came from the remote.
	git(tmp, "-c", "gc.auto=0", "-c", "maintenance.auto=false", "fetch", "--quiet", ".", "refs/tags/*:refs/dl/tags/*")
	has := func(ref string) bool {
		_, err := s.Git.Output(ctx, "-C", tmp, "show-ref", "--verify", "--quiet", ref)
		return err == nil
	}
	checkout := func(args ...string) {
		git(tmp, append([]string{"-c", "core.hooksPath=" + os.DevNull, "checkout", "--quiet"}, args...)...)
	}
	switch upstream, tag := "refs/remotes/origin/"+repo.Branch, "refs/tags/"+repo.Branch; {
	case has(upstream):
		checkout("--track", "-B", repo.Branch, upstream)
	case has(tag):
		checkout("--detach", tag)
	default:
		made.NewBranch = true
		checkout("--no-track", "-b", repo.Branch, "refs/remotes/origin/"+defaultBranch)
	}
	if err == nil {
		made.Warnings = s.complete(ctx, tmp)
		err = ctx.Err()
	}
	if err == nil {
		err = os.Rename(tmp, dir)
	}
	if err != nil {
		return Result{}, fault.New(fault.NoLaunch, "cannot clone %s: %w", repo.Key(), err).
			WithHint("try again; the cache in " + cache + " is safe to delete")
	}
	return made, nil
}

// complete runs the post-checkout hook of the clone in dir, and checks out its
// submodules. The clone is of use without either, so a failure is only a warning.
func (s Store) complete(ctx context.Context, dir string) (warnings []string) {
	// With no argument, checkout changes nothing and runs the hook.
	if _, err := s.Git.Output(ctx, "-C", dir, "checkout", "--quiet"); err != nil {
		warnings = append(warnings, "the post-checkout hook failed: "+err.Error())
	}
	if _, err := os.Stat(filepath.Join(dir, ".gitmodules")); err != nil {
		return warnings
	}
	ctx, cancel := context.WithTimeout(ctx, submoduleTimeout)
	defer cancel()
	_, err := s.Git.Output(ctx, "-C", dir, "submodule", "--quiet", "update", "--init", "--recursive")
	if err == nil {
		// This tells the guard which commits and tags came from the remotes.
		_, err = s.Git.Output(ctx, "-C", dir, "submodule", "--quiet", "foreach", "--recursive",
			"git fetch --quiet --no-recurse-submodules . '+refs/tags/*:refs/dl/tags/*' +HEAD:refs/dl/checkout")
	}
	if err != nil {
		warnings = append(warnings, "not all submodules are checked out: "+err.Error())
	}
	return warnings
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
	config, _ := textfile.Read(filepath.Join(dir, ".git", "config"))
	for line := range strings.Lines(config) {
		if key, url, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "url" && Names(strings.TrimSpace(url), repo) {
			return true
		}
	}
	return false
}

// Names reports whether url is one of repo's.
func Names(url string, repo spelling.Repo) bool {
	if filepath.IsAbs(url) {
		url = "file://" + url
	}
	parsed, err := spelling.Parse(url)
	other, ok := parsed.(spelling.Repo)
	return err == nil && ok && other.Key() == repo.Key()
}
