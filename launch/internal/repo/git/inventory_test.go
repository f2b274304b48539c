package git

import (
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
		upstream, mark := "", " "
		if want.Follows = random.IntN(2) == 0; want.Follows {
			upstream = "refs/remotes/origin/main"
		}
		if want.Current = random.IntN(2) == 0; want.Current {
			mark = "*"
		}
		line := fmt.Sprintf("ref %s %s %s %s\n", want.ID, want.Name, upstream, mark)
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
