package git

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func randomWord(random *rand.Rand, letters string, length int) string {
	var word strings.Builder
	for choices := []rune(letters); length > 0; length-- {
		word.WriteRune(choices[random.IntN(len(choices))])
	}
	return word.String()
}

// A ref is read as it was written. Once garbled, it is refused or is still safe in an order to git.
func TestParseInventoryAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 25))
	for range 5000 {
		want := CopyRef{Ref: Ref{Name: "refs/tags/" + randomWord(random, "ab-é$'", 5), ID: randomWord(random, "09af", 40)}}
		upstream := ""
		if want.Follows = random.IntN(2) == 0; want.Follows {
			upstream = "refs/remotes/origin/main"
		}
		line := fmt.Sprintf("ref %s %s %s\n", want.ID, want.Name, upstream)
		if got, err := parseInventory(line); err != nil || !slices.Equal(got.Refs, []CopyRef{want}) {
			t.Fatalf("%q gave %+v, %v", line, got, err)
		}
		at := len("ref ") + random.IntN(len(line)-len("ref "))
		line = line[:at] + randomWord(random, "./ \x00\"", 2) + line[at:]
		if got, err := parseInventory(line); err == nil {
			if ref := got.Refs[0]; ref.ID != want.ID || !strings.HasPrefix(ref.Name, "refs/") || strings.Contains(ref.Name, "..") || strings.ContainsAny(ref.Name, " \x00") {
				t.Fatalf("%q gave %+v", line, ref)
			}
		}
	}
}

func TestParseOtherWorkAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 25))
	for range 2000 {
		age := random.IntN(1000)
		want := OtherWork{
			Kind: OtherWorktree, Commit: randomWord(random, "09af", 40*random.IntN(2)), Age: time.Duration(age) * time.Second,
			Branch: randomWord(random, "ab/", random.IntN(4)), Place: randomWord(random, "a /é", random.IntN(8)),
		}
		out := fmt.Sprintf("clock 1000\nother worktree %s %d refs/heads/%s %s\nother short\n", want.Commit, 1000-age, want.Branch, want.Place)
		if got := parseOtherWork(out); !slices.Equal(got, []OtherWork{want}) {
			t.Fatalf("%q gave %+v", out, got)
		}
	}
}

// A copy that holds only the tags it was sent is removed by the first job.
func TestInventoryOfTags(t *testing.T) {
	f := newFixture(t, "sh")
	for _, row := range []struct{ format, tags string }{{"", ""}, {"", "a b"}, {"sha256", "a"}} {
		const dir = "~/.local/share/dl/copies.v1/api-id/api"
		out := f.run(f.home, "git init -q --object-format="+cmp.Or(row.format, "sha1")+" "+dir+"; cd "+dir+`; git commit -q --allow-empty -m first
			git update-ref refs/dl/sent HEAD; for tag in `+row.tags+`; do git tag -am text $tag; done; git for-each-ref --format='%(refname) %(objectname)' refs/tags`)
		var tags []Ref
		for pair := range slices.Chunk(strings.Fields(out), 2) {
			tags = append(tags, Ref{pair[0], pair[1]})
		}
		removal, changed, err := Copy{Repository: "api-id", Name: "api"}.RemoveSaved(t.Context(), f, InventoryOfTags(tags, row.format), nil)
		if err != nil || changed != nil || removal.Any() {
			t.Fatalf("%+v gave %+v, %+v, %v", row, removal, changed, err)
		}
	}
}
