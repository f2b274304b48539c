package own

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own/wire"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// notifyInput returns a session's [wire.Notify] in JSON, or "" if it has no line. variables are the launch's own, as NAME=value.
func notifyInput(notify holder.Notify, variables []string) string {
	if notify.Line == "" {
		return ""
	}
	var script strings.Builder
	for _, entry := range variables {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains([]string{"DL_WORKSPACE", "DL_NAME", "DL_ACTIVITY", "DL_MESSAGE"}, name) {
			script.WriteString("command export " + shellword.Quote(entry) + "\n")
		}
	}
	script.WriteString("eval " + shellword.Quote(notify.Line) + " </dev/null\n")
	text, _ := json.Marshal(wire.Notify{Script: []byte(script.String()), Workspace: notify.Workspace}) // its types cannot fail
	return string(text)
}

// confirmPresence tells the holder that this terminal is still there whenever it asks, until ctx ends.
// If that fails, the worst is a notification that the user did not need.
func (v *view) confirmPresence(ctx context.Context) {
	store := v.holder.Store
	cmd := store.InFolder(v.attachment.Session, sshhop.Command{Argv: []string{"./dl-holder", "1", "confirm"}, Unset: store.Unset, Resumable: true})
	rerunAfterDrops(ctx, func() error {
		answers, questions := io.Pipe()
		defer questions.Close()
		_, err := store.Hop.Run(sshhop.Quietly(ctx), cmd, sshhop.Streams{Stdin: answers, Stdout: questions})
		return err
	})
}

// The pause after a drop doubles from firstRerunAfter to lastRerunAfter. It is reset by a run that lasts longer than that.
const firstRerunAfter, lastRerunAfter = time.Second, 30 * time.Second

// rerunAfterDrops calls run again after each drop, until ctx ends. Its command may have a connection of
// its own, which can drop while the attach goes on. If both drop, the attach ends ctx during the pause.
func rerunAfterDrops(ctx context.Context, run func() error) {
	for pause := firstRerunAfter; ctx.Err() == nil; {
		began := time.Now()
		switch err := run(); {
		case errors.Is(err, sshhop.ErrSessionClosed): // for being quiet, and the connection is still up
			continue
		case !sshhop.Dropped(err):
			return
		case time.Since(began) > lastRerunAfter:
			pause = firstRerunAfter
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
		pause = min(2*pause, lastRerunAfter)
	}
}
