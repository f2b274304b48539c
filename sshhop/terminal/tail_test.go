package terminal

import (
	"math/rand/v2"
	"testing"
)

func TestTailAgreesWithAFullScan(t *testing.T) {
	parts := []string{"\x1b", "\x1b", "[", "]", "P", "k", "(", "\\", "\a", "\x18", "\r", "3;1", "m", "text", "漢", "\xe6", "\xbc", "\x9c"}
	for seed := range uint64(2000) {
		r, output := rand.New(rand.NewPCG(seed, 0)), ""
		for range 40 {
			output += parts[r.IntN(len(parts))]
		}
		var tail Tail
		var full Scanner
		for at := 0; at < len(output); {
			piece := []byte(output[at:min(at+r.IntN(1<<r.IntN(6)+1), len(output))])
			at += len(piece)
			full.Scan(piece)
			start, end := full.Unfinished()
			if got := tail.Unfinished(piece); got != end-start {
				t.Fatalf("%q, with %q as its last piece: %d bytes are unfinished, want %d", output[:at], piece, got, end-start)
			}
		}
	}
}
