package terminal

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// decode returns the events of some reads, with each paste's text in one piece.
func decode(reads ...string) (events []Event) {
	d := NewDecoder(func(batch []Event) {
		for _, event := range batch {
			if last := len(events) - 1; last >= 0 && event.Kind == PasteText && events[last].Kind == PasteText {
				events[last].Raw = append(events[last].Raw, event.Raw...)
			} else {
				events = append(events, event)
			}
		}
	})
	for _, read := range reads {
		_, _ = d.Write([]byte(read))
	}
	d.Flush()
	return events
}

var keySamples = map[string]Key{
	"a":                     {Code: 'a'},
	"✳":                     {Code: '✳'},
	"\r":                    {Code: '\r'},
	"\x00":                  {Code: ' ', Mods: Ctrl},
	"\x16":                  {Code: 'v', Mods: Ctrl},
	"\x1bé":                 {Code: 'é', Mods: Alt},
	"\x1b\x03":              {Code: 'c', Mods: Ctrl | Alt},
	"\x1b":                  {Code: esc},
	"\x1b[":                 {Code: '[', Mods: Alt},
	"\x1b]":                 {Code: ']', Mods: Alt},
	"\x1bOA":                {Code: KeyUp},
	"\x1bOR":                {Code: KeyFunction},
	"\x1b[1;5D":             {Code: KeyLeft, Mods: Ctrl},
	"\x1b[1;1:3B":           {Code: KeyDown, Released: true},
	"\x1b[Z":                {Code: '\t', Mods: Shift},
	"\x1b[3~":               {Code: KeyFunction},
	"\x1b[27u":              {Code: esc},
	"\x1b[92;197:2u":        {Code: '\\', Mods: Ctrl},
	"\x1b[1084:1052:118;6u": {Code: 'м', Shifted: 'М', Base: 'v', Mods: Ctrl | Shift},
	"\x1b[57441;2u":         {Code: KeyModifier, Mods: Shift},
	"\x1b[57414u":           {Code: '\r'},
	"\x1b[27;5;118~":        {Code: 'v', Mods: Ctrl},
}

var reportSamples = []string{
	"\x1b[?62;4c", "\x1b[?1u", "\x1b[1;5R", "\x1b[?2004;1$y", "\x1b[I", "\x1b[O", "\x1b[<0;3;4M", "\x1b[M \xff~", "\x1b[201~",
	"\x1b]11;rgb:00/00/00\a", "\x1b]l✳\x16\r~.\x1b\\", "\x1bP>|xterm\x1b\\", "\x1b_Gi=31;OK\x1b\\", "\xff",
}

func TestKeysAndReports(t *testing.T) {
	check := func(want Event) {
		if got := decode(string(want.Raw)); !reflect.DeepEqual(got, []Event{want}) {
			t.Errorf("%q: got %+v, want %+v", want.Raw, got, want)
		}
	}
	for raw, key := range keySamples {
		check(Event{Kind: KeyEvent, Key: key, Raw: []byte(raw)})
	}
	for _, raw := range reportSamples {
		check(Event{Kind: Report, Raw: []byte(raw)})
	}
}

func TestCharIsTheSameInEveryEncoding(t *testing.T) {
	const none = -1
	for want, encodings := range map[rune][]string{
		0x1c: {"\x1c", "\x1b[92;5u", "\x1b[92;69:1u", "\x1b[27;5;92~", "\x1b[55:92;6u"},
		0x16: {"\x16", "\x1b[118;5u", "\x1b[1084::118;5u", "\x1b[27;5;118~"},
		'~':  {"~", "\x1b[96:126;2u", "\x1b[96;2;126u", "\x1b[27;2;126~"},
		'\n': {"\n", "\x1b[106;5u"},
		'A':  {"A", "\x1b[97;2u"},
		none: {"\x1b[92;5:3u", "\x1b[118;6u", "\x1b[13;2u", "\x1b[13;5u", "\x1bv", "\x1b[118;9u", "\x1b[A", "\x1b[99999999999u"},
	} {
		for _, raw := range encodings {
			if got, ok := decode(raw)[0].Key.Char(); ok != (want != none) || ok && got != want {
				t.Errorf("%q: got %q and %v, want %q", raw, got, ok, want)
			}
		}
	}
}

// describe puts events in a form that a test can spell.
func describe(events []Event) string {
	var words []string
	for _, event := range events {
		words = append(words, fmt.Sprintf("%s:%s", []string{"report", "key", "start", "text", "end"}[event.Kind], event.Raw))
	}
	return strings.ReplaceAll(strings.Join(words, " "), "\x1b", "E")
}

