package pool

import (
	"context"
	"io"
)

// RunScript runs a script that prints nothing, closes sh, and returns the
// exit status of the script.
func (sh *Session) RunScript(ctx context.Context, script string) (int, error) {
	defer sh.Close()
	defer context.AfterFunc(ctx, func() { _ = sh.Close() })()
	_, _ = io.WriteString(sh, script) // a failure ends the session too
	return sh.Wait()
}
