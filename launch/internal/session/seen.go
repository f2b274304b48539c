package session

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"time"

	"aid/launch/internal/localhost"
)

// seenNames is a folder with an empty file for each session that this machine last
// saw at one address. Many launches can add to that at once, with no lock. It is
// only a hint, so no failure is reported.
type seenNames string

func seenAt(m localhost.Machine, address string) seenNames {
	sum := sha256.Sum256([]byte(address))
	return seenNames(m.StatePath("session-names.v1", hex.EncodeToString(sum[:16])))
}

// LastSeen returns the names of the sessions that this machine last saw at address. It connects to nothing.
func LastSeen(m localhost.Machine, address string) []string { return seenAt(m, address).list() }

func (dir seenNames) list() (names []string) {
	entries, _ := os.ReadDir(string(dir))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// lastAdded is when the newest name was added, or added again. It is zero if there is none.
func (dir seenNames) lastAdded() (last time.Time) {
	entries, _ := os.ReadDir(string(dir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

func (dir seenNames) add(name string) {
	if CheckName(name) == nil && os.MkdirAll(string(dir), 0o700) == nil {
		_ = os.WriteFile(filepath.Join(string(dir), name), nil, 0o600)
	}
}

func (dir seenNames) remove(name string) {
	if CheckName(name) == nil {
		_ = os.Remove(filepath.Join(string(dir), name))
	}
}

// replace makes sessions the only ones.
func (dir seenNames) replace(sessions []Session) {
	before := dir.list()
	for _, s := range sessions {
		if !slices.Contains(before, s.Name) {
			dir.add(s.Name)
		}
	}
	for _, name := range before {
		if _, found := named(sessions, name); !found {
			dir.remove(name)
		}
	}
}
