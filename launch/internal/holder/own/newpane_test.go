package own

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aid/launch/internal/screen"
)

// joinAfter returns what a new terminal of that size gets if it attaches after
// the first bytes of output, which the holder has read as it reads a pty.
func (d testDisplay) joinAfter(t *testing.T, output string, first int) string {
	holder := screen.Follow(screen.New(paneSize, 1000))
	for at := 0; at < first; at += 32 << 10 {
		_, _ = holder.Write([]byte(output[at:min(at+32<<10, first)]))
	}
	holder.With(func(model *screen.Screen) {
		model.Resize(*d.size)
		picture, offset := model.Draw(), int(model.Offset())
		d.attach(t, header(offset, len(picture)), string(picture), output[offset:])
	})
	return d.terminal.String()
}

func TestANewPaneIsLikeOneThatSawEverything(t *testing.T) {
	eachOutput(t, func(t *testing.T, tmux *reference, p program, random *rand.Rand) {
		output := p.output(random, 60)
		if strings.Contains(p.start, "1049h") && random.IntN(3) == 0 {
			output += "\x1b[?1049lafter"
		}
		first := random.IntN(len(output) + 1)
		got, want := tmux.show(paneSize, newTestDisplay(paneSize).joinAfter(t, output, first)), tmux.show(paneSize, output)
		if !p.inline {
			got.history, got.lines = want.history, want.lines // tmux keeps more of it than other terminals do
		}
		samePane(t, output[:first]+"<attach>"+output[first:], got, want)
	})
}

func TestANewPaneKeepsALineThatWrapsAtItsLastSpace(t *testing.T) {
	tmux := newReference(t)
	for _, linesBelow := range []int{1, paneSize.Rows - 1, 2 * paneSize.Rows} {
		output := fullRow + " " + strings.Repeat("\r\nbelow", linesBelow)
		samePane(t, output, tmux.show(paneSize, newTestDisplay(paneSize).joinAfter(t, output, len(output))), tmux.show(paneSize, output))
	}
}

func TestANewPaneOfAnotherSizeWrapsTheLinesForItself(t *testing.T) {
	tmux := newReference(t)
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		output := programs[0].output(random, 80) + "\r\n> "
		size := screen.Size{Columns: 12 + random.IntN(60), Rows: 3 + random.IntN(20)}
		got, want := tmux.show(size, newTestDisplay(size).joinAfter(t, output, len(output))+"typed"), tmux.show(size, output+"typed")
		if got.lines != want.lines {
			t.Fatalf("after %q at %v:\n got %q\nwant %q", output, size, got.lines, want.lines)
		}
	}
}

// A flood must not cost what a program drew once, and never draws again.
func TestANewPaneAfterAFlood(t *testing.T) {
	tmux := newReference(t)
	var log strings.Builder
	for i := range 20 {
		fmt.Fprintf(&log, "line %d\r\n", i)
	}
	flood := func(piece string) string { return strings.Repeat(piece, 2<<20/len(piece)) }
	for name, output := range map[string]string{
		"a progress bar":  flood("\r50 percent done"),
		"a redrawn frame": flood("working\r\n> \r\n\x1b[2A"),
		"an image":        flood("\x1b_Gm=1;" + strings.Repeat("A", 4096) + "\x1b\\"),
		"a log below a header": "\x1b[?1049h\x1b[Hheader\x1b[8Hfooter\x1b[2;7r\x1b[7H" +
			flood("\r\n\x1b[32mlogged\x1b[m") + "\r\nlast",
		"a full-screen log": "\x1b[?1049h" + flood("\r\nlogged") + "\x1b[?1049l",
	} {
		output = log.String() + output + "\x1b]2;title\a" // tmux takes an image for one
		got := tmux.show(paneSize, newTestDisplay(paneSize).joinAfter(t, output, len(output)))
		samePane(t, name, got, tmux.show(paneSize, output))
	}
}

func TestATerminalThatMissedTooMuchComesBackAsANewOne(t *testing.T) {
	tmux := newReference(t)
	const seen = "shell\r\n\x1b[?1049h\x1b[?1000h\x1b[2;5r\x1b[31mold frame\x1b[3"
	const output = seen + "2m\x1b[r\x1b[m\x1b[?1000l\x1b[?1049l1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\n\x1b[?25lnow"
	d := newTestDisplay(paneSize)
	d.attach(t, header(0, 0), seen)
	d.notify(notice)
	got, want := tmux.show(paneSize, d.joinAfter(t, output, len(output))), tmux.show(paneSize, output)
	want.history, want.lines = "shell\n"+want.history, "shell\n"+want.lines // what it had stays above
	samePane(t, output, got, want)
}
