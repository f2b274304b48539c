package holder

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/remote"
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

	doing        activity.State
	title        string
	screen       []string
	gitDir, head string
	unlinked     bool
}

// parseListing reads the output of store.sh's list. It skips keys that it does not know.
func parseListing(out string, holders Set) (root string, sessions []Session) {
	var entries []entry
	for key, value := range remote.Fields(out) {
		switch {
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
		e.record, e.readable = ParseRecord(value)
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
	case "activity":
		_ = json.Unmarshal([]byte(value), &e.doing) // null from a holder that is frozen
	case "title":
		e.title = value
	case "screen":
		e.screen = append(e.screen, strings.TrimRight(value, " "))
	case "unlinked":
		e.unlinked = true
	case "gitdir":
		e.gitDir = value
	case "head":
		e.head = value
	}
}

func (e *entry) session(holders Set) Session {
	unknown := activity.State{Reading: activity.Reading{Activity: agents.Unknown}}
	if !e.readable || holders.Of(e.record) == nil {
		return Session{Record: Record{Name: e.name}, State: Unknown, Doing: unknown}
	}
	s := Session{
		Record: e.record, HeldBy: holders.Of(e.record).Name(), State: Running, Attached: e.clients > 0,
		Identity: e.identity, Owner: e.owner, Doing: unknown,
		Shown:    activity.View{Title: e.title, Screen: strings.TrimRight(strings.Join(e.screen, "\n"), "\n")},
		Checkout: parseCheckout(e.record.Dir, e.gitDir, e.head), lacksDirLink: e.unlinked,
	}
	switch {
	case e.status != nil:
		s.State, s.Status = Ended, *e.status
	case e.gone:
		s.State = Lost
	case slices.Contains([]agents.Activity{agents.Working, agents.Blocked, agents.Idle, agents.Unknown}, e.doing.Activity):
		s.Doing = e.doing
		s.Doing.Message = activity.OneLine(e.doing.Message)
	}
	return s
}
