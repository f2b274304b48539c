package session

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/state"
)

const maxName = 48

// CheckName refuses a name that a session cannot have.
func CheckName(name string) error {
	if name != "" && name == asName(name) {
		return nil
	}
	return fault.New(fault.Usage, "%q cannot be a session's name", name).
		WithHint("use up to 48 letters, digits, dots, dashes and _, with no dot or dash first")
}

// asName turns text into a valid name, or into "" if nothing of it is usable.
func asName(text string) string {
	name := strings.TrimLeft(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("._-", r) {
			return r
		}
		return '-'
	}, text), ".-")
	return name[:min(len(name), maxName)]
}

// freeName returns the first of base, base-2, base-3 and so on that no session had
// when they were listed, and that it can reserve until release is called.
func (st starter) freeName(sessions []Session, listed time.Time, base string) (name string, release func()) {
	name = base
	for n := 2; ; n++ {
		if _, taken := named(sessions, name); !taken {
			if release, ok := reserveName(st.account.opts.files().path("name."+name), listed); ok {
				return name, release
			}
		}
		name = fmt.Sprint(base, "-", n)
	}
}

// reserveName takes the lock for a name, so that launches that start at once on
// this machine each try a different one. The host still has the last word, so where
// no lock can be made, the name is simply tried.
//
// A release is stamped on the lock's file. A name that was released since the
// sessions were listed is passed over, as its session may be missing from that list.
func reserveName(lock string, listed time.Time) (release func(), ok bool) {
	unlock, err := state.TryLock(lock)
	if unlock == nil {
		return func() {}, err != nil
	}
	stamp, _ := os.ReadFile(lock) // a new lock has none
	if released, err := time.Parse(time.RFC3339Nano, string(stamp)); err == nil && released.After(listed) && released.Before(time.Now()) {
		unlock()
		return nil, false
	}
	return func() {
		_ = os.WriteFile(lock, []byte(time.Now().Format(time.RFC3339Nano)), 0o600) // at worst another launch tries twice
		unlock()
	}, true
}

// derivesFrom reports whether name is base, or base with a dash and a number.
func derivesFrom(name, base string) bool {
	suffix, ok := strings.CutPrefix(name, base)
	return ok && (suffix == "" || len(suffix) > 1 && strings.TrimRight(suffix, "0123456789") == "-")
}

func named(sessions []Session, name string) (_ Session, found bool) {
	if i := slices.IndexFunc(sessions, func(s Session) bool { return s.Name == name }); i >= 0 {
		return sessions[i], true
	}
	return Session{}, false
}

// Names lists the sessions' names for a message.
func Names(sessions []Session) string {
	names := make([]string, len(sessions))
	for i, s := range sessions {
		names[i] = s.Name
	}
	return strings.Join(names, ", ")
}