func TestTiming(t *testing.T) {
	const pause = "" // in place of a read
	for _, c := range []struct {
		reads []string
		want  string
	}{
		{[]string{"\x1b"}, "key:E"},
		{[]string{"\x1b", "x"}, "key:E key:x"},
		{[]string{"\x1b", pause, "[A"}, "key:E key:[ key:A"},
		{[]string{"\x1b", "[200~\x1c\x1b", "[201~"}, "key:E start:[200~ text:\x1c end:E[201~"},
		{[]string{"\x1b["}, ""},
		{[]string{"\x1b]", pause, "x"}, "key:E] key:x"},
		{[]string{"\x1b]x", pause, "\r"}, "report:E]x key:\r"},
		{[]string{"\x1b]11;r", pause, "gb\x1b\\x"}, "report:E]11;r report:gbE\\ key:x"},
		{[]string{"\x1b]11;r\x1b[A"}, "report:E]11;r key:E[A"},
		{[]string{"\x1b[20", pause, "0~\x1b[2", pause, "01~x"}, "report:E[20 start:0~ text:E[2 end:01~ key:x"},
		{[]string{"\x1b[200~\x1b[201~"}, "start:E[200~ end:E[201~"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var events []Event
			d := NewDecoder(func(batch []Event) { events = append(events, batch...) })
			for _, read := range c.reads {
				if read == pause {
					time.Sleep(2 * sequenceWait)
				} else {
					_, _ = d.Write([]byte(read))
				}
			}
			if got := describe(events); got != c.want {
				t.Errorf("%q: got %q, want %q", c.reads, got, c.want)
			}
			d.Flush()
		})
	}
}

// split cuts text at random places.
func split(random *rand.Rand, text string) (parts []string) {
	for text != "" {
		n := 1 + random.IntN(min(len(text), 1<<random.IntN(8)))
		parts, text = append(parts, text[:n]), text[n:]
	}
	return parts
}

// jumble joins random samples, of which some are cut short.
func jumble(random *rand.Rand, samples []string) string {
	var text strings.Builder
	for range random.IntN(20) {
		sample := samples[random.IntN(len(samples))]
		if random.IntN(5) == 0 {
			sample = sample[:random.IntN(len(sample))]
		}
		text.WriteString(sample)
	}
	return text.String()
}

// checkInput holds the Decoder to its promises, for one input and one way to split it.
func checkInput(t *testing.T, input string, random *rand.Rand) {
	t.Helper()
	reads := split(random, input)
	var raw []byte
	d := NewDecoder(func(batch []Event) {
		for _, event := range batch {
			raw = append(raw, event.Raw...)
		}
	})
	for _, read := range reads {
		_, _ = d.Write([]byte(read))
		if random.IntN(4) == 0 {
			d.Flush() // as a pause would
		}
		if len(d.parser.held) > maxString {
			t.Fatalf("%d bytes are held", len(d.parser.held))
		}
	}
	d.Flush()
	if !bytes.Equal(raw, []byte(input)) {
		t.Fatalf("%q: the events add up to %q", reads, raw)
	}

	// A read of Esc alone is the one split that shows.
	for i := slices.Index(reads, "\x1b"); i >= 0 && i < len(reads)-1; i = slices.Index(reads, "\x1b") {
		reads = slices.Replace(reads, i, i+2, reads[i]+reads[i+1])
	}
	if got, want := decode(reads...), decode(input); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q: got %q, want %q", reads, describe(got), describe(want))
	}
}

func TestAnySplitGivesTheSameEvents(t *testing.T) {
	samples := slices.Concat(reportSamples, []string{PasteStartMarker, PasteEndMarker})
	for raw := range keySamples {
		samples = append(samples, raw)
	}
	slices.Sort(samples)
	synctest.Test(t, func(t *testing.T) { // so that a busy machine makes no pause
		random := rand.New(rand.NewPCG(11, 2))
		for range 5000 {
			checkInput(t, jumble(random, samples), random)
		}
		for _, opening := range []string{"\x1b]", "\x1b[", PasteStartMarker} {
			checkInput(t, opening+strings.Repeat("1", 3*maxString)+"\ax", random)
		}
	})
}

func FuzzDecoder(f *testing.F) {
	f.Add(strings.Join(reportSamples, "\x1b[97:65;2:3u")+PasteStartMarker+"\x1b[2"+PasteEndMarker, uint64(1))
	f.Fuzz(func(t *testing.T, input string, seed uint64) {
		synctest.Test(t, func(t *testing.T) { checkInput(t, input, rand.New(rand.NewPCG(seed, 0))) })
	})
}
