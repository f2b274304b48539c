package watch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// A sweep comes each sweepEvery, and stops after sweepFor. So it takes 2% of a processor, whatever the checkout's size.
	sweepEvery = 500 * time.Millisecond
	sweepFor   = 10 * time.Millisecond
	// maxRecent is how many of the folders that changed last are looked at in every sweep.
	maxRecent = 16
)

// sweeper finds changes by looking at folders in turn. The zero value has none.
type sweeper struct {
	seen map[string]listing
	// queue has the folders whose turn is still to come in this round.
	queue, recent []string
	ticker        *time.Ticker
}

// listing has a folder's entries by name.
type listing map[string]stamp

// stamp changes when a file does. That of a folder never does.
type stamp struct {
	mode           os.FileMode
	size, modified int64
}

func stampOf(info os.FileInfo) stamp {
	if info.IsDir() {
		return stamp{mode: os.ModeDir}
	}
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano()}
}

func list(folder string) listing {
	entries, _ := os.ReadDir(folder) // one that is gone has none
	found := make(listing, len(entries))
	for _, entry := range entries {
		if entry.IsDir() {
			found[entry.Name()] = stamp{mode: os.ModeDir}
		} else if info, err := entry.Info(); err == nil {
			found[entry.Name()] = stampOf(info)
		}
	}
	return found
}

func (s *sweeper) add(folder string) {
	if s.seen == nil {
		s.seen, s.ticker = map[string]listing{}, time.NewTicker(sweepEvery)
	}
	s.seen[folder] = list(folder)
}

func (s *sweeper) remove(folder string) { delete(s.seen, folder) }

// refresh looks again at one entry of a folder that is swept, and returns how many that folder has.
func (s *sweeper) refresh(path string) int {
	entries, name := s.seen[filepath.Dir(path)], filepath.Base(path)
	if info, err := os.Lstat(path); err == nil {
		entries[name] = stampOf(info)
	} else {
		delete(entries, name)
	}
	return len(entries)
}

// due delivers when it is time for a sweep, and never if there is nothing to sweep.
func (s *sweeper) due() <-chan time.Time {
	if len(s.seen) == 0 {
		return nil
	}
	return s.ticker.C
}

// sweep returns the paths that have changed in the folders at which it has had time to look.
func (s *sweeper) sweep() (changed []string) {
	for _, folder := range slices.Clone(s.recent) {
		changed = append(changed, s.look(folder)...)
	}
	if len(s.queue) == 0 {
		s.queue = slices.Collect(maps.Keys(s.seen))
	}
	for start := time.Now(); len(s.queue) > 0; {
		changed, s.queue = append(changed, s.look(s.queue[0])...), s.queue[1:]
		if time.Since(start) > sweepFor {
			break
		}
	}
	return changed
}

func (s *sweeper) look(folder string) (changed []string) {
	before, ok := s.seen[folder]
	if !ok {
		return nil
	}
	now := list(folder)
	s.seen[folder] = now
	for name, is := range now {
		if was, ok := before[name]; !ok || was != is {
			changed = append(changed, filepath.Join(folder, name))
		}
		delete(before, name)
	}
	for name := range before {
		changed = append(changed, filepath.Join(folder, name))
	}
	if len(changed) > 0 && !slices.Contains(s.recent, folder) {
		s.recent = append(s.recent[max(len(s.recent)+1-maxRecent, 0):], folder)
	}
	return changed
}
