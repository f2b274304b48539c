package own

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"aid/launch/internal/screen"
)

// commonControls is what xterm documents for moving, erasing, tabs and colours, in the forms
// on which tmux agrees with it. The screen package has a table of the others. A # is a digit.
var commonControls = map[string][]string{
	"movement": {
		"\x1b[C\b", "\r", "\n", "\v", "\f", "\x1bD", "\x1bE", "\x1bM", "\x1b7", "\x1b8", "\x1b[s", "\x1b[u", "\x1b[A", "\x1b[#A", "\x1b[#B", "\x1b[#C", "\x1b[##C",
		"\x1b[#D", "\x1b[#E", "\x1b[#F", "\x1b[##G", "\x1b[#`", "\x1b[#d", "\x1b[H", "\x1b[;#H", "\x1b[#;##H", "\x1b[00#;000#f", "\x1b[2\rC", "\x1b[1\vA",
		"\x1b[?6l\x1b[#;6r", "\x1b[?6l\x1b[#;1#r", "\x1b[?6l\x1b[r", "\x1b[?6h", "\x1b[?6l",
	},
	"erasing": {
		"\x1b[#;##H", "\x1b[#;#H", "\x1b[#;1#H", "\x1b[J", "\x1b[1J", "\x1b[2J", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[#X", "\x1b[##X", "\x1b[#P", "\x1b[##P",
		"\x1b[#G\x1b[#@", "\r\x1b[#L", "\r\x1b[#M", "\x1b[#S", "\x1b[#T", "\x1b#8", "\r=\x1b[#b", "\r\x1b[4hin\x1b[4l", "\x1b[4#m\x1b[#X\x1b[m", "\x1b[4#m\x1b[1K\x1b[m",
	},
	"tabs": {"\t", "\t", "\t", "\r", "\r\n", "\x1bH", "\x1bH", "\x1b[g", "\x1b[0g", "\x1b[2g", "\x1b[3g", "\x1b[Z", "\x1b[#Z", "\x1b[#C", "\x1b[1#G"},
	"colours": {
		"\r\n", "\x1b[m", "\x1b[;1m", "\x1b[#m", "\x1b[2#m", "\x1b[4:0m", "\x1b[4:3m", "\x1b[53m", "\x1b[55m", "\x1b[3#m", "\x1b[4#m", "\x1b[9#m", "\x1b[10#m",
		"\x1b[38;5;1##m", "\x1b[48:5:##m", "\x1b[38;2;#;##;1##;#m", "\x1b[48:2:#:##:1##m", "\x1b[38:2::#:##:1##m", "\x1b[38:2:#:255:#:1##;#m", "\x1b[58:2:0:#:#:#m",
		"\x1b[58;5;##m", "\x1b[59m", "\x1b[38;5;#;m",
	},
}

// randomControls returns n pieces of output, half of them text.
func randomControls(random *rand.Rand, controls []string, n int) (pieces []string) {
	model, atEdge := screen.New(paneSize, 0), false
	model.OnQuery = func(answer string, _, _ int64) {
		atEdge = strings.HasSuffix(answer, fmt.Sprintf(";%dR", paneSize.Columns))
	}
	for range n {
		from := [][]string{controls, {"x", "word", "some more words"}}[random.IntN(2)]
		piece := from[random.IntN(len(from))]
		for piece != "\x1b#8" && strings.Contains(piece, "#") {
			piece = strings.Replace(piece, "#", fmt.Sprint(random.IntN(10)), 1)
		}
		// The two disagree on nearly all that follows a character in the last column.
		if model.Feed([]byte(piece + "\x1b[6n")); atEdge {
			piece += "y\r"
			model.Feed([]byte("y\r"))
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// The model takes the first part of the output, and tmux the rest, so that what the
// model keeps out of sight counts too: the tab stops, the saved cursor and the pen.
func TestTheModelDoesWhatTmuxDoes(t *testing.T) {
	for kind, controls := range commonControls {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			tmux, seeds := newReference(t), uint64(40)
			if testing.Short() {
				seeds = 4
			}
			for seed := range seeds {
				pieces := randomControls(rand.New(rand.NewPCG(seed, 27)), controls, 100)
				compare := func(first, all int) (got, want pane) {
					model := screen.New(paneSize, 0)
					model.Feed([]byte(strings.Join(pieces[:first], "")))
					got = tmux.show(paneSize, string(model.Draw())+strings.Join(pieces[first:all], ""))
					want = tmux.show(paneSize, strings.Join(pieces[:all], ""))
					got.history, got.lines = want.history, want.lines // tmux keeps more of it than xterm does
					return got, want
				}
				got, want := compare(85, len(pieces))
				if got == want {
					continue
				}
				for n := range pieces { // the shortest output that shows the difference
					if got, want := compare(min(n, 85), n); got != want {
						samePane(t, strings.Join(slices.Insert(pieces[:n], min(n, 85), "<attach>"), ""), got, want)
					}
				}
				samePane(t, strings.Join(pieces, ""), got, want)
			}
		})
	}
}
