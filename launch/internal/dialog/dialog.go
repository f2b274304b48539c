// Package dialog talks with a shell script in a workspace, over its stdin and stdout.
// Each exchange costs one round trip, where a new command with input would cost two.
package dialog

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"aid/launch/internal/cksum"
	"aid/launch/internal/fault"
	"aid/launch/internal/program"
	"aid/sshhop"
	"aid/sshhop/shlib"
)

const (
	timeout = 30 * time.Minute
	// maxLine bounds a line of the script's, and what is kept of its stderr.
	maxLine = 16 << 10
)

// prelude comes before each script. The launch's own PATH may lack the ordinary
// tools. The traps let a script clean up with one on EXIT.
const prelude = `PATH=$PATH:/usr/bin:/bin
export LC_ALL=C
umask 077
trap 'exit 129' HUP; trap 'exit 130' INT; trap 'exit 141' PIPE; trap 'exit 143' TERM
` + cksum.Function

// Place is where a script runs. Dirs, Enter, Library, Env and Unset are as for an [sshhop.Command],
// so that the script can see what a launch would.
type Place struct {
	Hop                       *sshhop.Hop
	Dirs, Library, Env, Unset []string
	Enter                     string
	// Signals are passed on to the script. It may be nil.
	Signals <-chan os.Signal
}

// Dialog is a script that is running.
type Dialog struct {
	// Reader is the script's stdout.
	*bufio.Reader
	stdin io.WriteCloser
}

// Run starts script with the arguments, and calls talk. It then closes the script's
// stdin, and waits for its end. A script that fails gives a *program.RunError.
func (p Place) Run(ctx context.Context, script string, args []string, talk func(Dialog) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdin, toScript := io.Pipe()
	fromScript, stdout := io.Pipe()
	var stderr head
	process, err := p.Hop.Start(ctx, sshhop.Command{
		Argv: append([]string{"sh", "-c", prelude + shlib.Compact(script), "dl-files"}, args...),
		Dirs: p.Dirs, Enter: p.Enter, Library: p.Library, Env: p.Env, Unset: p.Unset, Signals: p.Signals, Timeout: timeout,
	}, sshhop.Streams{Stdin: stdin, Stdout: stdout, Stderr: &stderr})
	if err != nil {
		return err
	}
	go func() {
		_, _ = process.Wait()
		_ = stdin.CloseWithError(io.EOF)
		_ = stdout.Close()
	}()

	talkErr := talk(Dialog{bufio.NewReaderSize(fromScript, maxLine), toScript})
	scriptEnded := errors.Is(talkErr, io.EOF) || errors.Is(talkErr, io.ErrUnexpectedEOF)
	if talkErr != nil && !scriptEnded {
		cancel()
	}
	_ = toScript.Close()
	_, _ = io.Copy(io.Discard, fromScript)
	switch status, err := process.Wait(); {
	case talkErr != nil && !scriptEnded:
		return talkErr
	case err != nil:
		return err
	case status > 128 && p.Signals != nil:
		return &fault.Error{Code: status}
	case status != 0:
		return program.Exited(status, string(stderr))
	}
	return talkErr
}

// Line reads a line of the script's, without its end.
func (d Dialog) Line() (string, error) {
	line, err := d.ReadSlice('\n')
	return strings.TrimSuffix(string(line), "\n"), err
}

// Lines reads lines up to an empty one. It fails if there are more than limit.
func (d Dialog) Lines(limit int) ([]string, error) {
	var lines []string
	for len(lines) <= limit {
		line, err := d.Line()
		if line == "" || err != nil {
			return lines, err
		}
		lines = append(lines, line)
	}
	return nil, errors.New("the workspace's answer is too long")
}

// Say writes to the script in the background, so that the script may answer as it reads.
// A failure shows as the end of its output. Read the whole answer before saying more.
func (d Dialog) Say(text string) { go io.WriteString(d.stdin, text) }

// Finish is Say for the last of the input, which it then closes.
func (d Dialog) Finish(input io.Reader) {
	go func() {
		_, _ = io.Copy(d.stdin, input)
		_ = d.stdin.Close()
	}()
}

// head is a writer that keeps the start of what it is given.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxLine-len(*h))]...)
	return len(p), nil
}
