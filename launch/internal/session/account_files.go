package session

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"

	"aid/launch/internal/localhost"
	"aid/launch/internal/state"
)

// accountFiles is the stem of this machine's files about one account: its cached listing, flags and locks.
type accountFiles string

func filesOf(m localhost.Machine, account string) accountFiles {
	return accountFiles(m.StatePath("holders.v1", shortHash(account)))
}

func (a *Account) files() accountFiles { return filesOf(a.opts.Machine, a.id) }

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

func (f accountFiles) path(kind string) string { return string(f) + "." + kind }

// firstTime sets a flag, and reports whether it was not set before. If it cannot be set, every time is the first.
func (f accountFiles) firstTime(kind string) bool {
	_ = os.MkdirAll(filepath.Dir(f.path(kind)), 0o700)
	file, err := os.OpenFile(f.path(kind), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close()
	}
	return !errors.Is(err, os.ErrExist)
}

// takeTurns keeps launches that start at once from all sending the same file. One
// goes first, and the rest go on together when it is done. They work without it.
func (f accountFiles) takeTurns(ctx context.Context) (done func()) {
	lock := f.path("lock")
	if unlock, _ := state.TryLock(lock); unlock != nil {
		return unlock
	}
	if unlock, err := state.Share(ctx, lock); err == nil {
		unlock()
	}
	return func() {}
}
