package transfer

import (
	"testing"

	"aid/launch/internal/repo/local"
)

// In a result, "M+T" is a merge commit, and "S2>V" is V replayed on S2.
func TestWhatLands(t *testing.T) {
	landedAs := func(theirs string) []pulled { return []pulled{{outcome: landed, theirs: theirs}} }
	for _, c := range []struct {
		name string
		story
		want string
		// squash means that a merge by hand must not take their commits.
		squash bool
	}{
		{"only they changed", story{sent: "A e=1", mine: "A e=1", theirs: "T f=1"}, "T f=1", false},
		{"edits stay edits", story{sent: "A", mine: "A e=1", theirs: "A f=1 a="}, "A a= e=1 f=1", false},
		{"my commit, their edit", story{sent: "A", mine: "M", theirs: "A f=1"}, "M f=1", false},
		{"my edit, their commit", story{sent: "A", mine: "A e=1", theirs: "T"}, "T e=1", false},
		{"they committed my edit", story{sent: "A t=1", mine: "A t=1 e=1", theirs: "T"}, "T e=1", false},
		{"both committed", story{sent: "A", mine: "M e=1", theirs: "T f=1"}, "M+T e=1 f=1", false},
		{"both committed a sent edit, and they changed it", story{sent: "A t=1", mine: "T", theirs: "C"}, "T+C", false},
		{"edits conflict", story{sent: "A", mine: "A e=1", theirs: "A e=2"}, "conflict in [e]", false},
		{"commits conflict", story{sent: "A", mine: "C", theirs: "T"}, "conflict in [t]", false},

		{"rebase", story{style: local.ByRebase, sent: "A", mine: "M e=1", theirs: "U f=1"}, "U>M e=1 f=1", false},
		{"rebase spares my pushed commit", story{style: local.ByRebase, sent: "A", mine: "M", pushed: "M", theirs: "U"}, "M>T>U", false},
		{"only forward", story{style: local.OnlyForward, sent: "A", mine: "A e=1", theirs: "T"}, "T e=1", false},
		{"only forward, with their edit", story{style: local.OnlyForward, sent: "A", mine: "M", theirs: "A f=1"}, "M f=1", false},
		{"only forward, and both committed", story{style: local.OnlyForward, sent: "A", mine: "M", theirs: "T"}, "not forward", false},
		{"only forward, and they amended", story{style: local.OnlyForward, sent: "S", mine: "S", theirs: "S2"}, "not forward", true},

		{"I cherry-picked their first commit", story{sent: "A", mine: "P", theirs: "U"}, "P>U", false},

		{"apply", story{apply: true, asked: "fix", sent: "A @fix", mine: "M", theirs: "T f=1 @fix"}, "M+T f=1", false},
		{"apply again", story{apply: true, asked: "fix", sent: "A @fix", pulls: []pulled{{outcome: landed, theirs: "T f=1 @fix", result: "T f=1"}}, mine: "T f=2", theirs: "U f=1 @fix"}, "U f=2", false},

		{"I amended", story{sent: "S", mine: "S2", theirs: "W"}, "S2>V>W", true},
		{"I amended, and they only edited", story{sent: "S", mine: "S2", theirs: "S f=1"}, "S2 f=1", true},
		{"I dropped the commit", story{sent: "S", mine: "A", theirs: "V"}, "A>V", true},
		{"they amended", story{sent: "S", mine: "S e=1", theirs: "S2"}, "S2 e=1", true},
		{"they amended, and I committed", story{sent: "S", mine: "N", theirs: "S2"}, "S2>N", true},
		{"my pushed commit keeps its id", story{sent: "S", mine: "N", pushed: "N", theirs: "S2"}, "tangled", true},
		{"both rewrote", story{sent: "S", mine: "M s=1", theirs: "T s=1"}, "tangled", true},
		{"a commit of an earlier send would return", story{sentBefore: "S", sent: "A", mine: "A", theirs: "V"}, "tangled", true},
		{"unless a branch here has it", story{sentBefore: "S", sent: "A", mine: "A", branches: "old=S", theirs: "V"}, "V", false},
		{"I amended a pulled commit", story{sent: "A", pulls: landedAs("S"), mine: "S2", rewritten: "S", theirs: "V"}, "S2>V", true},
		{"a pulled commit that was reset away comes again", story{sent: "A", pulls: landedAs("S"), mine: "A", theirs: "V"}, "V", false},
		{"one that was rewritten earlier does not", story{sent: "A", pulls: append(landedAs("S"), landedAs("A")...), mine: "A", rewritten: "S", theirs: "V"}, "tangled", true},
	} {
		sc := c.play()
		s, _ := sc.sides(t.Context())
		result, err := sc.merge(t.Context(), s)
		got, squash := orWhy(sc.repo.spell(result), err), sc.mustSquash(t.Context(), s.base, s.mine.Head)
		if got != c.want || squash != c.squash {
			t.Errorf("%s: got %q and %v, want %q and %v", c.name, got, squash, c.want, c.squash)
		}
	}
}

func TestWhereAParkedBranchGoes(t *testing.T) {
	parkedS := []pulled{{outcome: parked, theirs: "S @fix", result: "S"}}
	for _, c := range []struct {
		name string
		story
		want string
	}{
		{"it is new", story{sent: "A @fix", mine: "A", theirs: "T @fix"}, "T"},
		{"it is behind", story{sent: "A @fix", mine: "A", branches: "fix=T", theirs: "U @fix"}, "U"},
		{"it is ahead", story{sent: "A @fix", mine: "A", branches: "fix=U", theirs: "T @fix"}, "U"},
		{"both committed", story{sent: "A @fix", mine: "A", branches: "fix=M", theirs: "T @fix"}, "M+T"},
		{"the commits conflict", story{sent: "A @fix", mine: "A", branches: "fix=C", theirs: "T @fix"}, "conflict in [t]"},
		{"the sent commit was amended", story{sent: "S @fix", mine: "S2", theirs: "V @fix"}, "S2>V"},
		{"they amended a pulled commit", story{sent: "A @fix", pulls: parkedS, mine: "A", branches: "fix=S", theirs: "S2 @fix"}, "S2"},
		{"and I have built on it", story{sent: "A @fix", pulls: parkedS, mine: "A", branches: "fix=N", theirs: "S2 @fix"}, "S2>N"},
		{"I amended a pulled commit", story{sent: "A @fix", pulls: parkedS, mine: "A", branches: "fix=S2", rewritten: "S", theirs: "V @fix"}, "S2>V"},
		{"both amended it", story{sent: "A @fix", pulls: parkedS, mine: "A", branches: "fix=S2", rewritten: "S", theirs: "S3 @fix"}, "tangled"},
		{"it was deleted", story{sent: "A @fix", pulls: parkedS, mine: "A", theirs: "V @fix"}, "V"},
	} {
		c.asked = "fix"
		sc := c.play()
		if got := orWhy(sc.parkedHead(t.Context(), sc.repo.Tip(t.Context(), "fix"))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
