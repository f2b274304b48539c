package launch

import (
	"context"
	"io"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// Forward forwards ports or sockets of this machine to the request's workspace, until a
// signal or the end of ctx. Each is spelt as for -L. It rides out a dropped link.
func Forward(ctx context.Context, c Caller, req Request, specs []string) error {
	req.Flags.LocalForward = slices.Concat(req.Flags.LocalForward, specs)
	return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		name := t.ws.Info().Name
		if t.ws.Info().Local {
			return fault.New(fault.Usage, "the ports of %s are on this machine already", name).WithHint("name a host or a container")
		}
		hop, closeHop, err := workspace.ConnectIfRunning(ctx, t.ws, false)
		if err != nil {
			return err
		}
		defer closeHop()
		if hop == nil {
			return fault.New(fault.Failed, "%s is not running, so nothing listens there", name).WithHint("start it with dl up")
		}
		workspace.GuardReconnects(t.ws, hop)
		for {
			err := holdOpen(ctx, hop, func() { c.UI.Note("forwarding " + strings.Join(specs, ", ") + " to " + name + "; Ctrl-C stops") })
			if !sshhop.Dropped(err) || ctx.Err() != nil {
				return err
			}
			c.UI.Note("lost the connection to " + name + "; reconnecting")
			if err := hop.Reconnect(ctx, nil); err != nil {
				return err
			}
		}
	})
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
