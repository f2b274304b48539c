package transfer

import (
	"fmt"
	"testing"

	"aid/launch/internal/repo/git"
)

// In each story the first pull is judged, and two later ones from another copy follow those that are listed.
func TestWhichRefsExpire(t *testing.T) {
	for _, c := range []struct {
		name string
		story
		// final means that the copy was removed after the first pull.
		final, want bool
	}{
		{"its commit is on a branch", story{mine: "U", pulls: []pulled{{outcome: landed, theirs: "T"}}}, false, true},
		{"its edit was committed", story{mine: "T", pulls: []pulled{{outcome: landed, theirs: "A t=1"}}}, false, true},
		{"and built on", story{mine: "C", pulls: []pulled{{outcome: landed, theirs: "A t=1"}}}, false, true},
		{"its edit was discarded", story{mine: "A", pulls: []pulled{{outcome: landed, theirs: "A e=1"}}}, false, false},
		{"its commit was reset away", story{mine: "A", pulls: []pulled{{outcome: landed, theirs: "T"}}}, false, false},
		{"its commit was replayed", story{mine: "P", pulls: []pulled{{outcome: landed, theirs: "T", result: "P"}}}, false, true},
		{"a later pull has a newer state", story{mine: "A", pulls: []pulled{{outcome: landed, theirs: "A e=1"}, {outcome: landed, theirs: "A e=2"}}}, false, true},
		{"but was undone", story{mine: "A", pulls: []pulled{{outcome: landed, theirs: "A e=1"}, {outcome: landed, theirs: "A e=2", undone: true}}}, false, false},
		{"or is from a new copy", story{mine: "A", pulls: []pulled{{outcome: landed, theirs: "A e=1"}, {outcome: landed, theirs: "A e=2"}}}, true, false},
		{"a conflict was not merged", story{mine: "C", pulls: []pulled{{outcome: offered, theirs: "T", result: "T"}}}, false, false},
		{"it was merged by hand", story{mine: "U", pulls: []pulled{{outcome: offered, theirs: "T", result: "T"}}}, false, true},
		{"a branch has all", story{mine: "A", branches: "fix=T", pulls: []pulled{{outcome: parked, theirs: "T @fix", result: "T"}}}, false, true},
		{"but not the edit", story{mine: "A", branches: "fix=T", pulls: []pulled{{outcome: parked, theirs: "T e=1 @fix", result: "T"}}}, false, false},
	} {
		c.sent, c.theirs = "A", "A"
		sc := c.play()
		sc.ledger.Pulls[0].Final = c.final
		var refs []git.Ref
		for n := 1; n <= len(c.pulls)+keptPulls; n++ {
			refs = append(refs, git.Ref{Name: pullRefs{n}.name(theirsRef), ID: sc.ledger.Pulls[min(n, len(c.pulls))-1].Theirs.ID})
		}
		going, err := expiry{sc.repo, sc.ledger}.choose(t.Context(), refs)
		if got := len(going) > 0 && going[0] == refs[0]; got != c.want || err != nil || len(going) > len(c.pulls) {
			t.Errorf("%s: got %v and %v, want %v", c.name, going, err, c.want)
		}
	}
}

func TestLeftoverIDs(t *testing.T) {
	for _, c := range []struct {
		unsaved []git.Work
		want    string
	}{
		{[]git.Work{{Kind: git.Stash, Item: "stash@{1} WIP on main"}, {Kind: git.Reflog, Item: "abc1234 Fix"}}, "[s1 abc1234]"},
		{[]git.Work{{Kind: git.Stash, Item: "stash@{2} too old"}}, "[]"},
		{[]git.Work{{Kind: git.Commits, Item: "--all x"}}, "[]"},
		{[]git.Work{{Kind: git.Commits, Item: "abc1234 Fix"}, {Kind: git.Untracked, Item: "cafe"}}, "[]"},
	} {
		if got := fmt.Sprint(leftoverIDs(c.unsaved, []string{"s0", "s1"})); got != c.want {
			t.Errorf("%v: got %s, want %s", c.unsaved, got, c.want)
		}
	}
}
