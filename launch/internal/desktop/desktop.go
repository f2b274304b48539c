// Package desktop offers this machine's clipboard, files, browser and ports to one
// launch, or to one attach of a session.
//
// Each launch has a private folder in the workspace. Pasted files go there, and so do
// the links of the opener, the script that $BROWSER names. A second command on the hop,
// the relay, passes those links to dl. It starts after the launch, and so delays nothing.
//
// The workspace is not trusted. It can ask for one thing, that a link be opened,
// and package links decides on that. Only the user's own input sends a file.
package desktop

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/desktop/clipboard"
	"aid/launch/internal/desktop/links"
	"aid/launch/internal/desktop/ports"
	"aid/launch/internal/localhost"
	"aid/launch/internal/screen"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// Features says what is offered.
type Features struct{ Paste, Browser, Ports bool }

// String names the features that are on.
func (f Features) String() string {
	var names []string
	for i, on := range []bool{f.Paste, f.Browser, f.Ports} {
		if on {
			names = append(names, []string{"paste", "browser", "ports"}[i])
		}
	}
	return strings.Join(names, ", ")
}

// Options is what a Desktop needs.
type Options struct {
	Features
	Machine localhost.Machine
	// Private names the variables that no program that is started here may inherit.
	Private []string
	Hop     *sshhop.Hop
	// Screen is the terminal that the command draws on. If it is nil, notes go to Note.
	Screen *os.File
	Note   func(string)
	// Covered, if set, is told before a note is drawn on the Screen, and after the last has gone.
	Covered func(bool)
}

// Desktop is this machine as one launch sees it. Its life is New, then Serve each
// time that the command is reached, and then Close.
type Desktop struct {
	opts    Options
	folder  folder
	note    func(string)
	notices *notices // nil without a Screen
	paster  *paster  // nil without Paste
	ports   *ports.Table
	opener  *links.Opener
	// userActed lets links open for a while.
	userActed func()
	trust     trust

	life context.Context //nolint:containedctx // the forwards and the transfers end with it
	end  context.CancelFunc

	mu    sync.Mutex // guards relay
	relay *relay
}

// New returns the Desktop for a plain launch. It starts nothing.
func New(ctx context.Context, opts Options) *Desktop {
	return newDesktop(ctx, opts, launchFolder(opts.Hop))
}

// ForSession returns the Desktop for one attach. inSession makes a command run in the session's folder.
func ForSession(ctx context.Context, opts Options, inSession func(sshhop.Command) sshhop.Command) *Desktop {
	return newDesktop(ctx, opts, sessionFolder(opts.Hop, inSession))
}

func newDesktop(ctx context.Context, opts Options, f folder) *Desktop {
	d := &Desktop{opts: opts, folder: f, note: opts.Note}
	// A question or a line of progress from the hop would land in the command's screen.
	d.life, d.end = context.WithCancel(sshhop.Quietly(ctx))
	if opts.Screen != nil {
		d.notices = newNotices(terminal.Writer(opts.Screen), screen.SizeOf(opts.Screen))
		d.note = d.notices.add
		if opts.Covered != nil {
			d.notices.covered = opts.Covered
		}
	}
	d.ports = ports.NewTable(opts.Hop.Forward, d.note)
	d.opener = links.NewOpener(opts.Machine, opts.Private, d.ports, d.note)
	d.userActed = d.opener.UserActed
	if opts.Paste && d.notices != nil {
		d.paster = newPaster(d.life, &courier{
			machine: opts.Machine, clipboard: clipboard.Find(opts.Machine, opts.Private), start: d.startAfterRelay, notices: d.notices,
		})
	}
	return d
}

// Output is where the command's output must go, in place of the Screen. It is nil without one.
func (d *Desktop) Output() io.Writer {
	if d.notices == nil {
		return nil
	}
	return d.notices
}

// Input is the command's [sshhop.Streams.Input].
func (d *Desktop) Input(events []terminal.Event, to io.Writer) {
	inputs, now, typed := make([]input, len(events)), time.Now(), false
	for i, event := range events {
		inputs[i] = input{Event: event, fromUser: d.trust.fromUser(event, now), to: to}
		typed = typed || inputs[i].fromUser && event.Kind == terminal.KeyEvent && !event.Key.Released
	}
	if typed {
		d.userActed()
	}
	if d.paster == nil {
		write(inputs)
	} else {
		d.paster.take(inputs)
	}
	if typed && d.notices != nil {
		d.notices.dismiss()
	}
}

// Serve starts the relay, and with Ports the watch for listeners, in place of any
// earlier ones. Call it when the command starts, and after each reconnect. It does not wait.
func (d *Desktop) Serve() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.life.Err() != nil {
		return
	}
	if d.relay == nil {
		d.userActed() // the launch itself; a reconnect is not the user's doing
	} else {
		d.relay.stop()
	}
	d.relay = newRelay(d.life, d.folder, d.open)
	if d.folder.inSession != nil || d.opts.Ports {
		d.relay.start() // the folder is there already, and needs its relay
	} else {
		time.AfterFunc(relayAfter, d.relay.start)
	}
	if d.opts.Ports {
		go d.watchPorts(d.relay.life)
	}
}

// startAfterRelay runs a command in the folder, once the relay has started or failed to.
// The relay is what removes the folder if dl is killed, so no file may get there before it.
func (d *Desktop) startAfterRelay(ctx context.Context, cmd sshhop.Command, streams sshhop.Streams) (*sshhop.Process, error) {
	d.mu.Lock()
	r := d.relay
	d.mu.Unlock()
	if r != nil {
		r.start()
		select {
		case <-r.started:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return d.folder.start(ctx, cmd, streams)
}

func (d *Desktop) watchPorts(ctx context.Context) {
	// The command itself tells of a lost link.
	if err := d.ports.Watch(ctx, d.folder.start); err != nil && ctx.Err() == nil && !sshhop.Dropped(err) {
		d.note("ports are not forwarded: " + err.Error())
	}
}

func (d *Desktop) open(ctx context.Context, link string) bool {
	return d.opts.Browser && d.opener.Open(ctx, link) == nil
}

// Close takes any note off the screen, and ends the forwards. A plain launch's folder
// is removed soon after, also if dl exits. The result waits for that.
func (d *Desktop) Close() (wait func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.notices != nil {
		d.notices.close()
	}
	d.end()
	if d.relay == nil {
		return func() {}
	}
	return d.relay.finish()
}
