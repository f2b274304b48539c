// Package recent remembers when each workspace was last used. It keeps that as the
// modification time of an empty file, so an update is one system call and needs no
// lock.
package recent

import (
	"net/url"
	"os"
	"path/filepath"
	"time"
)

// Log is a folder of such files. The times are only a convenience, so its methods
// ignore errors.
type Log string

// Touch notes that name is being used.
func (l Log) Touch(name string) {
	now := time.Now()
	if os.Chtimes(l.path(name), now, now) == nil {
		return
	}
	if os.MkdirAll(string(l), 0o700) == nil && os.WriteFile(l.path(name), nil, 0o600) == nil {
		_ = os.Chtimes(l.path(name), now, now)
	}
}

// Forget drops name.
func (l Log) Forget(name string) { _ = os.Remove(l.path(name)) }

// Times returns when each name was last used.
func (l Log) Times() map[string]time.Time {
	times := make(map[string]time.Time)
	entries, _ := os.ReadDir(string(l))
	for _, entry := range entries {
		name, err1 := url.QueryUnescape(entry.Name())
		info, err2 := entry.Info()
		if err1 == nil && err2 == nil {
			times[name] = info.ModTime()
		}
	}
	return times
}

func (l Log) path(name string) string { return filepath.Join(string(l), url.QueryEscape(name)) }
