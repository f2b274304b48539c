// Package tmux holds persistent sessions in tmux. Each has a private server, so
// that no session can inherit anything from another.
package tmux

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"aid/launch/internal/console"
	"aid/launch/internal/holder"
	"aid/launch/internal/remote"
	"aid/sshhop"
	"aid/sshhop/shlib"
	"aid/sshhop/terminal"
)

var (
	//go:embed tmux.sh
	holderScript string
	//go:embed create.sh
	createScript string
	//go:embed end.sh
	endScript string
	//go:embed pane.sh
	paneScript string
	//go:embed tmux.conf
	serverConfig string
)

// The codes with which create.sh fails.
const (
	codeMissing remote.Code = "no-tmux"
	codeTooOld  remote.Code = "old-tmux"
)

// Holder is the tmux holder. Its records name no holder, so that every release
// of dl can use its sessions; it must therefore stand first in a [holder.Set].
type Holder struct{ Store *holder.Store }

// Name implements [holder.Holder].
func (Holder) Name() string { return "tmux" }

// Drawback implements [holder.Holder].
func (Holder) Drawback() string {
	return "which drops an agent's state reports, its notifications, its keyboard protocol and the terminal's colours"
}

// Script implements [holder.Holder].
func (Holder) Script() string { return holderScript }

// Check looks for a tmux that is new enough.
func (h Holder) Check(ctx context.Context) (holder.Readiness, error) {
	path, err := h.Store.Run(ctx, h.Store.CommandWith(createScript, holder.Set{h}, "tmux_check"))
	found := holder.Readiness{Subject: "tmux"}
	switch remote.CodeOf(err) {
	case codeMissing:
		found.Text, found.Hint = "not on PATH; only --persist needs it", "install it there, as with: sudo apt install tmux, or brew install tmux"
	case codeTooOld:
		found.Text, found.Hint = "older than 3.2; only --persist needs it", "install a newer one there"
	default:
		found.Ready, found.Text = err == nil, strings.TrimSpace(path)
		return found, err
	}
	return found, nil
}

// Open implements [holder.Holder]. A new session is a server, with the command in its one pane.
func (h Holder) Open(ctx context.Context, opening holder.Opening, start holder.Start) (holder.Opened, error) {
	// The command's terminal is tmux, but tmux's server is none of its business.
	opening.Plan = opening.Plan.WithTerm("", "TMUX", "TMUX_PANE")

	pane := shlib.Compact(shlib.JobControl() + shlib.Snapshot() + paneScript)
	return h.Store.Open(ctx, opening, holder.Creation{
		Holder:  h.Name(),
		Script:  createScript,
		Call:    []string{"tmux_create", strconv.Itoa(start.Columns), strconv.Itoa(start.Rows), serverConfig, pane},
		Explain: h.unavailable,
	})
}

// unavailable words a failure that rules tmux out, and returns nil for any other.
func (h Holder) unavailable(failure *remote.Error) error {
	const install = "install it there: apt install tmux, dnf install tmux or brew install tmux; or use --no-persist"
	switch failure.Code {
	case codeMissing:
		return &holder.UnavailableError{Why: "a persistent session needs tmux, and " + h.Store.Where + " has none", Hint: install}
	case codeTooOld:
		return &holder.UnavailableError{Why: "a persistent session needs tmux 3.2 or newer, and that of " + h.Store.Where + " is older", Hint: install}
	}
	return nil
}

// View runs a tmux client on a console.
func (h Holder) View(a holder.Attachment, c *console.Console) holder.View { return view{h, a, c} }

// view needs no state, since tmux draws the whole screen at each attach, and the
// terminal is reset after each.
type view struct {
	holder     Holder
	attachment holder.Attachment
	console    *console.Console
}

func (v view) Show(ctx context.Context, returning bool) (holder.Outcome, error) {
	h := v.holder
	collect := func(ctx context.Context) (holder.Outcome, error) { return h.Collect(ctx, v.attachment.Session) }
	cmd := h.Store.AttachCommand(h, v.attachment, returning, "")
	streams := v.console.Streams()
	streams.Stderr, streams.Keyboard, streams.Ended = nil, v.attachment.Keyboard, v.ended
	// tmux does not count its input. Its first output shows that it has made its terminal raw.
	streams.Output = &announcingWriter{
		to:    cmp.Or(streams.Output, terminal.Writer(streams.Stdout)),
		first: sync.OnceFunc(func() { v.attachment.Resume(sshhop.Arrival{}) }),
	}
	return h.Store.Attach(ctx, cmd, streams, collect)
}

// announcingWriter calls first before it writes.
type announcingWriter struct {
	to    io.Writer
	first func()
}

func (w *announcingWriter) Write(p []byte) (int, error) {
	w.first()
	return w.to.Write(p)
}

// ClosePaste types the end marker, since tmux passes a paste on as it comes.
func (v view) ClosePaste(ctx context.Context) sshhop.Arrival {
	h, marker := v.holder, fmt.Sprintf("-H % x", terminal.PasteEndMarker)
	_, _ = h.Store.Run(ctx, h.Store.CommandWith(typingScript, holder.Set{h}, "tmux_press", v.attachment.Session.ID, marker)) // the user is warned anyway
	return sshhop.Arrival{}
}

func (v view) ended(how sshhop.Ending) {
	if how == sshhop.Disconnected {
		v.console.Lost()
	}
	v.console.Reset(false) // the client's exit does not mean that the command has tidied up
}

func (v view) Offline(notice string) { v.attachment.Note(notice) }

func (view) Close(bool) {}

// Collect returns the status, and what the command left on its screen and above it.
func (h Holder) Collect(ctx context.Context, s holder.Session) (holder.Outcome, error) {
	outcome, err := h.Store.Collect(ctx, s)
	outcome.Output = trimCapture(outcome.Output)
	return outcome, err
}

// trimCapture drops the padding of a captured pane, and resets any colour that it leaves on.
func trimCapture(capture []byte) []byte {
	var text []byte
	for line := range bytes.Lines(bytes.TrimRight(capture, " \n")) {
		text = append(append(text, bytes.TrimRight(line, " \n")...), '\n')
	}
	if bytes.Contains(capture, []byte("\x1b[")) {
		text = append(text, "\x1b[m"...)
	}
	return text
}

// Remove ends the command and its server, and deletes the session.
func (h Holder) Remove(ctx context.Context, s holder.Session, jobs holder.Jobs) error {
	return h.Store.Remove(ctx, h, endScript, s, jobs)
}
