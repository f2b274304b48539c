package transfer

import (
	"slices"
	"testing"
)

func TestBranchAfterPush(t *testing.T) {
	for _, c := range []struct {
		name string
		story
		want string
	}{
		{"neither has switched", story{sent: "A", mine: "M", theirs: "T"}, "main"},
		{"the agent has", story{sent: "A", mine: "M", theirs: "T @fix"}, "fix"},
		{"I have", story{sent: "A", mine: "M @new", theirs: "T"}, "new"},
		{"both have", story{sent: "A", mine: "M @new", theirs: "T @fix"}, "fix"},
		{"I amended", story{sent: "S", mine: "S2", theirs: "V"}, "main"},
		{"I went to another line of work", story{sent: "S", mine: "M @other", theirs: "V"}, "refused"},
	} {
		sc := c.play()
		got, ok := sc.branchAfterPush(t.Context(), upload{Parts: sc.mine, from: sc.mine.Branch}, sc.lastAgreement(t.Context(), sc.mine.Head))
		if !ok {
			got = "refused"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestADayOfSendsStaysShort(t *testing.T) {
	sends := []send{{Head: "rewritten"}}
	for range 5000 {
		sends = worthKeeping(append(sends, send{Head: "latest"}))
	}
	if len(sends) > 10 || !slices.Contains(sends, send{Head: "rewritten"}) {
		t.Errorf("%d records are left, and the first is for %q", len(sends), sends[0].Head)
	}
}

func TestSyncKeepsTheLastPullOfARemovedCopy(t *testing.T) {
	var l ledger
	for n := range keptSyncs + 2 {
		l.Pulls = append(l.Pulls, pull{Number: n + 1, Synced: "box", Final: n == 0})
	}
	if stale := l.staleSyncs("box"); len(stale) != 1 || stale[0].Number != 2 {
		t.Errorf("these would be forgotten: %+v", stale)
	}
}
