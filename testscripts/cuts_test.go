package testscripts

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// printer prints the files part.0, part.1 and so on as they appear, and deletes each.
const printer = `stty raw -echo; n=0
while :; do
	if [ -e part.$n ]; then cat part.$n; rm part.$n; n=$((n + 1)); else sleep 0.02; fi
done`

// TestCutsInsideSequences takes through a real dl, holder and link what the tests
// of package own try with many more seeds.
func TestCutsInsideSequences(t *testing.T) {
	t.Parallel()
	need(t, "tmux")
	s := newSandbox(t, sandbox.InProcess)
	w := window{t, s}
	w.tmux("-u", "new-session", "-d", "-x", "50", "-y", "10", "dl", "box", "--persist", "--name", "job", "--", "sh", "-c", printer)
	defer w.tmux("kill-server")
	var whole string
	parts := 0
	say := func(text string) {
		file := fmt.Sprintf("%s/part.%d", s.Remote, parts)
		check(t, os.WriteFile(file+".new", []byte(text), 0o600))
		check(t, os.Rename(file+".new", file))
		if !procs.Eventually(func() bool { _, err := os.Stat(file); return err != nil }) {
			t.Fatalf("%q was never printed", text)
		}
		whole, parts = whole+text, parts+1
	}
	awaitText := func(text string) {
		w.await(text, func(screen string) bool { return strings.Contains(screen, text) })
	}

	say("\x1b[H\x1b[2J\x1b[3J")
	random := rand.New(rand.NewPCG(13, 4))
	for n, piece := range []string{"\x1b[38;2;1;2;3m", "漢", "\x1b]2;✳ title\x1b\\", "🙂", "\x1b[2A", "\x1b[0;1m"} {
		cut := 1 + random.IntN(len(piece)-1)
		say(fmt.Sprintf("%s\r\nbefore %d %s", strings.Repeat("\r\nかな and a line", 3), n, piece[:cut]))
		awaitText(fmt.Sprint("before ", n))
		s.Link.Down()
		awaitText("lost the connection")
		say(fmt.Sprintf("%s while offline, and long enough to be wrapped\r\nafter %d", piece[cut:], n))
		s.Link.Up()
		awaitText(fmt.Sprint("after ", n))
	}
	capture := func() string {
		return trailingSpace.ReplaceAllString(w.tmux("capture-pane", "-p", "-e", "-J", "-S", "-", ";",
			"display", "-p", "#{cursor_x},#{cursor_y} #{pane_title}"), "")
	}
	got := capture()

	check(t, os.WriteFile(s.Remote+"/whole", []byte(whole), 0o600))
	w.tmux("new-window", "sh", "-c", `stty raw -echo; cat "$0" -`, s.Remote+"/whole")
	awaitText("after 5")
	if want := capture(); got != want {
		t.Errorf("got\n%q\nwant, as with no dl at all,\n%q", got, want)
	}
	stdoutOf(t, s.Command("dl", "end", "box", "job"))
}
