package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"aid/launch/cli"
)

// output owns everything that dl prints, and is launch's UI. Its rules:
//
//   - stdout carries only what a verb was asked for. All else goes to stderr.
//   - A message is one lower-case line that starts with "dl: ".
//   - A step shows progress only once it is slow, and on a terminal leaves no trace.
//   - Nothing from a file or a host can drive the terminal.
type output struct {
	stdout  io.Writer
	stderr  *os.File
	start   time.Time
	verbose bool

	mu    sync.Mutex
	slow  []*slowStep // the last one is shown
	drawn bool        // a progress line is on the terminal
}

type slowStep struct {
	msg   string
	start time.Time
	timer *time.Timer
}

func newOutput(stdout, stderr *os.File) *output {
	return &output{stdout: cli.Writer(stdout), stderr: stderr, start: time.Now()}
}

func (o *output) print(text string) error {
	_, err := io.WriteString(o.stdout, text)
	return err
}

// table prints rows in columns. The first row is the heading.
func (o *output) table(rows [][]string) error {
	var b strings.Builder
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = oneLine(cell)
		}
		fmt.Fprintln(columns, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	_ = columns.Flush() // a Builder takes everything
	return o.print(b.String())
}

// printJSON prints an array, even an empty one.
func printJSON[T any](o *output, items []T) error {
	encoder := json.NewEncoder(o.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(append([]T{}, items...))
}

// fail reports err, and returns the exit code for it.
func (o *output) fail(err error) int {
	o.Pause()
	return cli.Report(o.stderr, "dl", err)
}

func (o *output) Warn(msg string) { o.say("warning: " + msg) }

func (o *output) Note(msg string) { o.say(msg) }

func (o *output) Step(msg string) {
	if o.verbose {
		o.say(fmt.Sprintf("%6.1f ms  %s", time.Since(o.start).Seconds()*1000, msg))
	}
}

func (o *output) say(msg string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.erase()
	line := "dl: " + cli.Printable(msg) + "\n"
	if cli.IsTerminal(o.stderr) {
		line = strings.ReplaceAll(line, "\n", "\r\n") // it may be in raw mode
	}
	fmt.Fprint(cli.Writer(o.stderr), line)
}

func (o *output) Progress(msg string) (done func()) {
	// A progress line stays in a log for good, so wait longer there than on a terminal.
	delay := 2 * time.Second
	if cli.IsTerminal(o.stderr) {
		delay = 700 * time.Millisecond
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	step := &slowStep{msg: oneLine(msg), start: time.Now()}
	step.timer = time.AfterFunc(delay, func() { o.draw(step) })
	o.slow = append(o.slow, step)
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		step.timer.Stop()
		o.slow = slices.DeleteFunc(o.slow, func(s *slowStep) bool { return s == step })
		o.erase()
	}
}

// Pause removes every progress line, so that none is drawn over a question to the
// user.
func (o *output) Pause() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.slow = nil
	o.erase()
}

func (o *output) draw(step *slowStep) {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.Index(o.slow, step)
	if i < 0 {
		return
	}
	elapsed := time.Since(step.start).Round(time.Second)
	width, _, err := term.GetSize(int(o.stderr.Fd()))
	switch {
	case i < len(o.slow)-1:
		step.timer.Reset(time.Second)
	case err != nil:
		fmt.Fprintf(o.stderr, "dl: %s (%s)\n", step.msg, elapsed)
	default:
		// Cut the message to the width, since a line that wraps cannot be redrawn.
		room := len(step.msg)
		if width > 0 {
			room = max(width-len("dl:  (59m59s) "), 0)
		}
		fmt.Fprintf(o.stderr, "\rdl: %.*s (%s)\x1b[K", room, step.msg, elapsed)
		o.drawn = true
		step.timer.Reset(time.Second)
	}
}

func (o *output) erase() {
	if o.drawn {
		fmt.Fprint(o.stderr, "\r\x1b[K")
		o.drawn = false
	}
}

func oneLine(text string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(cli.Printable(text))
}

// ago says how long ago t was, in its largest unit, or "-" for never.
func ago(t time.Time) string {
	const day = 24 * time.Hour
	switch since := time.Since(t); {
	case t.IsZero():
		return "-"
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return fmt.Sprintf("%dm ago", since/time.Minute)
	case since < day:
		return fmt.Sprintf("%dh ago", since/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", since/day)
	}
}
