package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"

	"aid/launch/internal/localhost"
)

// watchOwnFiles calls changed once it is watching, and then whenever the list of places or a cached listing
// may have changed, until ctx ends. If the system has no watch to spare, it does so at intervals.
func watchOwnFiles(ctx context.Context, m localhost.Machine, changed func()) {
	places, listing := knownPlaces(m).Path, string(filesOf(m, "").seen())
	system, err := fsnotify.NewWatcher()
	if err == nil {
		defer system.Close()
		for _, folder := range []string{filepath.Dir(places), filepath.Dir(listing)} {
			err = errors.Join(err, os.MkdirAll(folder, 0o700), system.Add(folder))
		}
	}
	if err != nil {
		for ; ctx.Err() == nil; sleep(ctx, newSessionsEvery) {
			changed()
		}
		return
	}
	for changed(); ; {
		select {
		case event := <-system.Events:
			if event.Name == places || filepath.Ext(event.Name) == filepath.Ext(listing) {
				changed()
			}
		case <-system.Errors: // events were lost
			changed()
		case <-ctx.Done():
			return
		}
	}
}
