// Package stamp tells whether files have changed, without reading them.
package stamp

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the coarsest step of a file's clock. Two writes within one can leave the same stamp.
const tick = 20 * time.Millisecond

// Stamp is the state of some files at one moment.
type Stamp struct {
	// Sum differs once any of them is edited, replaced, made or removed.
	Sum    string
	newest time.Time
}

// Of stamps the files. A missing one has a stamp too.
func Of(paths ...string) Stamp {
	var s Stamp
	sum := sha256.New()
	for _, path := range paths {
		var st unix.Stat_t
		if unix.Stat(path, &st) != nil || st.Mode&unix.S_IFMT == unix.S_IFCHR {
			st = unix.Stat_t{}
		}
		_, _ = fmt.Fprintln(sum, path, st.Size, st.Ino, st.Mtim.Nano(), st.Ctim.Nano())
		if changed := time.Unix(st.Ctim.Unix()); changed.After(s.newest) {
			s.newest = changed
		}
	}
	s.Sum = hex.EncodeToString(sum.Sum(nil))
	return s
}

// Settled reports whether the stamp vouches for what was read from t on: the
// last change was long enough before t that any later one gives another Sum.
func (s Stamp) Settled(t time.Time) bool { return s.newest.Before(t.Add(-tick)) }
