package own

import (
	"context"
	"strconv"
	"strings"

	"aid/launch/internal/console"
	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own/wire"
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
	stream, shown := v.display.open(v.resume), v.console.Streams()
	cmd := v.holder.Store.AttachCommand(v.holder, v.attachment, returning, strconv.FormatInt(stream.asked, 10))
	// The output reaches the console only through the display, so a drop leaves the terminal's modes alone.
	streams := sshhop.Streams{Stdin: shown.Stdin, Input: shown.Input, Stdout: stream, Keyboard: v.attachment.Keyboard}
	outcome, err := v.holder.Store.Attach(ctx, cmd, streams, v.collect)
	if complaint := strings.TrimSpace(terminal.Text(string(stream.close()))); err == nil && outcome.Reason == holder.Interrupted && complaint != "" {
		v.attachment.Note(complaint)
	}
	return outcome, err
}

func (v *view) resume(input wire.Input) { v.attachment.Resume(sshhop.Arrival(input)) }

func (v *view) ClosePaste(ctx context.Context) sshhop.Arrival {
	store, a := v.holder.Store, v.attachment
	out, _ := store.Run(ctx, store.Command(nil, "in_folder", a.Session.ID, "./dl-holder", "1", "leave", a.Token)) // an old holder prints nothing
	return sshhop.Arrival(wire.ParseInput(strings.Fields(out)))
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
