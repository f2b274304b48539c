package holder

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// entry is what the listing says of one session.
type entry struct {
	name     string
	record   Record
	readable bool
	identity Identity
	owner    string
	clients  int
	gone     bool
	status   *int
}

// parseListing reads the output of store.sh's list. It skips keys that it does not know.
func parseListing(out string, holders Set) (root string, sessions []Session) {
	var entries []entry
	for line := range strings.SplitSeq(out, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "root":
			root = value
		case key == "session":
			entries = append(entries, entry{name: value})
		case len(entries) > 0:
			entries[len(entries)-1].set(key, value)
		}
	}
	for _, e := range entries {
		sessions = append(sessions, e.session(holders))
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return a.Created.Compare(b.Created) })
	return root, sessions
}

func (e *entry) set(key, value string) {
	switch key {
	case "record":
		e.record, e.readable = parseRecord(value)
	case "identity":
		_ = json.Unmarshal([]byte(value), &e.identity) // empty when there is none
	case "owner":
		e.owner = value
	case "clients":
		e.gone = value == "gone"
		e.clients, _ = strconv.Atoi(value) // 0 when gone
	case "status":
		if status, err := strconv.Atoi(value); err == nil {
			e.status = &status
		}
	}
}

func (e *entry) session(holders Set) Session {
	if !e.readable || holders.Of(e.record) == nil {
		return Session{Record: Record{Name: e.name}, State: Unknown}
	}
	s := Session{Record: e.record, State: Running, Attached: e.clients > 0, Identity: e.identity, Owner: e.owner}
	switch {
	case e.status != nil:
		s.State, s.Status = Ended, *e.status
	case e.gone:
		s.State = Lost
	}
	return s
}
