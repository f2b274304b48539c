package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"aid/testscripts/internal/procs"
)

// A window is a real terminal of 80 by 24: a tmux in control mode, which reports the
// program's bytes as they come, and answers its queries.
type window struct {
	commands io.Writer
	replies  chan []string
	grew     chan struct{}

	mu     sync.Mutex // guards output and size
	output []piece
	size   int
}

// A piece is output that the terminal read at one time.
type piece struct {
	at   time.Time
	data []byte
}

// openWindow runs argv in a window that closes with the row.
func (b *bench) openWindow(argv ...string) *window {
	socket := must(os.MkdirTemp(b.Short, "window")) + "/socket"
	cmd := b.Command("tmux", slices.Concat([]string{"-u", "-f", os.DevNull, "-S", socket, "-C", "new-session", "-x", "80", "-y", "24",
		"env", "-u", "TMUX", "-u", "TMUX_PANE", "-u", "TERM_PROGRAM", "TERM=xterm-256color", "LANG=C.UTF-8"}, argv)...)
	w := &window{commands: must(cmd.StdinPipe()), replies: make(chan []string, 1), grew: make(chan struct{}, 1)}
	reports := must(cmd.StdoutPipe())
	check(cmd.Start())
	b.afterRow(func() {
		fmt.Fprintln(w.commands, "kill-server")
		_ = cmd.Wait() // the program may have ended, and tmux with it
	})
	go w.read(bufio.NewScanner(reports))
	<-w.replies // to new-session
	return w
}

func (w *window) read(lines *bufio.Scanner) {
	defer close(w.replies)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		if escaped, ok := strings.CutPrefix(lines.Text(), "%output %0 "); ok {
			w.record(piece{time.Now(), unescape(escaped)})
		} else if strings.HasPrefix(lines.Text(), "%begin ") {
			var reply []string
			for lines.Scan() && !strings.HasPrefix(lines.Text(), "%end ") && !strings.HasPrefix(lines.Text(), "%error ") {
				reply = append(reply, lines.Text())
			}
			w.replies <- reply
		}
	}
}

func (w *window) record(p piece) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.output, w.size = append(w.output, p), w.size+len(p.data)
	select {
	case w.grew <- struct{}{}:
	default:
	}
}

// unescape undoes control mode's octal escapes, which include the backslash's own.
func unescape(text string) []byte {
	parts := strings.Split(text, `\`)
	data := []byte(parts[0])
	for _, part := range parts[1:] {
		code, _ := strconv.ParseUint(part[:3], 8, 8)
		data = append(append(data, byte(code)), part[3:]...)
	}
	return data
}

func (w *window) recorded() (output []piece, size int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.output, w.size
}

func (w *window) ask(command string) []string {
	must(fmt.Fprintln(w.commands, command))
	reply, open := <-w.replies
	if !open {
		output, _ := w.recorded()
		check(fmt.Errorf("the program in the window has ended, after %q", joined(output)))
	}
	return reply
}

func joined(pieces []piece) (data []byte) {
	for _, p := range pieces {
		data = append(data, p.data...)
	}
	return data
}

// press sends a key, and returns when it did.
func (w *window) press(key string) time.Time {
	at := time.Now()
	w.ask(fmt.Sprintf("send-keys -H % x", key))
	return at
}

// look returns what the window shows.
func (w *window) look() picture {
	var cursor cell
	var visible bool
	rows := w.ask("capture-pane -p -e -N")
	must(fmt.Sscan(w.ask("display -p '#{cursor_y} #{cursor_x} #{cursor_flag}'")[0], &cursor.row, &cursor.column, &visible))
	return parsePicture(rows, cursor, visible)
}

// await waits until what the window shows is as wanted.
func (w *window) await(what string, wanted func(picture) bool) {
	var shown picture
	if !procs.Eventually(func() bool { shown = w.look(); return wanted(shown) }) {
		check(fmt.Errorf("gave up waiting for %s in:\n%s", what, shown))
	}
}

// A frame is what a terminal showed from a time on.
type frame struct {
	at time.Time
	picture
}

// framePause is the least pause in the output that ends a frame. One write may be read in several pieces.
const framePause = time.Millisecond

// replay feeds output to a new window, and looks at it after each frame. Looking at the
// first window would have taken time from what is measured.
func (b *bench) replay(output []piece) (frames []frame) {
	w := b.openWindow("sh", "-c", "stty raw -echo; printf x; exec cat >/dev/null")
	w.await("the empty window", func(p picture) bool { return p.rows[0] == "x" })
	tty := must(os.OpenFile(w.ask("display -p '#{pane_tty}'")[0], os.O_WRONLY|syscall.O_NOCTTY, 0))
	defer tty.Close()
	_, written := w.recorded()
	pending := []byte("\r\x1b[K")
	for i, p := range output {
		pending = append(pending, p.data...)
		synchronizing := bytes.LastIndex(pending, []byte("\x1b[?2026h")) > bytes.LastIndex(pending, []byte("\x1b[?2026l"))
		if synchronizing || i+1 < len(output) && output[i+1].at.Sub(p.at) < framePause {
			continue
		}
		written += must(tty.Write(pending))
		w.awaitSize(written)
		frames, pending = append(frames, frame{p.at, w.look()}), nil
	}
	return frames
}

func (w *window) awaitSize(want int) {
	for _, size := w.recorded(); size < want; _, size = w.recorded() {
		select {
		case <-w.grew:
		case <-time.After(procs.Patience):
			check(errors.New("tmux has stopped reading"))
		}
	}
}
