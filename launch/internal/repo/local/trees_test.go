package local

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Of a commit with any number of parents, the first parent's side and the commit's own are read.
func TestParseDifferencesAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 25))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	for range 2000 {
		var (
			want []Difference
			raw  string
		)
		for range random.IntN(5) {
			path, parents := pick("a", " b ", ":100644 c", "d\ne", "\xff/\t"), 1+random.IntN(3)
			var (
				sides      []Entry
				modes, ids []string
			)
			for range parents + 1 {
				side := Entry{path, pick("100644", "100755", "120000", "160000", "000000"), fmt.Sprintf("%040x", random.Uint64())}
				modes, ids = append(modes, side.Mode), append(ids, side.ID)
				if side.Mode == "000000" {
					side = Entry{Path: path}
				}
				sides = append(sides, side)
			}
			raw += strings.Repeat(":", parents) + strings.Join(append(modes, ids...), " ") + " " + strings.Repeat("M", parents) + "\x00" + path + "\x00"
			want = append(want, Difference{sides[0], sides[parents]})
		}
		if got := parseDifferences(raw); !slices.Equal(got, want) {
			t.Fatalf("%q gave %q, want %q", raw, got, want)
		}
	}
}
