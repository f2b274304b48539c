package launch

import (
	"cmp"
	"context"

	"aid/launch/internal/console"
	"aid/launch/internal/desktop"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/pane"
	"aid/launch/internal/plan"
	"aid/launch/internal/session"
	"aid/sshhop"
)

func newConsole(c Caller, flags Flags) *console.Console {
	return console.New(console.Options{
		Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Size: console.SizeOf(c.Stdout), Pty: c.wantsPty(flags), Note: c.UI.Note,
	})
}

// plainStreams shows a plain launch's command on its console, and offers it this machine's desktop if it
// is to have any of that. script prepares the command for it. The caller must call done once the command has ended.
func plainStreams(ctx context.Context, p planner) (streams sshhop.Streams, script plan.Script, done func()) {
	t := p.target
	closeDesktop := func() {}
	if features := desktopFeatures(t, p.line.request.Agent); features.Any() {
		d := desktop.New(ctx, desktopOptions(t, p.Hop, features, enteredCopy(p.at)))
		script, closeDesktop = d.Setup(features.ToSetUp(p.env.Set.Names())), func() {
			// The guard of --rm would take what is left of the desktop there for a user of the workspace.
			if wait := d.Close(); t.flags.Rm {
				wait()
			}
			d.Recap(t.caller.UI.Note)
		}
	}
	agent := p.line.request.Agent
	stopPredicting := t.startPredicting(ctx, p.Hop, agent != nil, cmp.Or(agent, &Agent{}).Name)
	streams = t.console.Streams()
	tellSubscribers := streams.Started
	streams.Started = func() {
		t.resolver.MarkUsed(t.ws)
		t.pane.Started(t.paneLabels())
		tellSubscribers()
	}
	return streams, script, func() {
		stopPredicting()
		closeDesktop()
	}
}

// attaching is what an attach takes besides its session.
type attaching struct {
	target
	hop      *sshhop.Hop
	features desktop.Features
	// byAid means that the line is one of aid's.
	byAid   bool
	signals interrupt.Signals
}

// attach shows a session on the caller's terminal, and returns its exit status.
func attach(ctx context.Context, account *session.Account, s session.Session, at attaching) (int, error) {
	account.WarnOfGitHosts(s, at.features.GitHosts)
	at.pane.Attaching(at.paneLabels(), s, account.AttachLine(s), at.caller.UI.Note)
	t := session.Terminal{Stdin: at.caller.Stdin, Stdout: at.caller.Stdout, Signals: at.signals, Console: at.console, Left: func() {}}
	if at.features.Any() {
		d := desktop.ForSession(ctx, desktopOptions(at.target, at.hop, at.features, sessionCopy(at.target, at.hop, s)), account.InFolder(s))
		t.Left = func() { d.Close() }
		defer d.Recap(at.caller.UI.Note)
	}
	defer at.startPredicting(ctx, at.hop, at.byAid, s.Agent)()
	return account.Attach(ctx, s, t)
}

// postingUI also posts each step that shows progress to a pane.
type postingUI struct {
	UI
	pane *pane.Pane
}

func (ui postingUI) Progress(msg string) (done func()) {
	hide, unpost := ui.UI.Progress(msg), ui.pane.Step(msg)
	return func() {
		hide()
		unpost()
	}
}
