package own

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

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
	for {
		answers, questions := io.Pipe()
		_, err := store.Hop.Run(sshhop.Quietly(ctx), cmd, sshhop.Streams{Stdin: answers, Stdout: questions})
		questions.Close()
		// A server may close a session for being quiet. After a drop, the next attach starts its own.
		if !errors.Is(err, sshhop.ErrSessionClosed) || ctx.Err() != nil {
			return
		}
	}
}
