package terminal

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestFramerHoldsOnlyWhatCannotBeAKey(t *testing.T) {
	for input, held := range map[string]string{
		"\x1b": "", "a\x1b": "", "\x1b[": "", "\x1bO": "", "\xe9": "", "a\xff": "", "12": "", "\x1b[1;5A": "",
		"a\x1b[1;5": "\x1b[1;5", "\x1b[20": "\x1b[20", "a\xe6\xbc": "\xe6\xbc", "a\xf0": "\xf0",
		"\x1b[200~a\x1b": "\x1b", "\x1b[200~\x1b\x1b[201": "\x1b[201", "\x1b[200~\xe6": "\xe6", "\x1b[200~\x1b[31": "",
	} {
		if got, want := string(new(Framer).Take([]byte(input))), strings.TrimSuffix(input, held); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

// Wherever a paste is cut, the Framer has returned whole characters, and can go on after them.
func TestFramerAtRandom(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		input, ends := PasteStartMarker, []int{len(PasteStartMarker)}
		for range 20 {
			input += []string{"a", "\r", "é", "漢", "🙂"}[random.IntN(5)]
			ends = append(ends, len(input))
		}
		input += PasteEndMarker
		var f Framer
		got := f.Take([]byte(PasteStartMarker))
		for at := len(got); len(got) < len(input); {
			if !f.InPaste() || !slices.Contains(ends, len(got)) {
				t.Fatalf("seed %d: stands at %q, in a paste: %v", seed, got, f.InPaste())
			}
			if random.IntN(3) == 0 {
				f.Rewind()
				at = len(got)
			}
			next := min(at+1+random.IntN(5), len(input))
			got, at = append(got, f.Take([]byte(input[at:next]))...), next
		}
		if string(got) != input || f.InPaste() {
			t.Fatalf("seed %d: got %q, want %q", seed, got, input)
		}
	}
}
