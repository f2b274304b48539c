package transfer

import "testing"

func TestWhatAPullDoes(t *testing.T) {
	for _, c := range []struct {
		name string
		story
		want action
	}{
		{"nothing new", story{sent: "A", mine: "M", theirs: "A"}, doNothing},
		{"what was only sent, and is stashed here", story{sent: "A e=1", mine: "A", stashed: "e", theirs: "A e=1"}, doNothing},
		{"what was only sent, from another branch", story{sent: "A", mine: "M @other", theirs: "A"}, doNothing},
		{"what was pulled already", story{sent: "A", pulls: []pulled{{outcome: landed, theirs: "T"}}, mine: "U", theirs: "T"}, doNothing},
		{"what was pulled and put away", story{sent: "A", pulls: []pulled{{outcome: landed, theirs: "A e=1"}}, mine: "A", theirs: "A e=1"}, doLand},
		{"the same branch", story{sent: "A", mine: "M e=1", theirs: "T"}, doLand},
		{"the same branch of a checkout there", story{mine: "A", theirs: "T"}, doLand},
		{"a rebase there", story{sent: "A", mine: "A", theirs: "T @", busyThere: true}, doSetAsideBusyThere},
		{"a rebase here", story{sent: "A", mine: "A", theirs: "T", busyHere: true}, doSetAsideBusyHere},
		{"a rebase here, and nothing new", story{sent: "A", mine: "A", theirs: "A", busyHere: true}, doNothing},

		{"an unchanged checkout follows its copy", story{sent: "A e=1", mine: "A e=1", theirs: "T @fix"}, doLand},
		{"to a branch that is behind", story{sent: "A", mine: "A", branches: "fix=A", theirs: "T @fix"}, doLand},
		{"but not to one with other commits", story{sent: "A", mine: "A", branches: "fix=M", theirs: "T @fix"}, doPark},
		{"nor to one in another worktree", story{sent: "A", mine: "A", branches: "fix=A", elsewhere: "fix", theirs: "T @fix"}, doPark},
		{"nor in a rebase", story{sent: "A", mine: "A", theirs: "T @fix", busyHere: true}, doPark},
		{"a changed checkout stays", story{sent: "A", mine: "A e=1", theirs: "T @fix"}, doPark},
		{"a checkout there leads nowhere", story{mine: "A", theirs: "T @fix"}, doPark},
		{"nor does the copy of -b", story{asked: "fix", sent: "A @fix", mine: "A", theirs: "T @fix"}, doPark},
		{"-b, checked out", story{asked: "fix", sent: "A @fix", mine: "A @fix", theirs: "T @fix"}, doLand},
		{"-b, whatever branch they are on", story{asked: "fix", sent: "A @fix", mine: "A", theirs: "T"}, doPark},

		{"no branch, and unchanged here", story{sent: "A", mine: "A", theirs: "T @"}, doLand},
		{"no branch, and changed here", story{sent: "A", mine: "M", theirs: "T @"}, doOffer},
		{"no branch in a checkout there", story{mine: "A", theirs: "T @"}, doOffer},
		{"no branch on either side", story{sent: "A @", mine: "M @", theirs: "T @"}, doLand},
	} {
		sc, operation := c.play(), ""
		if c.busyHere {
			operation = "a rebase"
		}
		got := sc.earlyAction(t.Context())
		if s, last := sc.sides(t.Context()); got == "" {
			got = sc.chooseAction(t.Context(), s, last, operation)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
