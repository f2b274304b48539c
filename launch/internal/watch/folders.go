package watch

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// folders are those whose entries are watched. Each that the system cannot watch is swept.
type folders struct {
	// system is nil if it has no watcher to spare. The two channels are then nil too.
	system *fsnotify.Watcher
	events <-chan fsnotify.Event
	errors <-chan error
	// costs has what each folder takes of the budget, which is 0 if it is swept.
	costs   map[string]int
	budget  int
	sweeper sweeper
	// sweepAll has the sweep back the system up. With kqueue, fsnotify misses changes to a link, new
	// entries that sort after a dangling one, and writes in a folder that has replaced a moved one.
	sweepAll bool
}

// systemBudget is how many entries the system is asked to watch. inotify takes one watch for a folder, and refuses
// when it has none left. kqueue takes an open file for each entry, and other programs need those too.
func systemBudget() int {
	if runtime.GOOS == "linux" {
		return math.MaxInt
	}
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // with 0, all is swept
	return int(min(limit.Cur/2, 20_000))
}

// newFolders has the system watch up to budget entries. Only kqueue has such a limit.
func newFolders(budget int) *folders {
	f := &folders{costs: map[string]int{}, sweepAll: budget < math.MaxInt}
	if system, err := fsnotify.NewWatcher(); err == nil {
		f.system, f.events, f.errors, f.budget = system, system.Events, system.Errors, budget
	}
	return f
}

func (f *folders) close() {
	if f.system != nil {
		_ = f.system.Close()
	}
}

// add watches a folder, and returns its entries. For anything else, a link included, it does nothing.
func (f *folders) add(folder string) []os.DirEntry {
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(folder) // one that cannot be read has none
	if _, known := f.costs[folder]; known {
		return entries
	}
	if cost := len(entries) + 1; cost <= f.budget && !f.mayBlock(folder, entries) && f.system.Add(folder) == nil {
		f.costs[folder], f.budget = cost, f.budget-cost
	} else {
		f.costs[folder] = 0
	}
	if f.sweepAll || f.costs[folder] == 0 {
		f.sweeper.add(folder)
	}
	// An entry may have come before the watch began.
	entries, _ = os.ReadDir(folder)
	return entries
}

// mayBlock reports whether watching a folder may never return. For kqueue, fsnotify opens what each link
// leads to, and the open of a FIFO waits for a writer. A link that appears later holds up only
// fsnotify's own goroutine, and the sweep goes on.
func (f *folders) mayBlock(folder string, entries []os.DirEntry) bool {
	return f.sweepAll && slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if entry.Type() != os.ModeSymlink {
			return false
		}
		target, err := os.Stat(filepath.Join(folder, entry.Name()))
		return err == nil && !target.Mode().IsRegular() && !target.IsDir()
	})
}

// reported takes note of a change that the system has reported, so that the sweep does not report it again.
// kqueue opens each new entry too, so a folder that outgrows the budget is left to the sweep.
func (f *folders) reported(path string) {
	folder := filepath.Dir(path)
	if !f.sweepAll || f.costs[folder] == 0 {
		return
	}
	cost := f.sweeper.refresh(path) + 1
	if f.budget += f.costs[folder]; cost > f.budget {
		_ = f.system.Remove(folder) // it may be gone
		cost = 0
	}
	f.costs[folder], f.budget = cost, f.budget-cost
}

// removeTree stops watching a folder and those below it. The system would go on using their old names after a move.
func (f *folders) removeTree(top string) {
	if _, known := f.costs[top]; !known {
		return
	}
	for folder, cost := range f.costs {
		if folder != top && !strings.HasPrefix(folder, top+"/") {
			continue
		}
		delete(f.costs, folder)
		if f.budget += cost; cost > 0 {
			_ = f.system.Remove(folder) // the watch of a deleted folder has gone with it
			for name := range f.sweeper.seen[folder] {
				_ = f.system.Remove(filepath.Join(folder, name)) // kqueue keeps the entries of a moved one open
			}
		}
		f.sweeper.remove(folder)
	}
}
