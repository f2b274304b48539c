package own

import (
	"context"
	"io"
	"strconv"
	"strings"

	"golang.org/x/term"

	"aid/launch/internal/holder"
	"aid/launch/internal/screen"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// View shows a session on the attachment's terminal.
func (h Holder) View(a holder.Attachment) holder.View {
	out := terminal.Writer(a.Stdout)
	if a.Output != nil {
		out = a.Output
	}
	if a.Tap != nil {
		out = io.MultiWriter(out, a.Tap)
	}
	return &view{holder: h, attachment: a, display: newDisplay(out, screen.SizeOf(a.Stdout))}
}

// view runs one attach after another for one display.
type view struct {
	holder     Holder
	attachment holder.Attachment
	display    *display
}

func (v *view) Show(ctx context.Context, returning bool) (holder.Outcome, error) {
	stream := v.display.open(v.attachment.Started)
	cmd := v.holder.Store.AttachCommand(v.holder, v.attachment, returning, strconv.FormatInt(stream.asked, 10))
	// The hop is not shown the terminal's output, so that a drop leaves its modes alone.
	streams := sshhop.Streams{Stdin: v.attachment.Stdin, Stdout: stream, Input: v.attachment.Input, DetachKey: v.attachment.DetachKey}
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

func (v *view) Offline(notice string) {
	if term.IsTerminal(int(v.attachment.Stdout.Fd())) {
		v.display.notify("dl: " + terminal.Printable(notice))
	} else {
		v.attachment.Note(notice)
	}
}

func (v *view) Close(commandEnded bool) {
	v.display.close(commandEnded, term.IsTerminal(int(v.attachment.Stdout.Fd())))
}
