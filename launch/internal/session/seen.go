package session

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/holder"
	"aid/launch/internal/localhost"
	"aid/launch/internal/state"
)

// seenFile caches the latest listing of one account, a line for each session. It serves
// Tab, tells dl wait --any of new sessions, and lets a launch guess its session before
// anything is asked there. It is only a hint, so no failure is reported.
type seenFile string

// nameLine is the line of a session that does not run. One that runs has its whole record.
type nameLine struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Name    string `json:"name"`
}

const nameLineVersion = 1

func (f accountFiles) seen() seenFile { return seenFile(f.path("sessions")) }

// read returns the sessions, oldest first. One that ran may have a client by now, so it counts as attached.
func (file seenFile) read() (sessions []Session) {
	text, _ := os.ReadFile(string(file))
	for line := range strings.Lines(string(text)) {
		var other nameLine
		if record, ok := holder.ParseRecord(line); ok {
			sessions = append(sessions, Session{Record: record, State: holder.Running, Attached: true})
		} else if json.Unmarshal([]byte(line), &other) == nil && other.Version == nameLineVersion {
			sessions = append(sessions, Session{Record: holder.Record{ID: other.ID, Name: other.Name}, State: holder.Ended})
		}
	}
	return sessions
}

func encodeSeen(sessions []Session) string {
	var text strings.Builder
	for _, s := range sessions {
		line, err := s.Line()
		if err != nil || s.State != holder.Running {
			short, _ := json.Marshal(nameLine{nameLineVersion, s.ID, s.Name}) // strings cannot fail
			line = string(short)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// update applies change to the sessions. Most listings change nothing, and so take no lock.
func (file seenFile) update(change func([]Session) []Session) {
	if old := file.read(); encodeSeen(old) == encodeSeen(change(old)) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), seenLockWait)
	defer cancel()
	if unlock, err := state.Lock(ctx, string(file)+".lock"); err == nil {
		defer unlock()
	}
	// A reader takes no lock, so it must never find the file half written.
	draft := string(file) + ".new"
	if os.WriteFile(draft, []byte(encodeSeen(change(file.read()))), 0o600) != nil || os.Rename(draft, string(file)) != nil {
		_ = os.Remove(draft)
	}
}

// touch sets the file's time. That tells dl watch of a login to the account, even if the sessions are the same.
func (file seenFile) touch() {
	now := time.Now()
	_ = os.Chtimes(string(file), now, now)
}

// touched returns when the file was last written or touched, or zero.
func (file seenFile) touched() time.Time {
	if info, err := os.Stat(string(file)); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// notIn returns those of sessions that others lacks. A new session may have the name of one that has ended.
func notIn(sessions, others []Session) []Session {
	return slices.DeleteFunc(slices.Clone(sessions), func(s Session) bool {
		return slices.ContainsFunc(others, func(other Session) bool { return other.ID == s.ID && other.Name == s.Name })
	})
}

// addressLink is a symbolic link to the seenFile of the account that an address last led to.
// Tab follows it, since working out the account would run the commands in the user's ssh config.
type addressLink struct {
	path string
	// oldFolder is where earlier releases kept an empty file for each session's name.
	oldFolder string
}

func linkOf(m localhost.Machine, address string) addressLink {
	return addressLink{string(filesOf(m, address)) + ".address", m.StatePath("session-names.v1", shortHash(address))}
}

// point makes the link lead to file, or for "" removes it.
func (l addressLink) point(file seenFile) {
	target := filepath.Base(string(file))
	if now, _ := os.Readlink(l.path); now == target {
		return
	}
	_ = os.RemoveAll(l.oldFolder)
	_ = os.Remove(l.path)
	if file != "" {
		_ = os.Symlink(target, l.path)
	}
}

// SeenAt returns the sessions that this machine last saw at address. It connects to nothing.
func SeenAt(m localhost.Machine, address string) []Session {
	return seenFile(linkOf(m, address).path).read()
}

// LastSeen returns the names of those, sorted.
func LastSeen(m localhost.Machine, address string) (names []string) {
	link := linkOf(m, address)
	for _, s := range SeenAt(m, address) {
		names = append(names, s.Name)
	}
	entries, _ := os.ReadDir(link.oldFolder)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return CheckName(name) != nil })
}

// seenCache is one dl's use of an account's seenFile.
type seenCache struct {
	// file is "" for a stopped workspace.
	file seenFile
	link addressLink
	// known are the sessions that the file had before this dl asked for its next listing.
	known []Session
}

// load reads the file. It must come before a listing is asked for that goes to replace.
func (c *seenCache) load() { c.known = c.file.read() }

// running loads the file, and returns the sessions that ran, oldest first.
func (c *seenCache) running() []Session {
	c.load()
	return slices.DeleteFunc(slices.Clone(c.known), func(s Session) bool { return s.State != holder.Running })
}

// replace stores a listing. It keeps the sessions that other launches have added since the listing was asked for.
func (c *seenCache) replace(listed []Session) {
	c.update(func(stored []Session) []Session { return slices.Concat(listed, notIn(notIn(stored, c.known), listed)) })
	c.known = slices.Clone(listed)
}

func (c *seenCache) add(s Session) {
	c.update(func(stored []Session) []Session { return slices.Concat(stored, notIn([]Session{s}, stored)) })
}

func (c *seenCache) remove(s Session) {
	c.update(func(stored []Session) []Session { return notIn(stored, []Session{s}) })
}

func (c *seenCache) update(change func([]Session) []Session) {
	if c.file != "" {
		c.file.update(change)
	}
	c.link.point(c.file)
}
