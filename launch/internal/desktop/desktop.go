// Package desktop offers this machine's clipboard, files, browser and ports to one
// launch, or to one attach of a session.
//
// Each launch has a private folder in the workspace. Pasted files go there, and so do the
// requests of scripts such as the one that $BROWSER names. A second command on the hop, the
// relay, passes those requests to dl. It starts after the launch, and so delays nothing.
//
// The workspace is not trusted. It can ask only for what [Desktop.kinds] lists, and
// each kind has a package that decides on it. Only the user's own input sends a file.
package desktop

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/console"
	"aid/launch/internal/desktop/channel"
	"aid/launch/internal/desktop/clipboard"
	"aid/launch/internal/desktop/credentials"
	"aid/launch/internal/desktop/editor"
	"aid/launch/internal/desktop/links"
	"aid/launch/internal/desktop/ports"
	"aid/launch/internal/localhost"
	"aid/sshhop"
	"aid/sshhop/environ"
)

// Features says what is offered.
type Features struct {
	Paste, Browser, Ports, Editor bool
	// GitHosts are the hosts for which git may ask this machine's credential helper.
	GitHosts []string
}

// Any reports whether anything is offered.
func (f Features) Any() bool {
	return f.Paste || f.Browser || f.Ports || f.Editor || len(f.GitHosts) > 0
}

// String names the features that are on.
func (f Features) String() string {
	var names []string
	for i, on := range []bool{f.Paste, f.Browser, f.Ports, f.Editor} {
		if on {
			names = append(names, []string{"paste", "browser", "ports", "editor"}[i])
		}
	}
	for _, host := range f.GitHosts {
		names = append(names, "git's login for "+host)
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
	// Copy is where a dropped file of the user's checkout is found.
	Copy Copy
	// CheckLinks fails if the way to a file here has a link that came from a workspace.
	CheckLinks func(path string) error
	// Console is where the command is shown.
	Console *console.Console
}

// Desktop is this machine as one launch sees it. It serves the command whenever the
// console shows that, from New until Close.
type Desktop struct {
	opts      Options
	folder    folder
	console   *console.Subscription
	paster    *paster // nil without Paste, or without a terminal
	ports     *ports.Table
	opener    *links.Opener
	editor    *editor.Editor
	lender    *credentials.Lender
	heartbeat heartbeat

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
	d := &Desktop{opts: opts, folder: f}
	// A question or a line of progress from the hop would land in the command's screen.
	d.life, d.end = context.WithCancel(sshhop.Quietly(ctx))
	d.console = opts.Console.Subscribe(console.Subscriber{Screen: opts.Console.CanDraw(), Filter: d.filter, Started: d.serve, Wrote: d.heartbeat.noteUse})
	d.ports = ports.NewTable(opts.Hop.Forward, d.console.Notify)
	d.opener = links.NewOpener(opts.Machine, opts.Private, d.ports, d.console.Notify)
	d.editor = editor.New(opts.Machine, opts.Private, d.console)
	d.lender = credentials.NewLender(opts.GitHosts, environ.Without(opts.Machine.Environ, opts.Private...), d.console.Notify)
	if opts.Paste && opts.Console.CanDraw() {
		d.paster = newPaster(d.life, &uploader{
			machine: opts.Machine, clipboard: clipboard.Find(opts.Machine, opts.Private), start: d.startAfterRelay, console: d.console,
			copy: opts.Copy, checkLinks: opts.CheckLinks,
		}, d.console)
	}
	return d
}

// filter lets links and the editor open for a while after a key, and hands the input to the paster.
func (d *Desktop) filter(inputs []console.Input, next func([]console.Input)) {
	d.heartbeat.noteUse()
	if slices.ContainsFunc(inputs, console.Input.Typed) {
		d.userActed()
	}
	if d.paster == nil {
		next(inputs)
	} else {
		d.paster.filter(inputs, next)
	}
}

func (d *Desktop) userActed() {
	d.opener.UserActed()
	d.editor.UserActed()
}

// serve starts the relay, and with Ports the watch for listeners, in place of any
// earlier ones. It is called when the command starts, and after each reconnect. It does not wait.
func (d *Desktop) serve() {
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
	d.relay = newRelay(d.life, d.folder, &d.heartbeat, d.kinds())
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

// watchPorts forwards ports until ctx ends. It watches again if the server closes the watcher's session.
func (d *Desktop) watchPorts(ctx context.Context) {
	start := func(starting context.Context, cmd sshhop.Command, streams sshhop.Streams) (*sshhop.Process, error) {
		if d.folder.inSession == nil {
			cmd.Env = append(cmd.Env, "DL_OUTLAST_FOLDER=yes") // it is in /tmp, which the host may clean
		}
		streams.Stdin = d.heartbeat.into(ctx, streams.Stdin)
		return d.folder.start(starting, cmd, streams)
	}
	err := d.ports.Watch(ctx, start)
	for errors.Is(err, sshhop.ErrSessionClosed) && ctx.Err() == nil {
		err = d.ports.Watch(ctx, start)
	}
	// The command itself tells of a lost link.
	if err != nil && ctx.Err() == nil && !sshhop.Dropped(err) {
		d.console.Notify("ports are not forwarded: " + err.Error())
	}
}

// kinds is all that the workspace can ask for.
func (d *Desktop) kinds() channel.Kinds {
	kinds := channel.Kinds{}
	if d.opts.Browser {
		kinds["link"] = channel.Kind{Limit: 64 << 10, Handle: d.open}
	}
	if d.opts.Editor {
		kinds["edit"] = channel.Kind{Limit: channel.MaxBody, Handle: func(ctx context.Context, r *channel.Request) { d.editor.Handle(d.life, ctx, r) }}
	}
	if len(d.opts.GitHosts) > 0 {
		kinds[credentials.KindName] = d.lender.Kind()
	}
	return kinds
}

// open opens a link. The forwards that it gets outlast the request.
func (d *Desktop) open(_ context.Context, r *channel.Request) {
	if d.opener.Open(d.life, strings.TrimSuffix(string(r.Body), "\n")) != nil {
		r.Refuse("it was refused, or there is no browser where dl runs")
	} else {
		r.Answer(nil)
	}
}

// Close takes its notices off the screen, ends the forwards, and waits for an editor that is open. A plain launch's folder
// is removed soon after, also if dl exits. The result waits for that.
func (d *Desktop) Close() (wait func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.console.Close()
	d.end()
	d.editor.Close()
	if d.relay == nil {
		return func() {}
	}
	return d.relay.finish()
}

// Recap tells of the uses of git's login that the user may have missed: a note that was drawn over
// the screen leaves no trace. Call it after Close, once the terminal is the user's again.
func (d *Desktop) Recap(note func(string)) {
	for _, text := range d.lender.Recap(d.opts.Console.CanDraw()) {
		note(text)
	}
}
