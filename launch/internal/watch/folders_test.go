package watch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// A budget stands for kqueue here, and the test plays the part of its reports.
func TestSweepBacksKqueueUp(t *testing.T) {
	const budget = 3
	dir, f := t.TempDir(), newFolders(budget)
	defer f.close()
	if f.system == nil {
		t.Skip("the system has no watcher to spare")
	}
	create := func(name string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	f.add(dir)
	f.reported(create("reported"))
	missed := create("missed")
	if got := f.sweeper.sweep(); !slices.Equal(got, []string{missed}) || f.costs[dir] == 0 {
		t.Errorf("the sweep found %q in a folder that costs %d", got, f.costs[dir])
	}

	f.reported(create("too many"))
	if watched := f.system.WatchList(); len(watched) > 0 || f.budget != budget {
		t.Errorf("past the budget, %q is watched and %d is left", watched, f.budget)
	}
	if later := create("later"); !slices.Equal(f.sweeper.sweep(), []string{later}) {
		t.Error("the folder is no longer swept")
	}
}

func TestKqueueIsKeptFromALinkToAFIFO(t *testing.T) {
	targets := t.TempDir()
	if err := errors.Join(syscall.Mkfifo(targets+"/fifo", 0o600), os.WriteFile(targets+"/file", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	f := newFolders(100)
	defer f.close()
	if f.system == nil {
		t.Skip("the system has no watcher to spare")
	}
	for target, want := range map[string]bool{"fifo": false, "file": true, ".": true} {
		dir := t.TempDir()
		if err := os.Symlink(filepath.Join(targets, target), dir+"/link"); err != nil {
			t.Fatal(err)
		}
		f.add(dir)
		if watched := slices.Contains(f.system.WatchList(), dir); watched != want || f.sweeper.seen[dir] == nil {
			t.Errorf("with a link to %q: watched is %v, and the sweep has %v", target, watched, f.sweeper.seen[dir])
		}
	}
}
