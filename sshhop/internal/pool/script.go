package pool

import (
	"bufio"
	"context"
	"io"
)

// maxAnswer is the most that RunScript takes of a script's output.
const maxAnswer = 64 << 10

// RunScript runs a script, closes sh, and returns the exit status of the script.
// answer, unless it is nil, gets the lines that the script prints, up to an empty one.
func (sh *Session) RunScript(ctx context.Context, script string, answer io.Writer) (int, error) {
	defer sh.Close()
	defer context.AfterFunc(ctx, func() { _ = sh.Close() })()
	_, _ = io.WriteString(sh, script) // a failure ends the session too
	if answer != nil {
		out := sh.Stdout()
		for lines := bufio.NewScanner(io.LimitReader(out, maxAnswer)); lines.Scan() && lines.Text() != ""; {
			_, _ = io.WriteString(answer, lines.Text()+"\n")
		}
		go io.Copy(io.Discard, out) //nolint:errcheck // it ends with the session
	}
	return sh.Wait()
}
