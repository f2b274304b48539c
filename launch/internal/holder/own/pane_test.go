package own

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"aid/launch/internal/screen"
	"aid/testscripts/needs"
)

// reference is a real tmux, as the judge of what some output does to a terminal.
type reference struct {
	t     *testing.T
	dir   string
	panes int
}

func newReference(t *testing.T) *reference {
	needs.Program(t, "tmux")
	dir, err := os.MkdirTemp("/tmp", "pane") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	r := &reference{t: t, dir: dir}
	t.Cleanup(func() {
		r.tmux("kill-server")
		_ = os.RemoveAll(dir)
	})
	r.tmux("start-server", ";", "set", "-g", "exit-empty", "off", ";", "set", "-g", "status", "off")
	return r
}

func (r *reference) tmux(args ...string) string {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-u", "-f", "/dev/null", "-S", filepath.Join(r.dir, "socket")}, args...)...)
	cmd.Dir, cmd.Env = r.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir, "SHELL=/bin/sh", "LC_ALL=C.UTF-8"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("tmux %s: %v: %s", args[0], err, out)
	}
	return string(out)
}

// pane is all that tmux tells of a terminal.
type pane struct {
	// screen and history are rows with their styles. lines is the text of both, with wrapped rows joined.
	screen, history, lines string
	// state is the cursor, the scroll region, the modes and the title.
	state string
}

const paneState = "cursor #{cursor_x},#{cursor_y} visible #{cursor_flag} region #{scroll_region_upper}-#{scroll_region_lower} " +
	"origin #{origin_flag} alternate #{alternate_on} wrap #{wrap_flag} insert #{insert_flag} " +
	"keys #{keypad_cursor_flag}#{keypad_flag} mouse #{mouse_any_flag}#{mouse_sgr_flag} title #{pane_title}"

// show returns what a fresh pane of that size is like after output.
func (r *reference) show(size screen.Size, output string) pane {
	r.t.Helper()
	return r.showResized(size, output, size, "")
}

// showResized is show for a pane that then gets another size, and more output.
func (r *reference) showResized(from screen.Size, before string, size screen.Size, after string) pane {
	r.t.Helper()
	r.panes++
	name := fmt.Sprint("pane", r.panes)
	for suffix, output := range map[string]string{".before": before, ".after": after} {
		// tmux answers the final query only when it has drawn all that comes before.
		if err := os.WriteFile(filepath.Join(r.dir, name+suffix), []byte(output+"\x1b[c"), 0o600); err != nil {
			r.t.Fatal(err)
		}
	}
	const script = `show() { cat "$1"; dd count=1 >/dev/null 2>&1; }
		stty raw -echo; show "$0.before"
		[ -z "$1" ] || { tmux resize-window -t "$0" $1; show "$0.after"; }
		tmux wait-for -S "$0"; exec cat >/dev/null`
	var resize string
	if size != from {
		resize = fmt.Sprintf("-x %d -y %d", size.Columns, size.Rows)
	}
	args := []string{"new-session", "-d", "-s", name, "-x", strconv.Itoa(from.Columns), "-y", strconv.Itoa(from.Rows), "sh", "-c", script, name, resize}
	for _, command := range [][]string{
		{"wait-for", name},
		{"display", "-p", paneState},
		{"capture-pane", "-p", "-e", "-S", "-"},
		{"display", "-p", "== joined =="},
		{"capture-pane", "-p", "-J", "-S", "-"},
		{"kill-session", "-t", name},
	} {
		args = append(append(args, ";"), command...)
	}
	state, rest, _ := strings.Cut(r.tmux(args...), "\n")
	styled, joined, _ := strings.Cut(rest, "== joined ==\n")
	rows := canonicalRows(size, styled)
	top := len(rows) - size.Rows
	return pane{
		history: strings.Join(rows[:top], "\n"), screen: strings.Join(rows[top:], "\n"),
		lines: strings.TrimRight(blankEnd.ReplaceAllString(boxLetters.Replace(joined), ""), "\n"), state: state,
	}
}

var (
	blankEnd = regexp.MustCompile(`(?m)( |\x1b\[[\d;]*m)+$`)
	// boxLetters gives what tmux prints for the line-drawing set, when it prints no sequences.
	boxLetters = strings.NewReplacer("┌", "l", "─", "q", "┐", "k")
)

