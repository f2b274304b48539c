package transfer

import (
	"slices"
	"testing"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// Each row has one file in three versions, of which "" is no file. want is what becomes of it in the base.
func TestOnlyADeletionOrARevertReachesThisSide(t *testing.T) {
	const stays = "as it was"
	file := map[string]bool{"f": true}
	for _, test := range []struct {
		name                    string
		committed, base, theirs string
		found                   git.Whereabouts
		disputed                bool
		want                    string
	}{
		{name: "deleted", committed: "1", base: "1", want: stays},
		{name: "untracked and deleted", base: "1", want: stays},
		{name: "reverted", committed: "1", base: "2", theirs: "1", want: stays},
		{name: "now ignored", base: "1", found: git.Whereabouts{OnDisk: file}},
		{name: "no longer tracked, and ignored", committed: "1", base: "1", found: git.Whereabouts{OnDisk: file}},
		{name: "an untracked file stashed", base: "1", found: git.Whereabouts{Stashed: file}},
		{name: "an edit stashed", committed: "1", base: "2", theirs: "1", found: git.Whereabouts{Stashed: file}, want: "1"},
		{name: "stashed, and edited again", committed: "1", base: "2", theirs: "3", found: git.Whereabouts{Stashed: file}, want: "1"},
		{name: "left on another branch", committed: "1", base: "2", theirs: "1", found: git.Whereabouts{Branched: file}, want: "1"},
		{name: "edited, and also on another branch", committed: "1", base: "2", theirs: "3", found: git.Whereabouts{Branched: file}, want: stays},
		{name: "left on another branch, and edited again", committed: "1", base: "2", theirs: "3", found: git.Whereabouts{Branched: file, BranchedBlobs: map[string]bool{"2": true}}, want: "1"},
		{name: "perhaps never sent", committed: "1", base: "2", theirs: "1", disputed: true, want: "1"},
	} {
		differ := func(from, to string) []local.Difference {
			if from == to {
				return nil
			}
			return []local.Difference{{From: local.Entry{Path: "f", ID: from}, To: local.Entry{Path: "f", ID: to}}}
		}
		m := newMissing(differ(test.base, test.theirs), differ(test.committed, test.base))
		var want []local.Entry
		if test.want != stays {
			want = []local.Entry{{Path: "f", ID: test.want}}
		}
		if _, got := m.outOfBase(test.found, test.disputed); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", test.name, got, want)
		}
		if want != nil && !m.matters(test.found.Stashed != nil || test.found.Branched != nil) {
			t.Errorf("%s: the workspace would not be asked", test.name)
		}
	}
}
