package holder

import (
	"cmp"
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
	name        string
	record      Record
	readable    bool
	identity    Identity
	owner       string
	clients     int
	gone        bool
	status      *int
	removed     bool
	notifyError string
	borrows     bool

	// live means that the answer is one of a feed's, from while the command ran.
	live         bool
	change       activity.Kind
	doing        activity.State
	title        string
	screen       []string
	gitDir, head string
	unlinked     bool
}

// listing is the output of store.sh's list.
type listing struct {
	// root is where a new session would go.
	root string
	// sessions are oldest first.
	sessions []Session
	// unanswered counts the sessions that were to be listed, and are not.
	unanswered int
}

// parseListing skips keys that it does not know.
func parseListing(out string, holders Set) (found listing) {
	var entries []*entry
	// Holders that were asked all at once answer ahead of their sessions, by id.
	answers, current := map[string]*entry{}, &entry{}
	for key, value := range remote.Fields(out) {
		switch key {
		case "root":
			found.root = value
		case "asking":
			count, _ := strconv.Atoi(value) // the answers then outnumber it
			found.unanswered += count
		case "answered":
			found.unanswered--
		case "answer":
			current = &entry{}
			answers[value] = current
		case "session":
			current = &entry{name: value}
			entries = append(entries, current)
		default:
			current.set(key, value)
		}
	}
	seen := map[string]bool{} // two links may lead to one root
	for _, e := range entries {
		if a := answers[e.record.ID]; a != nil {
			e.clients, e.gone, e.doing = a.clients, a.gone, a.doing
			if e.change = a.change; a.live {
				e.status = nil // the end came after this answer, and will have its own
			}
		}
		if s := e.session(holders); s.ID == "" || !seen[s.ID] {
			seen[s.ID], s.removed = true, e.removed
			found.sessions = append(found.sessions, s)
		}
	}
	slices.SortStableFunc(found.sessions, oldestFirst)
	return found
}

func oldestFirst(a, b Session) int {
	return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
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
	case "change":
		e.live, e.change = true, activity.Kind(value)
	case "title":
		e.title = value
	case "screen":
		e.screen = append(e.screen, strings.TrimRight(value, " "))
	case "notify":
		e.notifyError = activity.OneLine(value)
	case "removed":
		e.removed = true
	case "borrows":
		e.borrows = true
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
		Identity: e.identity, Owner: e.owner, NotifyError: e.notifyError, Borrows: e.borrows, Doing: unknown,
		Shown:    activity.View{Title: e.title, Screen: strings.TrimRight(strings.Join(e.screen, "\n"), "\n")},
		Checkout: parseCheckout(e.record.Dir, e.gitDir, e.head), lacksDirLink: e.unlinked,
	}
	switch {
	case e.status != nil:
		s.State, s.Status = Ended, *e.status
	case e.gone:
		s.State = Lost
	case slices.Contains([]agents.Activity{agents.Working, agents.Blocked, agents.Idle, agents.Unknown}, e.doing.Activity):
		s.Doing, s.Change = e.doing, e.change
		s.Doing.Message = activity.OneLine(e.doing.Message)
	}
	return s
}
