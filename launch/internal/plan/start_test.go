package plan

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
)

// Each row has a workspace that lacks some needs. The log has "launch", or the kind, for each call.
func TestStart(t *testing.T) {
	broken := errors.New("broken")
	declined := func(kind Kind) error { return &DeclinedError{kind, errors.New("no " + string(kind))} }
	for _, test := range []struct {
		name  string
		lacks []Kind
		// unmet is known to be lacking. Mending it needs the worktree.
		unmet Kind
		// mendGives is what the holder's Mend returns, and stuck means that it changes nothing.
		mendGives error
		stuck     bool
		log, err  string
	}{
		{name: "all holds", log: "launch"},
		{name: "one after another", lacks: []Kind{Worktree, Holder}, log: "launch worktree launch holder launch"},
		{name: "known beforehand", lacks: []Kind{Files}, unmet: Files, log: "files launch"},
		{name: "a mend needs another", lacks: []Kind{Worktree, Files}, unmet: Files, log: "files worktree files launch"},
		{name: "not among the plan's", lacks: []Kind{Agent}, log: "launch", err: "no agent"},
		{name: "a mend fails", lacks: []Kind{Holder}, mendGives: broken, log: "launch holder", err: "broken"},
		{name: "a mend returns its refusal", lacks: []Kind{Holder}, mendGives: declined(Holder), log: "launch holder", err: "no holder"},
		{name: "it never holds", lacks: []Kind{Holder}, stuck: true, log: strings.Repeat("launch holder ", maxMends) + "launch", err: "no holder"},
	} {
		var log []string
		lacks := test.lacks
		need := func(kind Kind) Need {
			return Need{Kind: kind, Unmet: kind == test.unmet && slices.Contains(lacks, kind), Mend: func(context.Context, Refusal) error {
				switch log = append(log, string(kind)); {
				case kind == test.unmet && slices.Contains(lacks, Worktree):
					return declined(Worktree)
				case kind == Holder && (test.stuck || test.mendGives != nil):
					return test.mendGives
				}
				lacks = slices.DeleteFunc(lacks, func(other Kind) bool { return other == kind })
				return nil
			}}
		}
		current := func() Plan { return Plan{Needs: []Need{need(Worktree), need(Files), need(Holder)}} }
		var got string
		if err := Start(t.Context(), nil, current, func(Plan) error {
			if log = append(log, "launch"); len(lacks) > 0 {
				return declined(lacks[0])
			}
			return nil
		}); err != nil {
			got = err.Error()
		}
		if calls := strings.Join(log, " "); calls != test.log || got != test.err {
			t.Errorf("%s: called %q and gave %q; want %q and %q", test.name, calls, got, test.log, test.err)
		}
	}
}
