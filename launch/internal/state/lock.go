package state

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 20 * time.Millisecond

// Lock waits for the lock at path. The kernel frees it if the process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	return take(path, func(l *flock.Flock) (bool, error) { return l.TryLockContext(ctx, lockPoll) })
}

// Share waits for a shared lock at path, which any number of processes can hold.
func Share(ctx context.Context, path string) (unlock func(), err error) {
	return take(path, func(l *flock.Flock) (bool, error) { return l.TryRLockContext(ctx, lockPoll) })
}

// TryLock is Lock without the wait: unlock is nil if someone holds the lock.
func TryLock(path string) (unlock func(), err error) {
	return take(path, (*flock.Flock).TryLock)
}

func take(path string, try func(*flock.Flock) (bool, error)) (func(), error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, writeError(path, err)
	}
	lock := flock.New(path)
	if held, err := try(lock); !held {
		return nil, writeError(path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