// canonicalRows rewrites a capture so that equal rows have equal bytes. tmux
// itself tells a cell that was never written from one with a space.
func canonicalRows(size screen.Size, capture string) []string {
	size.Rows = strings.Count(capture, "\n") + 1
	model := screen.New(size, 0)
	model.Feed([]byte("\x1b)0" + strings.ReplaceAll(capture, "\n", "\r\n") + "end"))
	text := strings.ReplaceAll(string(model.Lines(size.Rows)), "\r", "")
	return strings.Split(blankEnd.ReplaceAllString(text, ""), "\n")[:size.Rows-1]
}

var paneSize = screen.Size{Columns: 30, Rows: 8}

// program is a kind of output. A # in it stands for a digit from 1 to 8.
type program struct {
	name, start string
	pieces      []string
	// inline means that it moves only relative to where it began, and that terminals agree on its scrollback.
	inline bool
}

var (
	fullRow = strings.Repeat("0123456789", paneSize.Columns/10)
	words   = []string{
		"word ", "some more words ", "漢字かな", "e\u0301", "✳ ", "🙂", "\r\n=\x1b[#b",
		"\x1b[1;3#mstyled\x1b[m", "\x1b[38;2;#;#;#;4mrgb\x1b[m", "\x1b[48;5;#mback\x1b[m", "\x1b[3#m",
		"\x1b]0;✳ title #\a", "\x1b]7501;state=working\x1b\\", "\x1bkwindow name\x1b\\", "\x1b^private\x1b\\",
	}
	programs = []program{
		{name: "scrolling", inline: true, pieces: []string{"\r\n", "\r\n", "\r\n\t", "\r\n" + fullRow, "\r\n" + fullRow[1:] + "漢"}},
		{name: "redrawing", inline: true, start: "\x1b[?25l\x1b[?2004h\x1b[>1u", pieces: []string{
			"\r\n", "\r\nworking #\r\n> \x1b[2K\x1b[A\x1b[2K\x1b[Gdone\r\n", "\r\n#%\r##%\x1b[K", "\r\nab\b\bc",
		}},
		{name: "full screen", start: "before\r\n\x1b[?1049h\x1b[H\x1b[?1h\x1b=\x1b[?1000;1006h", pieces: []string{
			"\x1b[#;#H", "\x1b[#;2#H", "\x1b[8H" + fullRow, "\x1b[#H\x1b[K", "\x1b[#H\x1b[L", "\x1b[#H\x1b[M", "\x1b[H\x1bM",
			"\x1b[#;#H\x1b(0lqqk\x1b(B", "\x1b[#H\x1b[4hin\x1b[4l", "\x1b[#H\x1b7\x1b[#;#Haway\x1b8", "\r\x1b[?7l" + fullRow + "over\x1b[?7h\r",
		}},
		{name: "scroll regions", start: "\x1b[2Jheader\x1b[8Hfooter\x1b[2;7r\x1b[7H", pieces: []string{
			"\r\n", "\r\n", "\x1b[1;5r\x1b[5H\r\n", "\x1b[3;7r\x1b[3H\x1bM", "\r\x1b[S", "\r\x1b[T", "\x1b[r\x1b[8H", "\x1b[2;7r\x1b[?6h\x1b[#Hin\x1b[?6l",
		}},
	}
)

// output is n random pieces of the program's output.
func (p program) output(random *rand.Rand, n int) string {
	text := p.start
	for range n {
		from := [][]string{words, p.pieces}[random.IntN(2)]
		text += from[random.IntN(len(from))]
	}
	return strings.Map(func(char rune) rune {
		if char == '#' {
			return '1' + random.Int32N(8)
		}
		return char
	}, text)
}

// eachOutput runs test on seeded outputs of each kind of program.
func eachOutput(t *testing.T, test func(t *testing.T, tmux *reference, p program, random *rand.Rand)) {
	for i, p := range programs {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			tmux := newReference(t)
			seeds := uint64(25)
			if testing.Short() {
				seeds = 6
			}
			for seed := range seeds {
				test(t, tmux, p, rand.New(rand.NewPCG(seed, uint64(i))))
			}
		})
	}
}

// samePane ends the test if the two differ.
func samePane(t *testing.T, output string, got, want pane) {
	t.Helper()
	for _, part := range [][3]string{
		{"screen", got.screen, want.screen}, {"history", got.history, want.history},
		{"lines", got.lines, want.lines}, {"state", got.state, want.state},
	} {
		if part[1] != part[2] {
			t.Fatalf("after %.2000q, the %s is\n%.2000q\nwant\n%.2000q", output, part[0], part[1], part[2])
		}
	}
}
