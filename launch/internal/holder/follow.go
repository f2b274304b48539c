package holder

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"maps"
	"slices"
	"strings"

	"aid/launch/internal/remote"
)

//go:embed follow.sh
var followScript string

// Snapshot is an account's sessions at one moment, oldest first. Those of a Polled holder have only their records.
type Snapshot struct {
	Sessions []Session
	// Whole is false while some holders have yet to answer, and their sessions are missing.
	Whole bool
}

// ErrFeedEnded is the error for a Follow whose script has ended by itself, as it does when the account gains or loses a root.
var ErrFeedEnded = errors.New("the holder's program has stopped reporting")

// Follow calls tell with the sessions, and again at each change, until that or the script fails.
// function is defined by more, and calls follow in follow.sh.
func (st *Store) Follow(ctx context.Context, holders Set, tell func(Snapshot) error, more, function string, args ...string) error {
	cmd := st.CommandWith(checkoutScript+driveScript+followScript+more, holders, function, args...)
	cmd.Timeout = 0
	s := remote.Start(ctx, st.runner(), cmd)
	defer s.Close()
	for f := newFeed(holders); ; {
		block, err := s.Answer()
		if err != nil {
			return cmp.Or(st.worded(s.Wait()), ErrFeedEnded)
		}
		if snapshot, ok := f.take(block); ok {
			if err := tell(snapshot); err != nil {
				return err
			}
		}
	}
}

// feed puts the sessions together from the blocks of lines that follow.sh prints.
type feed struct {
	holders Set
	// sessions and listings are by the name of the session's folder. A listing is the script's latest lines on it.
	sessions     map[string]Session
	listings     map[string]string
	begun, whole bool
}

func newFeed(holders Set) *feed {
	return &feed{holders: holders, sessions: map[string]Session{}, listings: map[string]string{}}
}

// take reads one block, and returns the sessions after it, unless the first answers are still coming in.
func (f *feed) take(block string) (_ Snapshot, ok bool) {
	for key, value := range remote.Fields(block) {
		switch key {
		case "partial":
			f.begun = true
		case "whole":
			f.begun, f.whole = true, true
		case "gone":
			delete(f.sessions, value)
			delete(f.listings, value)
		case "answer":
			f.answered(value, block)
		}
	}
	if !f.begun {
		return Snapshot{}, false
	}
	return Snapshot{Sessions: slices.SortedFunc(maps.Values(f.sessions), oldestFirst), Whole: f.whole}, true
}

// answered takes a holder's answer. The script lists the session later, and may find it deleted or half so.
// The answer then goes with the listing before, so that a reader which is behind misses no change.
func (f *feed) answered(id, block string) {
	answer, listing, _ := strings.Cut(block, "\nlist ")
	_, listing, _ = strings.Cut(listing, "\n")
	found := parseListing(answer+"\n"+listing, f.holders).sessions
	if len(found) == 1 && !found[0].removed {
		f.sessions[id], f.listings[id] = found[0], listing
	} else if found = parseListing(answer+"\n"+f.listings[id], f.holders).sessions; len(found) == 1 && found[0].State == Running {
		f.sessions[id] = found[0]
	} else {
		delete(f.sessions, id)
		delete(f.listings, id)
	}
}

// WithoutRemoved leaves out the sessions whose end a removal has caused, since that status is not the command's own.
func WithoutRemoved(sessions []Session) []Session {
	return slices.DeleteFunc(sessions, func(s Session) bool { return s.removed && s.State != Running })
}
