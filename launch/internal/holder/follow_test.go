package holder

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"aid/agents"
	"aid/launch/internal/activity"
)

type namedHolder struct{ Holder }

func (namedHolder) Name() string { return "dl" }

// playedSession is what a feed should make of one session.
type playedSession struct {
	state    State
	attached bool
	message  string
}

// playBlock makes up a block about a session, and applies it to want. The listing in it may be of a later moment than the answer.
func playBlock(r *rand.Rand, id string, want map[string]playedSession) string {
	if r.IntN(8) == 0 {
		delete(want, id)
		return "gone " + id + "\n"
	}
	words := []string{"over", "whole", "list " + id + " x", "gone " + id, "status 3", "removed", "answer a", "clients gone"}
	next := playedSession{state: Running, attached: r.IntN(2) == 0, message: words[r.IntN(len(words))]}
	state, _ := json.Marshal(activity.State{Reading: activity.Reading{Activity: agents.Blocked, Message: "\n" + next.message + "\n"}})
	answer := fmt.Sprintf("clients %d\nactivity %s\nnew-key 1\nchange blocks\n", map[bool]int{true: 1}[next.attached], state)
	status := []string{"", "7"}[r.IntN(2)]
	if r.IntN(4) == 0 {
		answer, next = "clients gone\n", playedSession{state: map[string]State{"": Lost, "7": Ended}[status]}
	}
	record, _ := (&Record{Holder: "dl", ID: id, Name: id, Dir: "/a\nwhole\nlist b"}).Line()
	listing := "session " + id + "\nrecord " + record + "\nidentity \nowner \nstatus " + status + "\n"
	deleted := r.IntN(4) == 0
	if deleted {
		listing = []string{"", listing + "removed\n", "session " + id + "\nrecord \nstatus \nremoved\n"}[r.IntN(3)]
	}
	if _, known := want[id]; deleted && (!known || next.state != Running) {
		delete(want, id)
	} else {
		want[id] = next
	}
	return "answer " + id + "\n" + answer + "list " + id + " " + id + "\n" + listing
}

func TestFeedAtRandom(t *testing.T) {
	for seed := range uint64(300) {
		r, f := rand.New(rand.NewPCG(seed, 0)), newFeed(Set{namedHolder{}})
		want := map[string]playedSession{}
		partialAt, wholeAt := r.IntN(10), 10+r.IntN(10)
		for i := range 60 {
			block := map[int]string{partialAt: "partial\n", wholeAt: "whole\n"}[i]
			if block == "" {
				block = playBlock(r, string(rune('a'+r.IntN(4))), want)
			}
			snapshot, ok := f.take(block)
			if ok != (i >= partialAt) || snapshot.Whole != (i >= wholeAt) {
				t.Fatalf("seed %d, block %d: told %t, whole %t", seed, i, ok, snapshot.Whole)
			}
			got := map[string]playedSession{}
			for _, s := range snapshot.Sessions {
				got[s.ID] = playedSession{s.State, s.Attached, s.Doing.Message}
			}
			if ok && (!maps.Equal(got, want) || !slices.IsSortedFunc(snapshot.Sessions, oldestFirst)) {
				t.Fatalf("seed %d: after %q\n got %v\nwant %v", seed, block, got, want)
			}
		}
	}
}

func TestDamagedFeedGivesNoControlCharacter(t *testing.T) {
	for seed := range uint64(300) {
		r, f := rand.New(rand.NewPCG(seed, 1)), newFeed(Set{namedHolder{}})
		f.take("whole\n")
		for range 30 {
			block := []byte(playBlock(r, "a", map[string]playedSession{}))
			block[r.IntN(len(block))] = "\n \x1b\"x"[r.IntN(5)]
			snapshot, _ := f.take(string(block[:len(block)-r.IntN(2)*r.IntN(len(block))]))
			for _, s := range snapshot.Sessions {
				if strings.ContainsAny(s.Doing.Message, "\n\x1b") {
					t.Fatalf("seed %d: the message is %q", seed, s.Doing.Message)
				}
			}
		}
	}
}
