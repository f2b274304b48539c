package workspace

import (
	"context"
	"errors"
	"io"
	"strings"

	"aid/launch/internal/fault"
	"aid/sshhop"
)

// HoldForwards keeps the forwards in the options of ws's hop open until ctx ends, and
// reconnects after a drop. specs names them to the user.
func HoldForwards(ctx context.Context, ws Workspace, specs []string, note func(string)) error {
	name := ws.Info().Name
	if ws.Info().Local {
		return fault.New(fault.Usage, "the ports of %s are on this machine already", name).WithHint("name a host or a container")
	}
	hop, closeHop, err := ConnectIfRunning(ctx, ws, false)
	if err != nil {
		return err
	}
	defer closeHop()
	if hop == nil {
		return fault.New(fault.Failed, "%s is not running, so nothing listens there", name).WithHint("start it with dl up")
	}
	GuardReconnects(ws, hop)
	announce := func() { note("forwarding " + strings.Join(specs, ", ") + " to " + name + "; Ctrl-C stops") }
	for {
		err := holdOpen(ctx, hop, announce)
		for errors.Is(err, sshhop.ErrSessionClosed) { // the forwards are still up
			err = holdOpen(ctx, hop, nil)
		}
		if !sshhop.Dropped(err) || ctx.Err() != nil {
			return err
		}
		note("lost the connection to " + name + "; reconnecting")
		if err := hop.Reconnect(ctx, nil); err != nil {
			return err
		}
	}
}

// holdOpen runs a command that only waits. A hop has its forwards up for as long as a
// command runs, and notices within seconds if that command's link goes silent.
func holdOpen(ctx context.Context, hop *sshhop.Hop, started func()) error {
	stdin, never := io.Pipe()
	defer never.Close()
	status, err := hop.Run(ctx, sshhop.Command{Argv: []string{"cat"}, Resumable: true}, sshhop.Streams{Stdin: stdin, Started: started})
	if err != nil {
		return err
	}
	return fault.New(fault.Failed, "the forward was ended from the workspace (status %d)", status).WithHint("run it again")
}
