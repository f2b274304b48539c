package transfer

import (
	"testing"

	"aid/launch/internal/repo/git"
)

func TestLastAgreement(t *testing.T) {
	landedT, offeredT := pulled{outcome: landed, theirs: "T"}, pulled{outcome: offered, theirs: "T e=1", result: "T"}
	for _, c := range []struct {
		name string
		story
		want string
	}{
		{"none", story{mine: "A", theirs: "T"}, ""},
		{"the send", story{sent: "A e=1", sentBefore: "A", mine: "M", theirs: "T"}, "sent A e=1"},
		{"a pull since", story{sent: "A", pulls: []pulled{landedT}, mine: "T", theirs: "U"}, "pulled T"},
		{"the newest pull", story{sent: "A", pulls: []pulled{landedT, {outcome: landed, theirs: "U"}}, mine: "U", theirs: "U"}, "pulled U"},
		{"not one that was undone", story{sent: "A", pulls: []pulled{landedT, {outcome: landed, theirs: "U", undone: true}}, mine: "T", theirs: "U"}, "pulled T"},
		{"not an offer", story{sent: "A", pulls: []pulled{offeredT}, mine: "M", theirs: "U"}, "sent A"},
		{"an offer that was merged", story{sent: "A", pulls: []pulled{offeredT}, mine: "T", theirs: "U"}, "pulled T e=1"},
		{"not a parked pull", story{sent: "A", pulls: []pulled{{outcome: parked, theirs: "T @fix", result: "T"}}, mine: "A", theirs: "U @fix"}, "sent A"},
		{"the record, and not the copy's word", story{sent: "A e=1", claimed: "A e=2", mine: "A", theirs: "T"}, "disputed sent A e=1"},
		{"nor a record that the copy cannot have", story{sent: "S", claimed: "A", mine: "S", theirs: "T"}, "disputed "},
	} {
		sc := c.play()
		last, got := sc.lastAgreement(t.Context(), sc.mine.Head), ""
		if last.disputed {
			got = "disputed "
		}
		if parts, err := sc.repo.Read(t.Context(), last.theirs); err == nil {
			got += map[bool]string{true: "pulled ", false: "sent "}[last.pulled] + sc.repo.spell(parts)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestBase(t *testing.T) {
	landedAs := func(theirs string) []pulled { return []pulled{{outcome: landed, theirs: theirs}} }
	for _, c := range []struct {
		name string
		story
		want string
	}{
		{"the shared commit, with no agreement", story{mine: "M", theirs: "U"}, "A"},
		{"none, if unrelated", story{mine: "R", theirs: "T"}, ""},
		{"what was sent", story{sent: "A e=1", mine: "A e=2", theirs: "T e=1"}, "A e=1"},
		{"what was pulled", story{sent: "A", pulls: landedAs("T e=1"), mine: "T e=1 f=1", theirs: "U"}, "T e=1"},
		{"less all edits, if all were put away", story{sent: "A", pulls: landedAs("A e=1 f=1"), mine: "A", theirs: "T e=1 f=1"}, "A"},
		{"less an edit that is in the stash", story{sent: "A e=1 f=1", mine: "A f=1", stashed: "e", theirs: "T e=1 f=1"}, "A f=1"},
		{"with an edit that was deleted", story{sent: "A e=1 f=1", mine: "A f=1", theirs: "T e=1 f=1"}, "A e=1 f=1"},
		{"less pulled commits that were reset away", story{sent: "A", pulls: landedAs("U"), mine: "T", theirs: "U"}, "T"},
		{"with those whose changes are still in the files", story{sent: "A", pulls: landedAs("T"), mine: "A t=1", theirs: "U"}, "T"},
		{"with those that were rewritten", story{sent: "A", pulls: landedAs("S"), mine: "M", rewritten: "S", theirs: "V"}, "S"},
		{"with a sent commit that was dropped", story{sent: "S", mine: "A", theirs: "V"}, "S"},
		{"a newer commit that came by a forge", story{sent: "A", mine: "T", theirs: "U"}, "T"},
		{"and the edits that both still have", story{sent: "A e=1", mine: "T e=1", theirs: "U e=1"}, "T e=1"},
		{"but not edits that it has built on", story{sent: "A t=0", mine: "T", theirs: "U"}, "T"},
		{"a parked commit that was replayed and switched to",
			story{sent: "A", pulls: []pulled{{outcome: parked, theirs: "S @fix", result: "S2"}}, mine: "S2 @fix", theirs: "V @fix"}, "S"},
		{"with a commit that was cherry-picked", story{sent: "A", mine: "P", theirs: "U t=2"}, "A t=1"},
		{"with what both have taken from upstream", story{sent: "S", mine: "T s=1", theirs: "U s=1"}, "S t=1"},
	} {
		sc := c.play()
		if s, _ := sc.sides(t.Context()); sc.repo.spell(s.base) != c.want {
			t.Errorf("%s: got %q, want %q", c.name, sc.repo.spell(s.base), c.want)
		}
	}
}

func TestLastSend(t *testing.T) {
	record := func(account, copyName, token string) send {
		return send{Account: account, Copy: copyName, Token: token, Snapshot: git.Snapshot{ID: "of " + token}}
	}
	l := ledger{Sends: []send{record("box", "api", "1"), record("box", "api", "2"), record("box", "fix", "3"), record("web", "api", "4")}, Sent: []string{"old"}}
	for _, c := range []struct {
		name, account, token, claimed, want string
		sure                                bool
	}{
		{"no copy", "box", "2", "", "", true},
		{"the latest", "box", "2", "of 2", "of 2", true},
		{"the latest never arrived", "box", "1", "of 1", "of 1", true},
		{"the account was renamed", "new", "2", "of 2", "of 2", true},
		{"another snapshot", "box", "2", "of 1", "of 2", false},
		{"that of another copy", "box", "3", "of 3", "of 2", false},
		{"format 1", "new", "0", "old", "old", true},
		{"format 1, with a send since", "box", "0", "old", "of 2", false},
	} {
		got, sure := l.lastSend(destination{c.account, "api"}, git.State{Token: c.token, Sent: git.Snapshot{ID: c.claimed}})
		if got.ID != c.want || sure != c.sure {
			t.Errorf("%s: got %q and %v, want %q and %v", c.name, got.ID, sure, c.want, c.sure)
		}
	}
}
