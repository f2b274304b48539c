package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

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
	// toTerminal means that stdout is one.
	toTerminal bool

	mu    sync.Mutex
	slow  []*slowStep // the last one is shown
	drawn bool        // a progress line is on the terminal
}

type slowStep struct {
	msg, detail string
	start       time.Time
	timer       *time.Timer
}

func newOutput(stdout, stderr *os.File) *output {
	return &output{stdout: cli.Writer(stdout), stderr: stderr, start: time.Now(), toTerminal: cli.IsTerminal(stdout)}
}

func (o *output) print(text string) error {
	_, err := io.WriteString(o.stdout, text)
	return err
}

// printReply prints an agent's reply unless there is an error: as it is, or on a terminal as whole lines of printable text.
func (o *output) printReply(text string, err error) error {
	if err != nil {
		return err
	}
	if o.toTerminal {
		text = strings.TrimSuffix(cli.Printable(strings.ReplaceAll(text, "\r\n", "\n")), "\n") + "\n"
	}
	return o.print(text)
}

// printJSON prints an array, even an empty one.
func printJSON[T any](o *output, items []T) error { return printValue(o, append([]T{}, items...)) }

func printValue[T any](o *output, value T) error {
	encoder := json.NewEncoder(o.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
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

// Detail shows line beside the latest step, when that is next drawn.
func (o *output) Detail(line string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.slow) > 0 {
		o.slow[len(o.slow)-1].detail = oneLine(line)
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
		fmt.Fprint(o.stderr, "\r"+step.line(elapsed, width)+"\x1b[K")
		o.drawn = true
		step.timer.Reset(time.Second)
	}
}

// line is the step's progress, cut to a terminal's width, since a line that wraps cannot
// be redrawn. A width of 0 is unknown.
func (s *slowStep) line(elapsed time.Duration, width int) string {
	room := len(s.msg)
	if width > 0 {
		room = max(width-len("dl:  (59m59s) "), 0)
	}
	line := fmt.Sprintf("dl: %.*s (%s)", room, s.msg, elapsed)
	room = cmp.Or(width, 80) - len(line) - len(":  ")
	if s.detail == "" || room < utf8.UTFMax {
		return line
	}
	// No character takes more columns than bytes, so counting bytes is safe.
	return line + ": " + strings.ToValidUTF8(s.detail[:min(room, len(s.detail))], "")
}

func (o *output) erase() {
	if o.drawn {
		fmt.Fprint(o.stderr, "\r\x1b[K")
		o.drawn = false
	}
}

func oneLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(cli.Printable(text), "\n", " "), "\t", " ")
}
