package tty

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"aid/sshhop/terminal"
)

// farEnd is an Outbox with a terminal before it, and a link and a command behind it.
type farEnd struct {
	*Outbox
	run     *Run
	decoder *terminal.Decoder

	mu sync.Mutex // guards the rest
	// onTheWay is what the link has taken, and got what the command has.
	onTheWay, got []byte
}

func newFarEnd() *farEnd {
	f := &farEnd{Outbox: NewOutbox()}
	f.decoder = terminal.NewDecoder(func(events []terminal.Event) { f.run.WriteEvents(events) })
	f.attach(Arrival{Known: true})
	return f
}

func (f *farEnd) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.onTheWay = append(f.onTheWay, p...)
	return len(p), nil
}

// markers spells the paste markers as brackets, and unmarkers reads that.
var (
	markers   = strings.NewReplacer(terminal.PasteStartMarker, "(", terminal.PasteEndMarker, ")")
	unmarkers = strings.NewReplacer("(", terminal.PasteStartMarker, ")", terminal.PasteEndMarker)
)

// input types each word in a read of its own.
func (f *farEnd) input(words string) {
	for word := range strings.SplitSeq(words, " ") {
		_, _ = f.decoder.Write([]byte(unmarkers.Replace(word)))
	}
}

func (f *farEnd) attach(arrived Arrival) Loss {
	f.run = f.Begin(f)
	return f.Resume(arrived)
}

// drop lets n more bytes arrive, and loses the rest.
func (f *farEnd) drop(n int) {
	synctest.Wait()
	f.run.End(0)
	f.got, f.onTheWay = append(f.got, f.onTheWay[:min(n, len(f.onTheWay))]...), nil
}

const everything = 1 << 30

func TestOutboxAfterADrop(t *testing.T) {
	const soon, late, muchLater = time.Second, 10 * time.Second, time.Hour
	for name, c := range map[string]struct {
		before          string
		arrives         int
		offline         string
		away            time.Duration
		unknown, closed bool
		after, want     string
		loss            Loss
	}{
		"fresh keys":                       {before: "ab cd", arrives: 1, away: soon, after: "e", want: "abcde"},
		"old keys":                         {before: "ab c\r", arrives: 1, away: late, after: "e", want: "ae", loss: KeysDropped},
		"keys from while offline":          {before: "a", arrives: 1, offline: "b\r", after: "c", want: "ac"},
		"an old key cut in two":            {before: "a\x1b[1;5Ab", arrives: 4, away: late, want: "a\x1b[1;5A", loss: KeysDropped},
		"an old character cut in two":      {before: "漢 b", arrives: 1, away: late, want: "漢", loss: KeysDropped},
		"a paste goes on at any time":      {before: "(ab cd", arrives: 7, offline: "ef", away: muchLater, after: "g) h", want: "(abcdefg)h"},
		"but not the Enter after it":       {before: "(ab) \r", arrives: 7, away: late, want: "(ab)", loss: KeysDropped},
		"a cut in the start marker":        {before: "(ab)", arrives: 2, away: muchLater, want: "(ab)"},
		"a paste after a focus report":     {before: "\x1b[I (ab)", away: late, want: "(ab)"},
		"a paste after a key that is lost": {before: "a (b", away: late, after: "c) d", want: "d", loss: PasteDropped},
		"an old paste":                     {before: "(a", away: muchLater, after: "\r) b", want: "b", loss: PasteDropped},
		"a paste that begins offline":      {offline: "(a\r", after: "b\r) c", want: "c", loss: PasteDropped},
		"closed there":                     {before: "(ab) \r", arrives: 7, closed: true, after: "c", want: "(ac", loss: PasteCut},
		"closed there, and still coming":   {before: "(ab", arrives: 8, closed: true, after: "c\r) d", want: "(abd", loss: PasteCut},
		"no count: keys":                   {before: "ab", arrives: 1, unknown: true, after: "c", want: "ac"},
		"no count: in mid-paste":           {before: "(ab", arrives: 7, offline: "c", unknown: true, after: "d\r) e", want: "(a)e", loss: PasteCut},
		"no count: just after a paste":     {before: "(ab cd)", arrives: 7, unknown: true, after: "e", want: "(a)e", loss: PasteMayBeCut},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFarEnd()
				f.input(c.before)
				f.drop(c.arrives)
				f.input(c.offline)
				time.Sleep(c.away)
				loss := f.attach(Arrival{Known: !c.unknown, Bytes: int64(len(f.got)), PasteClosed: c.closed})
				f.input(c.after)
				if f.drop(everything); markers.Replace(string(f.got)) != c.want || loss != c.loss {
					t.Errorf("got %q and loss %d, want %q and %d", markers.Replace(string(f.got)), loss, c.want, c.loss)
				}
			})
		})
	}
}

