package daemon

import (
	"context"
	"fmt"
	"io"
	"os"

	"aid/launch/internal/watch"
)

// watchFiles prints a line for each change to a checkout, until its input ends. It has nothing to do with a session.
func watchFiles(top string) error {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	// A process that works in a copy would keep that from being removed.
	if err := os.Chdir("/"); err != nil {
		return err
	}
	return watch.Checkout{Top: top, Git: "git"}.Watch(ctx, func() { fmt.Println("changed") })
}
