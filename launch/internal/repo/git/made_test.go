package git

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"
)

// Whatever list_made can answer is read back as it was.
func TestParseListing(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		word := func() string { return []string{"a", "copy b", "é\t", "size 1", "x.git"}[random.IntN(5)] }
		var want Listing
		out := "head stray\n"
		for range random.IntN(4) {
			m := Made{IsCopy: random.IntN(2) == 0, On: "b/" + word(), Bytes: random.Int64N(1<<40) << 10, Changed: time.Unix(random.Int64N(1<<32), 0).UTC()}
			if m.Repository = word(); m.IsCopy {
				m.Dir, m.Sent = "/copies.v1/"+m.Repository+"/"+word(), word()
				out += fmt.Sprintf("copy %s\ngitdir %[1]s/.git\nsent 0 %s\n", m.Dir, m.Sent)
			} else {
				m.Dir, m.Repository = "/w/"+word(), "/"+m.Repository
				out += fmt.Sprintf("worktree %s\ngitdir %s/.git/worktrees/%s\n", m.Dir, m.Repository, word())
			}
			out += fmt.Sprintf("head ref: refs/heads/%s\nused %d\nsize %d\t.\n", m.On, m.Changed.Unix(), m.Bytes>>10)
			want.Made = append(want.Made, m)
		}
		if got := parseListing(out); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
		}
	}
}
