package own

import (
	"context"
	"strconv"
	"strings"

	"aid/launch/internal/console"
	"aid/launch/internal/holder"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// View shows a session on a console.
func (h Holder) View(a holder.Attachment, c *console.Console) holder.View {
	return &view{holder: h, attachment: a, console: c, display: newDisplay(c)}
}

// view runs one attach after another for one display.
type view struct {
	holder     Holder
	attachment holder.Attachment
	console    *console.Console
	display    *display
}

func (v *view) Show(ctx context.Context, returning bool) (holder.Outcome, error) {
	stream, shown := v.display.open(), v.console.Streams()
	cmd := v.holder.Store.AttachCommand(v.holder, v.attachment, returning, strconv.FormatInt(stream.asked, 10))
	// The output reaches the console only through the display, so a drop leaves the terminal's modes alone.
	streams := sshhop.Streams{Stdin: shown.Stdin, Input: shown.Input, Stdout: stream, DetachKey: v.attachment.DetachKey}
	outcome, err := v.holder.Store.Attach(ctx, cmd, streams, v.collect)
	if complaint := strings.TrimSpace(terminal.Text(string(stream.close()))); err == nil && outcome.Reason == holder.Interrupted && complaint != "" {
		v.attachment.Note(complaint)
	}
	return outcome, err
}

// collect leaves out the last lines if the display has had them already.
func (v *view) collect(ctx context.Context) (holder.Outcome, error) {
	outcome, length, err := v.holder.collect(ctx, v.attachment.Session)
	if v.display.received() >= length {
		outcome.Output = nil
	}
	return outcome, err
}

func (v *view) Offline(notice string) { v.display.out.Offline(notice) }

func (v *view) Close(commandEnded bool) { v.display.out.Close(commandEnded) }
