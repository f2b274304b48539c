package own

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"aid/launch/internal/console"
	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/screen"
)

const notice = "dl: lost the connection"

// testDisplay is a display that records what its terminal gets.
type testDisplay struct {
	*display
	terminal *bytes.Buffer
	// size is the terminal's, which a test may change.
	size *screen.Size
}

func newTestDisplay(size screen.Size) testDisplay {
	terminal := new(bytes.Buffer)
	c := console.New(console.Options{Stdout: terminal, Size: func() screen.Size { return size }, Pty: true})
	return testDisplay{newDisplay(c), terminal, &size}
}

// notify shows the notice of a drop. The console adds its prefix.
func (d testDisplay) notify(text string) { d.out.Offline(strings.TrimPrefix(text, "dl: ")) }

// attach is one attach, whose link delivers these pieces and then drops.
func (d testDisplay) attach(t *testing.T, pieces ...string) {
	t.Helper()
	stream := d.open(nil)
	defer stream.close()
	for _, piece := range pieces {
		if _, err := stream.Write([]byte(piece)); err != nil {
			t.Fatal(err)
		}
	}
}

func header(offset, picture int) string {
	return string(wire.Header{Offset: int64(offset), Picture: picture}.Bytes())
}

// cutAtRandom shows output over a link that drops every few bytes, in the holder's header too.
func (d testDisplay) cutAtRandom(t *testing.T, random *rand.Rand, output string) {
	for {
		offset := max(int(d.received()), 0)
		sent := header(offset, 0) + output[offset:]
		cut := min(random.IntN(len(header(offset, 0))+1<<random.IntN(8)+1)+1, len(sent))
		split := random.IntN(cut)
		d.attach(t, sent[:split], sent[split:cut])
		if cut == len(sent) {
			return
		}
		d.notify(notice[:5+random.IntN(len(notice)-4)])
	}
}

func TestCutsLeaveNoTrace(t *testing.T) {
	eachOutput(t, func(t *testing.T, tmux *reference, p program, random *rand.Rand) {
		output, d := p.output(random, 60), newTestDisplay(paneSize)
		d.cutAtRandom(t, random, output)
		if n := strings.Count(d.terminal.String(), "dl: "); n < 10 {
			t.Fatalf("only %d notices were shown", n)
		}
		var shell string
		if p.inline {
			shell = strings.Repeat("$ an earlier command\r\n", random.IntN(12))
		}
		samePane(t, output, tmux.show(paneSize, shell+d.terminal.String()), tmux.show(paneSize, shell+output))
	})
}

func TestTheScreenStaysReadableWhileOffline(t *testing.T) {
	tmux := newReference(t)
	for _, unfinished := range []string{"", "\x1b", "\x1b[3", "\x1b]0;tit", "\xe6\xbc", "\x1b(0", "\x1b[8m", "\x1bkna", "\x1bPq"} {
		d := newTestDisplay(paneSize)
		d.attach(t, header(0, 0), "one\r\ntwo\r\n"+unfinished)
		d.notify(notice)
		if got, want := tmux.show(paneSize, d.terminal.String()).lines, "one\ntwo\n"+notice; got != want {
			t.Errorf("cut after %q: got %q, want %q", unfinished, got, want)
		}
	}
}

func TestAResizeWhileOfflineLeavesNoTrace(t *testing.T) {
	tmux := newReference(t)
	shell := strings.Repeat("$ earlier\r\n", 10)
	for _, output := range []string{
		"", "one\r\n> typed", fullRow, fullRow + "and on", "> a longer line of text\r\nbelow\x1b[A", "\x1b[?1049h\x1b[Htop\r\n> typed",
	} {
		for _, size := range []screen.Size{{Columns: 14, Rows: 8}, {Columns: 50, Rows: 10}} {
			d := newTestDisplay(paneSize)
			d.attach(t, header(0, 0), output)
			d.notify(notice)
			offline := string(d.terminal.Next(d.terminal.Len()))
			*d.size = size
			d.attach(t, header(len(output), 0), "more")
			got, want := tmux.showResized(paneSize, shell+offline, size, d.terminal.String()), tmux.showResized(paneSize, shell+output, size, "more")
			if got.lines != want.lines {
				t.Errorf("%q at %v:\n got %q\nwant %q", output, size, got.lines, want.lines)
			}
		}
	}
}

func TestLeavingHandsBackAUsableTerminal(t *testing.T) {
	tmux := newReference(t)
	want := tmux.show(paneSize, "")
	for _, output := range []string{"\x1b[2;5r", "\x1b[2;5r\x1b[?6h", "\x1b[?1049h\x1b[?25l\x1b[?1000h\x1b[4h\x1b[?7l\x1b=", "\x1b[?1049h\x1b[?47l"} {
		d := newTestDisplay(paneSize)
		d.attach(t, header(0, 0), output)
		d.notify(notice)
		d.out.Close(false)
		samePane(t, output, tmux.show(paneSize, d.terminal.String()+"\x1b[H"), want)
	}
}

func TestAStringTooLongToHoldBackPassesUnaltered(t *testing.T) {
	image := "\x1b_G" + strings.Repeat("A", 1<<20)
	for _, rest := range [][]string{{"\x1b", "\\", "text"}, {"\x1b", "[", "m"}} {
		d := newTestDisplay(paneSize)
		d.attach(t, header(0, 0), image)
		d.notify(notice)
		d.attach(t, append([]string{header(len(image), 0)}, rest...)...)
		if got, want := d.terminal.String(), image+strings.Join(rest, ""); got != want {
			t.Errorf("got %d bytes that end in %q, want %d", len(got), got[len(got)-10:], len(want))
		}
	}
}

// FuzzDisplay checks that, with no notice to show, the terminal gets just the output, wherever the link drops.
func FuzzDisplay(f *testing.F) {
	for _, p := range programs {
		f.Add(p.output(rand.New(rand.NewPCG(1, 1)), 10), uint16(17))
	}
	f.Fuzz(func(t *testing.T, output string, at uint16) {
		cut, pipe := int(at)%(len(output)+1), new(bytes.Buffer)
		d := testDisplay{display: newDisplay(console.New(console.Options{Stdout: pipe})), terminal: pipe}
		d.attach(t, "noise", header(0, 0), output[:cut])
		d.attach(t, header(int(d.received()), 0)+output[cut:])
		d.out.Close(true)
		if d.terminal.String() != output {
			t.Fatalf("%q cut at %d gives %q", output, cut, d.terminal)
		}
	})
}