func TestOutboxOnLeaving(t *testing.T) {
	for _, c := range []struct {
		input   string
		arrives int
		known   bool
		want    Loss
	}{
		{"(ab cd)", everything, true, NoLoss},
		{"(ab cd)", 7, true, PasteCut},
		{"(ab cd)", 0, true, PasteDropped},
		{"(ab cd)", 7, false, PasteMayBeCut},
		{"(ab", 8, false, PasteCut},
		{"ab", 0, false, NoLoss},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFarEnd()
			f.input(c.input)
			f.drop(c.arrives)
			if got := f.Settle(func() Arrival { return Arrival{Known: c.known, Bytes: int64(len(f.got))} }); got != c.want {
				t.Errorf("%+v: got %d", c, got)
			}
		})
	}
}

func TestOnlyALongPasteDelaysLeaving(t *testing.T) {
	for input, want := range map[string]time.Duration{"a b (cd)": 0, "(ab cd)": time.Second} {
		synctest.Test(t, func(t *testing.T) {
			f, began := newFarEnd(), time.Now()
			f.input(input)
			if f.run.Flush(time.Second); time.Since(began) != want {
				t.Errorf("%q: waited %v, want %v", input, time.Since(began), want)
			}
			f.drop(everything)
		})
	}
}

func TestAPasteTooLargeToKeepIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFarEnd()
		f.input("(")
		f.drop(everything)
		for range maxUnsent>>20 + 4 {
			f.run.WriteEvents([]terminal.Event{{Kind: terminal.PasteText, Raw: bytes.Repeat([]byte("a"), 1<<20)}})
		}
		loss := f.attach(Arrival{Known: true, Bytes: int64(len(f.got))})
		f.input("b\r) c")
		f.drop(everything)
		if loss != PasteCut || len(f.got) > maxUnsent+1<<20 || !bytes.HasSuffix(f.got, []byte("a"+terminal.PasteEndMarker+"c")) || f.sent.cost > maxSent {
			t.Errorf("loss %d after %d bytes that end in %q, of which %d are kept", loss, len(f.got), f.got[len(f.got)-20:], f.sent.cost)
		}
	})
}

// With drops at any byte and for any time, the command gets whole keys and
// whole pastes, each once and in order. With short drops it gets them all.
func TestOutboxAtRandom(t *testing.T) {
	for seed := range uint64(200) {
		synctest.Test(t, func(t *testing.T) {
			random, f, patient := rand.New(rand.NewPCG(seed, 1)), newFarEnd(), seed%2 == 0
			var typed []string
			for n := range 30 {
				unit := []string{string(rune('漢' + n)), fmt.Sprintf("\x1b[%d;5u", 97+n), fmt.Sprintf("(%d é\r 🙂%[1]d )", n)}[random.IntN(3)]
				typed = append(typed, unmarkers.Replace(strings.ReplaceAll(unit, " ", "")))
				for word := range strings.SplitSeq(unit, " ") {
					_, _ = f.decoder.Write([]byte(unmarkers.Replace(word)))
					for random.IntN(3) == 0 {
						if f.drop(random.IntN(20)); !patient {
							time.Sleep(time.Duration(random.IntN(3)) * time.Duration(random.IntN(20)) * time.Second)
						}
						f.attach(Arrival{Known: true, Bytes: int64(len(f.got))})
					}
				}
			}
			f.drop(everything)
			rest := string(f.got)
			for _, unit := range typed {
				var found bool
				if rest, found = strings.CutPrefix(rest, unit); !found && patient {
					t.Fatalf("seed %d: %q is missing from %q", seed, unit, f.got)
				}
			}
			if rest != "" {
				t.Fatalf("seed %d: %q was never typed so, in %q", seed, rest, f.got)
			}
		})
	}
}
