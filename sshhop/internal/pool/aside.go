package pool

import (
	"context"
	"io"
)

// RunAside runs a script that prints nothing, waits for its end, and closes sh.
func (sh *Shell) RunAside(ctx context.Context, script string) error {
	defer sh.Close()
	defer context.AfterFunc(ctx, func() { _ = sh.Close() })()
	if _, err := io.WriteString(sh, script); err != nil {
		return err
	}
	_, err := sh.Wait()
	return err
}
