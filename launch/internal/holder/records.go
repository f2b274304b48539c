package holder

import (
	"slices"
	"strings"

	"aid/launch/internal/shellword"
)

// recordsEnd is the line between the records and the other command's output.
const recordsEnd = "\ndl-records-end\n"

// WithRecords returns a command that lists the sessions and then runs argv, so that
// the list needs no round trip of its own. It asks no holder, and so cannot hang
// on one; a session that is lost is therefore listed as running.
func (st *Store) WithRecords(argv []string) []string {
	list := st.Command(nil, "list")
	script := "env " + shellword.Line(slices.Concat(list.Env, list.Argv)) +
		" 2>/dev/null; printf %s " + shellword.Quote(recordsEnd) + `; exec "$@"`
	return append([]string{"sh", "-c", script, "dl-sessions"}, argv...)
}

// CutRecords splits the output of a WithRecords command into the sessions and argv's own output.
func CutRecords(out string, holders Set) (sessions []Session, rest string) {
	listing, rest, _ := strings.Cut(out, recordsEnd)
	_, sessions = parseListing(listing, holders)
	return sessions, rest
}
