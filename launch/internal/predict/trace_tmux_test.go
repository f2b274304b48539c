package predict

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"aid/launch/internal/screen"
	"aid/testscripts/needs"
)

// tmuxServer is a real tmux, as the judge of what output does to a terminal.
type tmuxServer struct {
	t   *testing.T
	dir string
}

func newTmux(t *testing.T) tmuxServer {
	needs.Program(t, "tmux")
	dir, err := os.MkdirTemp("/tmp", "trace") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	s := tmuxServer{t, dir}
	t.Cleanup(func() {
		s.run("kill-server")
		_ = os.RemoveAll(dir)
	})
	s.run("start-server ; set -g exit-empty off ; set -g status off ; set -g history-limit 10000")
	return s
}

// run takes the words of a command, and then further arguments.
func (s tmuxServer) run(words string, more ...string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	args := append([]string{"-u", "-f", "/dev/null", "-S", filepath.Join(s.dir, "socket")}, strings.Fields(words)...)
	cmd := exec.CommandContext(ctx, "tmux", append(args, more...)...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "SHELL=/bin/sh", "LC_ALL=C.UTF-8"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %s: %v: %s", words, err, out)
	}
	return string(out)
}

// play gives steps to a fresh pane, and returns what that is like at each pause.
func (s tmuxServer) play(steps []step) (pauses []string) {
	s.t.Helper()
	name := s.run(fmt.Sprintf("new-session -d -P -F #{pane_tty} -x %d -y %d", startSize.Columns, startSize.Rows),
		"stty raw -echo; tmux wait-for -S raw; exec sleep 3600", ";", "wait-for", "raw")
	defer s.run("kill-session")
	tty, err := os.OpenFile(strings.TrimSpace(name), os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		s.t.Fatal(err)
	}
	defer tty.Close()
	answers, reflowed := bufio.NewReader(tty), false
	for _, step := range steps {
		// tmux answers the query only when it has drawn all that comes before.
		if _, err = tty.Write(append(step.output, "\x1b[c"...)); err == nil {
			_, err = answers.ReadString('c')
		}
		if err != nil {
			s.t.Fatal(err)
		}
		if step.resize == (screen.Size{}) {
			pauses = append(pauses, s.capture(reflowed))
			continue
		}
		s.run("resize-window -x", strconv.Itoa(step.resize.Columns), "-y", strconv.Itoa(step.resize.Rows))
		reflowed = true
	}
	return pauses
}

var blankEnd = regexp.MustCompile(`(?m) +$`)

// capture returns the modes, the cursor, and the styled lines of the scrollback and the screen. It adds
// the rows, unless the main screen was reflowed: tmux then also wraps the erased cells at a line's end.
func (s tmuxServer) capture(reflowed bool) string {
	const state = "alternate=#{alternate_on},visible=#{cursor_flag},insert=#{insert_flag},wrap=#{wrap_flag},x=#{cursor_x}"
	parts := strings.Split(s.run("display -p "+state+" ; display -p == ; capture-pane -p -e -J -S - ; display -p == ; "+
		"display -p y=#{cursor_y} ; capture-pane -p -e -N -S -"), "==\n")
	shown := parts[0] + canonical(parts[1])
	if !reflowed || strings.HasPrefix(shown, "alternate=1") {
		shown += "\n" + canonical(parts[2])
	}
	return shown
}

// canonical rewrites a capture so that lines which look the same have the same bytes.
func canonical(capture string) string {
	model := screen.New(screen.Size{Columns: 1000, Rows: 1}, 10000)
	model.Feed([]byte(strings.ReplaceAll(capture, "\n", "\r\n")))
	return strings.TrimRight(blankEnd.ReplaceAllString(strings.ReplaceAll(string(model.Lines(10000)), "\r", ""), ""), "\n")
}
