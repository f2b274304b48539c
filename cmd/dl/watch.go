package main

import (
	"context"
	"fmt"
	"os"

	"aid/launch"
	"aid/launch/cli"
)

type watchVerb struct {
	WS   string `arg:"" optional:""`
	JSON bool   `help:"print a line of JSON for each session and each change"`
	hopFlags
}

func (v *watchVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	// A broken config is an error at once, and not a reason why each place is offline.
	if _, err := launch.Defaults(c, ""); err != nil {
		return 0, err
	}
	return 0, launch.UntilSignal(ctx, func(ctx context.Context) error {
		if v.JSON || !cli.CanShowTable() {
			return v.printLines(ctx, c, out)
		}
		return v.showTable(ctx, c, out)
	})
}

// showTable follows the sessions in the background, while the user looks at them and attaches to them.
func (v *watchVerb) showTable(ctx context.Context, c launch.Caller, out *output) error {
	b := newBoard(os.Getenv)
	ui := &boardUI{UI: out, board: b}
	c.UI, c.Terminal = ui, &ui.terminal
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A failure to follow ends the table, but must not end an attach.
	following, failed := context.WithCancelCause(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		failed(launch.Follow(ctx, c, v.request(v.WS), func(u launch.Update) error {
			b.update(u)
			return nil
		}))
	}()
	defer func() {
		cancel()
		<-ended
	}()

	// One workspace may ask for a password, refuse the login, or turn out not to exist.
	if v.WS != "" {
		select {
		case <-b.changed:
		case <-following.Done():
			return context.Cause(following)
		}
	}
	ui.takeTerminal()
	table := &cli.Table{Page: b.page, Changed: b.changed, Help: "Up and Down choose, Enter attaches, q quits"}
	for {
		key, err := cli.Choose(following, table)
		if key == "" {
			return err
		}
		if err := v.attach(ctx, c, b, key); err != nil {
			return err
		}
	}
}

// The exit codes of a line that is refused, and of one that dl could not carry out.
const refused, notLaunched = 2, 255

// attach shows a session of the board until the user detaches, or it ends.
func (v *watchVerb) attach(ctx context.Context, c launch.Caller, b *board, key string) error {
	u, found := b.session(key)
	if !found {
		return nil
	}
	status, err := cli.RunInForeground(ctx, launch.AttachArgs(c, u, v.Flags))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	b.seen(key)
	switch {
	case err != nil:
		b.say(err.Error())
	case u.Item.State != "running" || status == refused || status == notLaunched:
		// The table would cover the session's last output, or the error, at once.
		return cli.Pause(ctx, "dl: Enter returns to the table")
	case status != 0:
		b.say(fmt.Sprintf("%s on %s exited with status %d", u.Item.Name, u.Item.Workspace, status))
	}
	return nil
}
