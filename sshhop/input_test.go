package sshhop

import (
	"io"
	"testing"
	"testing/synctest"
	"time"
)

// A write that stayed stuck would leave the rest of a paste to the user's shell.
func TestInputDoesNotWaitForACommandThatHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		command, link := io.Pipe()
		defer command.Close()
		ended := make(chan struct{})
		time.AfterFunc(time.Second, func() { close(ended) })
		for _, text := range []string{"stuck", "dropped"} {
			_, _ = io.WriteString(untilWriter{link, ended}, text)
		}
		time.AfterFunc(time.Second, func() { _ = link.Close() })
		if got, _ := io.ReadAll(command); string(got) != "stuck" {
			t.Errorf("the link got %q", got)
		}
	})
}
