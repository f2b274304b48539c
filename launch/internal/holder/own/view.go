package own

import (
	"context"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"aid/launch/internal/console"
	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own/wire"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// typedAfter is how long a holder gets to read some input. A hang-up discards what it has not read.
const typedAfter = time.Second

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
	// counted is set once the holder has shown that it counts the input. An old one does not.
	counted atomic.Bool
}

func (v *view) Show(ctx context.Context, returning bool) (holder.Outcome, error) {
	showing, stop := context.WithCancel(ctx)
	defer stop()
	shown := v.console.Streams()
	stream := v.display.open(func(input wire.Input) {
		v.resume(input)
		if v.attachment.Session.Notifies {
			go v.confirmPresence(showing)
		}
	})
	cmd := v.holder.Store.AttachCommand(v.holder, v.attachment, returning, strconv.FormatInt(stream.asked, 10))
	// The output reaches the console only through the display, so a drop leaves the terminal's modes alone.
	streams := sshhop.Streams{Stdin: shown.Stdin, Input: shown.Input, Handover: shown.Handover, Stdout: stream, Keyboard: v.attachment.Keyboard}
	outcome, err := v.holder.Store.Attach(ctx, cmd, streams, v.collect)
	if complaint := strings.TrimSpace(terminal.Text(string(stream.close()))); err == nil && outcome.Reason == holder.Interrupted && complaint != "" {
		v.attachment.Note(complaint)
	}
	return outcome, err
}

func (v *view) resume(input wire.Input) {
	v.counted.Store(input.Known)
	v.attachment.Resume(sshhop.Arrival(input))
}

func (v *view) ClosePaste(ctx context.Context) sshhop.Arrival {
	if !v.counted.Load() {
		v.typeUnseen(ctx, terminal.PasteEndMarker)
		return sshhop.Arrival{}
	}
	store, a := v.holder.Store, v.attachment
	out, _ := store.Run(ctx, store.Command(nil, "in_folder", a.Session.ID, "./dl-holder", "1", "leave", a.Token)) // a failure prints no count
	return sshhop.Arrival(wire.ParseInput(strings.Fields(out)))
}

// typeUnseen attaches once more, only to type text. It yields to a newer attach.
func (v *view) typeUnseen(ctx context.Context, text string) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdin, typist := io.Pipe()
	defer stdin.Close()
	stream := newDisplay(console.New(console.Options{Stdout: io.Discard})).open(func(wire.Input) {
		go func() {
			_, _ = io.WriteString(typist, text) // it fails only if the attach has ended
			time.AfterFunc(typedAfter, cancel)
		}()
	})
	store := v.holder.Store
	cmd := store.AttachCommand(v.holder, v.attachment, true, strconv.FormatInt(v.display.received(), 10))
	_, _ = store.Hop.Run(ctx, cmd, sshhop.Streams{Stdin: stdin, Stdout: stream}) // the user is warned anyway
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
