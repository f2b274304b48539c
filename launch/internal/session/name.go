package session

import (
	"fmt"
	"slices"
	"strings"

	"aid/launch/internal/fault"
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

// freeName returns the first of base, base-2, base-3 and so on that none of sessions has, as open.sh does.
func freeName(sessions []Session, base string) string {
	name := base
	for n := 2; ; n++ {
		if _, taken := named(sessions, name); !taken {
			return name
		}
		name = fmt.Sprint(base, "-", n)
	}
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
