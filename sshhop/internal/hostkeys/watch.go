package hostkeys

import (
	"slices"
	"sync"
	"time"

	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/stamp"
)

// Watch follows the records of the hosts that a connection runs through.
type Watch struct {
	atLogin []*Record
	files   []string

	mu      sync.Mutex // protects checked
	checked string     // the files' stamp when the keys were last found in them
}

// NewWatch notes what is on record now.
func NewWatch(hosts []*sshconfig.Host) *Watch {
	w := &Watch{}
	for _, h := range hosts {
		w.atLogin = append(w.atLogin, Read(h))
		w.files = append(w.files, files(h)...)
	}
	return w
}

// Trusted reports whether a new login would still find what this one did.
func (w *Watch) Trusted() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	start, now := time.Now(), stamp.Of(w.files...)
	if now.Sum == w.checked {
		return true
	}
	if slices.ContainsFunc(w.atLogin, (*Record).outdated) {
		return false
	}
	if now.Settled(start) {
		w.checked = now.Sum
	}
	return true
}

func (r *Record) outdated() bool {
	fresh := Read(r.host)
	then, now := r.all(), fresh.all()
	gone := func(e entry) bool { return e.marker != markRevoked && now.find(e.marker, e.key) == nil }
	banned := func(e entry) bool { return e.marker == markRevoked && then.find(e.marker, e.key) == nil }
	return slices.ContainsFunc(then, gone) || slices.ContainsFunc(now, banned) || fresh.Known() != r.Known()
}
