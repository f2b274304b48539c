package transfer

import (
	"testing"

	"aid/launch/internal/repo/git"
)

// Only hereAhead lets a send overwrite the copy.
func TestWhichSideIsAhead(t *testing.T) {
	landedE := []pulled{{outcome: landed, theirs: "A e=1"}}
	parkedAs := func(theirs string) []pulled { return []pulled{{outcome: parked, theirs: theirs, result: "T"}} }
	for _, c := range []struct {
		name string
		story
		want verdict
	}{
		{"nothing has changed", story{sent: "A e=1", mine: "A e=1", theirs: "A e=1"}, inSync},
		{"the same, but the send is not on record", story{sent: "A", claimed: "A e=1", mine: "A e=1", theirs: "A e=1"}, hereAhead},
		{"I edited", story{sent: "A", mine: "A e=1", theirs: "A"}, hereAhead},
		{"I stashed what was only sent", story{sent: "A e=1", mine: "A", stashed: "e", theirs: "A e=1"}, hereAhead},
		{"both made the same edit", story{sent: "A", mine: "A e=1", theirs: "A e=1"}, hereAhead},
		{"they edited", story{sent: "A", mine: "A", theirs: "A e=1"}, thereAhead},
		{"they committed", story{sent: "A", mine: "A", theirs: "T"}, thereAhead},
		{"they only changed branch", story{sent: "A", mine: "A", theirs: "A @fix"}, thereAhead},
		{"both edited", story{sent: "A", mine: "A e=1", theirs: "A f=1"}, bothAhead},
		{"both committed", story{sent: "A", mine: "M", theirs: "T"}, bothAhead},
		{"they are in a rebase", story{sent: "A", mine: "M", theirs: "A", busyThere: true}, bothAhead},
		{"their commit came by a forge", story{sent: "A", mine: "U", theirs: "T"}, hereAhead},
		{"I cherry-picked their commit", story{sent: "A", mine: "P", theirs: "T"}, hereAhead},
		{"but not the next", story{sent: "A", mine: "P u=1", theirs: "U"}, bothAhead},
		{"I made their edit too, and more", story{sent: "A", mine: "A e=1 f=1", theirs: "A e=1"}, hereAhead},
		{"their commit came, but not their edit", story{sent: "A", mine: "U", theirs: "T e=1"}, bothAhead},

		{"I pulled and edited", story{sent: "A", pulls: landedE, mine: "A e=2", theirs: "A e=1"}, hereAhead},
		{"I pulled, and they went on", story{sent: "A", pulls: landedE, mine: "A e=1", theirs: "A e=2"}, thereAhead},
		{"I pulled, and they went back", story{sent: "A", pulls: landedE, mine: "A e=1", theirs: "A"}, thereAhead},
		{"I pulled and stashed", story{sent: "A", pulls: landedE, mine: "A", stashed: "e", theirs: "A e=1"}, thereAhead},
		{"I undid the pull", story{sent: "A", pulls: []pulled{{outcome: landed, theirs: "T", undone: true}}, mine: "A", theirs: "T"}, thereAhead},
		{"I did not merge the offer", story{sent: "A", pulls: []pulled{{outcome: offered, theirs: "T", result: "T"}}, mine: "C", theirs: "T"}, bothAhead},

		{"a branch has all", story{sent: "A", pulls: parkedAs("T @fix"), branches: "fix=T", mine: "M", theirs: "T @fix"}, hereAhead},
		{"that branch was deleted", story{sent: "A", pulls: parkedAs("T @fix"), mine: "M", theirs: "T @fix"}, hereAhead},
		{"that branch was reset", story{sent: "A", pulls: parkedAs("T @fix"), branches: "fix=A", mine: "M", theirs: "T @fix"}, bothAhead},
		{"the branch lacks their edit", story{sent: "A", pulls: parkedAs("T e=1 @fix"), branches: "fix=T", mine: "M", theirs: "T e=1 @fix"}, bothAhead},
		{"that edit is the one that I sent", story{sent: "A e=1", pulls: parkedAs("T e=1 @fix"), branches: "fix=T", mine: "P e=2", theirs: "T e=1 @fix"}, hereAhead},
		{"or I have it too", story{sent: "A", pulls: parkedAs("T e=1 @fix"), branches: "fix=T", mine: "P e=1", theirs: "T e=1 @fix"}, hereAhead},
		{"the branch of -b lacks their edit", story{asked: "fix", sent: "A @fix", pulls: parkedAs("T e=1 @fix"), branches: "fix=T", mine: "A", theirs: "T e=1 @fix"}, onlyParked},
	} {
		sc := c.play()
		parts, _ := snapshotToSend(t.Context(), sc.repo, git.State{Now: sc.mine.Snapshot, Head: sc.mine.Head}, c.asked)
		if got, err := sc.compare(t.Context(), upload{Parts: parts, notCheckedOut: c.asked != ""}); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", c.name, got, err, c.want)
		}
	}
}

func TestSnapshotToSend(t *testing.T) {
	for _, c := range []struct{ name, asked, branches, want string }{
		{"the checkout", "", "", "T e=1 @main"},
		{"on a new branch", "fix", "", "T e=1 @fix"},
		{"on a branch that is behind", "fix", "fix=A", "T e=1 @fix"},
		{"a branch with commits of its own", "fix", "fix=U", "U @fix"},
	} {
		sc := story{mine: "T e=1", theirs: "A", branches: c.branches}.play()
		parts, err := snapshotToSend(t.Context(), sc.repo, git.State{Now: sc.mine.Snapshot, Head: sc.mine.Head}, c.asked)
		if got := orWhy(sc.repo.spell(parts)+" @"+parts.Branch, err); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
