package transfer

import (
	"fmt"
	"reflect"
	"testing"

	"aid/launch/internal/repo/git"
)

func TestPlanRefs(t *testing.T) {
	mine := []git.Ref{
		{Name: "refs/heads/main", ID: "a"}, {Name: "refs/tags/sent", ID: "a"},
		{Name: "refs/dl-pull/9/copy/tags/saved", ID: "b"}, {Name: "refs/dl-pull/10/theirs", ID: "c"},
	}
	for _, row := range []struct {
		name, id string
		follows  bool
		// in is the number under which it is saved, or 0. counts means that the guard is told of its commit.
		in     int
		counts bool
	}{
		{name: "tags/sent", id: "a"},
		{name: "tags/sent", id: "b", in: 11},
		{name: "tags/new", id: "a", in: 11},
		{name: "tags/saved", id: "b", in: 9},
		{name: "tags/saved", id: "c", in: 11},
		{name: "notes/commits", id: "d", in: 11, counts: true},
		{name: "replace/a", id: "d", in: 11},
		{name: "theirs", id: "d", in: 11},
		{name: "heads/main", id: "a", counts: true},
		{name: "heads/main", id: "b"},
		{name: "heads/new", id: "a", in: 11},
		{name: "heads/new", id: "a", follows: true},
		{name: "stash", id: "d"},
		{name: "prefetch/remotes/origin/main", id: "d"},
	} {
		want := refsPlan{names: map[string][]string{}}
		folder := fmt.Sprintf("refs/dl-pull/%d/copy/", row.in)
		if row.in != 0 {
			want.names[folder] = []string{row.name}
		}
		if row.in == 11 {
			want.create = []git.Ref{{Name: folder + row.name, ID: row.id}}
		}
		if row.counts {
			want.commits = []string{row.id}
		}
		ref := git.CopyRef{Ref: git.Ref{Name: "refs/" + row.name, ID: row.id}, Follows: row.follows}
		if got := planRefs([]git.CopyRef{ref}, mine); !reflect.DeepEqual(got, want) {
			t.Errorf("%+v gave %+v", row, got)
		}
	}
}
