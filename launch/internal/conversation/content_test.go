package conversation

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/launch/internal/cksum"
)

// TestContentAtRandom compares a content, cut into spans at random, with the string that it stands for.
func TestContentAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	name := filepath.Join(t.TempDir(), "file")
	for range 60 {
		data := []byte(strings.Repeat(".", 2*blockSize+random.IntN(20)))
		for range 12 {
			// Most lie across the end of a block.
			at := max(random.IntN(3)*blockSize-8+random.IntN(12), 0)
			copy(data[min(at, len(data)):], []string{"word", "\n", "wo"}[random.IntN(3)])
		}
		must(t, os.WriteFile(name, data, 0o600))
		cut, from := random.IntN(len(data)), random.IntN(2)*random.IntN(4)
		c, text := slices.Concat(inMemory(data[:cut]), onDisk(name, len(data)).after(cut)).after(from), string(data[from:])

		equal(t, string(c.sum()), cksum.Of([]byte(text)))
		found, reversed := slices.Collect(c.forward("word")), slices.Collect(c.backward("word"))
		slices.Reverse(reversed)
		equal(t, len(found), strings.Count(text, "word"))
		equal(t, slices.Equal(found, reversed), true)
		equal(t, c.last("word"), strings.LastIndex(text, "word"))
		want := slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return !strings.Contains(line, "word") })
		slices.Reverse(want)
		same := func(got []byte, line string) bool { return string(got) == line }
		equal(t, slices.EqualFunc(slices.Collect(c.linesBackward("word")), want, same), true)

		start := text[:random.IntN(len(text))]
		equal(t, c.hasPrefix(inMemory([]byte(start))), true)
		equal(t, c.hasPrefix(inMemory([]byte(start+"x"))), false)
		equal(t, c.hasPrefix(inMemory([]byte(text+"."))), false)
	}
}

// TestMemoryIsFlat counts all that is allocated on this side, which bounds the peak.
func TestMemoryIsFlat(t *testing.T) {
	const size = 12 << 20
	long := strings.Repeat(turn(strings.Repeat("x", size/4)), 4)
	for _, agent := range []string{"claude", "codex"} {
		p, mine, theirs := newPair(t)
		name, start := side.project, said(mine.dir, "first")
		if agent == "codex" {
			name, start = side.rollout, rolloutText(firstID, mine.dir, nil)
		}
		suffix := map[string]string{"claude": ".jsonl"}[agent]
		flat := func(what string, step func()) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			step()
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > size/2 {
				t.Errorf("%s %s allocated %d MiB", agent, what, used>>20)
			}
		}
		mine.add(name(mine, firstID+suffix), start+long, time.Hour)
		var id string
		flat("send", func() { id = send(t, p, agent, Sent) })
		for _, more := range []string{long, turn("short")} {
			theirs.add(name(theirs, id+suffix), more, 0)
			flat("pull", func() {
				if got := fetch(t, p); got.ID == "" || got.Err != nil {
					t.Fatalf("got %q and %v", got.ID, got.Err)
				}
			})
		}
	}
}
