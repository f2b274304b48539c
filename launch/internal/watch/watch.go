// Package watch tells when a git checkout has changed, at next to no cost while it does not.
//
// The system reports the changes in as many folders as it can: see folders.go. The rest are swept
// in the background: see sweep.go. What git ignores is left out: see ignore.go. The holder
// runs this package in a workspace, so it imports nothing else of dl's.
package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// A burst of changes is reported once it has paused for quiet, or has gone on for patience.
	quiet    = 150 * time.Millisecond
	patience = 1500 * time.Millisecond
	// lockPatience is how long a report waits for a git that holds the index, and so may be half-way through a checkout.
	lockPatience = 15 * time.Second
)

// ErrGone is the error for a checkout that has been removed.
var ErrGone = errors.New("the checkout is gone")

// Checkout is one to be watched.
type Checkout struct {
	Top string
	// Also has the files that count even if git ignores them, as paths from Top.
	Also []string
	// Git is the program, and Environ its environment.
	Git     string
	Environ []string
}

// Watch calls changed once it is watching, and then after each change to a file, to the index
// or to HEAD. It may also do so needlessly. It returns when ctx ends or the checkout is gone.
func (c Checkout) Watch(ctx context.Context, changed func()) error {
	return c.watch(ctx, systemBudget(), changed)
}

type watcher struct {
	Checkout
	folders *folders
	// repositories has the checkout and those inside it, by their top folders.
	repositories map[string]*repository
	// gitFolders are the folders in which git keeps their state.
	gitFolders map[string]*repository

	// touched has the paths of the burst so far. They are true if something was made, removed or renamed there.
	touched map[string]bool
	// began is when that burst did.
	began time.Time
}

func (c Checkout) newWatcher(budget int) *watcher {
	return &watcher{Checkout: c, folders: newFolders(budget), repositories: map[string]*repository{}, gitFolders: map[string]*repository{}, touched: map[string]bool{}}
}

// watch is Watch with a budget, as for newFolders.
func (c Checkout) watch(ctx context.Context, budget int, changed func()) error {
	w := c.newWatcher(budget)
	defer w.folders.close()
	if w.addTrees(ctx, []string{c.Top}); w.repositories[c.Top] == nil {
		return ErrGone
	}
	changed()

	settled := time.NewTimer(quiet)
	settled.Stop()
	touch := func(path string, moved bool) {
		if !w.mayMatter(path, moved) {
			return
		}
		if len(w.touched) == 0 {
			w.began = time.Now()
		}
		if w.touched[path] = w.touched[path] || moved; time.Since(w.began) < patience {
			settled.Reset(quiet)
		}
	}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case event := <-w.folders.events:
			w.folders.reported(event.Name)
			touch(event.Name, event.Has(fsnotify.Create|fsnotify.Remove|fsnotify.Rename))
		case <-w.folders.errors: // events were lost
			touch(c.Top, true)
		case <-w.folders.sweeper.due():
			for _, path := range w.folders.sweeper.sweep() {
				touch(path, true)
			}
		case <-settled.C:
			switch {
			case !exists(filepath.Join(c.Top, ".git")):
				return ErrGone
			case w.gitIsBusy() && time.Since(w.began) < lockPatience:
				settled.Reset(quiet)
			case w.digest(ctx):
				changed()
				w.followIndex(ctx)
			}
		}
	}
}

// gitState has the names, in git's folders, of what a snapshot depends on.
var gitState = []string{"HEAD", "index", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "tables.list", "exclude"}

// mayMatter rules out what it can without asking git, such as each write to a log that is known to be ignored.
func (w *watcher) mayMatter(path string, moved bool) bool {
	if w.gitFolders[filepath.Dir(path)] != nil {
		return slices.Contains(gitState, filepath.Base(path))
	}
	return moved || filepath.Base(path) == ".gitignore" || !w.repositoryOf(path).knownToIgnore(path)
}

func (w *watcher) gitIsBusy() bool {
	return exists(filepath.Join(w.repositories[w.Top].gitDir, "index.lock"))
}

// digest ends a burst. It follows the folders that have come and gone, and reports whether anything has changed that counts.
func (w *watcher) digest(ctx context.Context) (changed bool) {
	var paths, trees []string
	for path := range w.touched {
		name, r := filepath.Base(path), w.gitFolders[filepath.Dir(path)]
		switch {
		case r != nil && name == "exclude", r == nil && (name == ".gitignore" || name == ".git"):
			if r == nil {
				r = w.repositoryOf(path)
			}
			r.forget()
			changed, trees = true, append(trees, r.top)
		case r != nil:
			changed, r.forced = true, nil
		default:
			if paths = append(paths, path); w.touched[path] {
				w.folders.removeTree(path)
			}
		}
	}
	for _, path := range w.notIgnored(ctx, paths) {
		if changed = true; w.touched[path] {
			trees = append(trees, path)
		}
	}
	clear(w.touched)
	w.addTrees(ctx, trees)
	return changed
}

// followIndex watches the ignored folders in which git has begun to track a file.
func (w *watcher) followIndex(ctx context.Context) {
	for _, r := range w.repositories {
		if r.forced == nil {
			r.readForced(ctx)
			for path := range r.forced {
				w.folders.add(path)
			}
		}
	}
}

// addTrees watches those of paths that are folders, and all that git does not ignore below them.
// It goes level by level, to ask git once for each.
func (w *watcher) addTrees(ctx context.Context, paths []string) {
	for seen := map[string]bool{}; len(paths) > 0; {
		var below []string
		for _, folder := range paths {
			if seen[folder] {
				continue
			}
			seen[folder] = true
			for _, entry := range w.folders.add(folder) {
				if entry.Name() == ".git" {
					w.addRepository(ctx, folder)
				} else if entry.IsDir() {
					below = append(below, filepath.Join(folder, entry.Name()))
				}
			}
		}
		paths = w.notIgnored(ctx, below)
	}
}

func (w *watcher) addRepository(ctx context.Context, top string) {
	r := openRepository(ctx, w.Checkout, top)
	if r == nil {
		return
	}
	w.repositories[top] = r
	for _, name := range []string{"", "logs", "reftable", "info"} {
		folder := filepath.Join(r.gitDir, name)
		w.gitFolders[folder] = r
		w.folders.add(folder)
	}
}

// repositoryOf returns the innermost repository that has path.
func (w *watcher) repositoryOf(path string) *repository {
	for folder := filepath.Dir(path); len(folder) > len(w.Top); folder = filepath.Dir(folder) {
		if r := w.repositories[folder]; r != nil {
			return r
		}
	}
	return w.repositories[w.Top]
}

func (w *watcher) notIgnored(ctx context.Context, paths []string) (kept []string) {
	groups := map[*repository][]string{}
	for _, path := range paths {
		r := w.repositoryOf(path)
		groups[r] = append(groups[r], path)
	}
	for r, group := range groups {
		if r != nil {
			kept = append(kept, r.notIgnored(ctx, group)...)
		}
	}
	return kept
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
