package workspace

import (
	"cmp"
	"context"

	"aid/launch/internal/devpod"
	"aid/sshhop"
)

// Visit is for a [Guard]'s Check. It connects to the container ws and calls look, unless
// no container was ever completed or it is gone. One that is stopped runs only for the visit,
// so that the checks which follow find it as it was.
func Visit(ctx context.Context, ws Workspace, look func(*sshhop.Hop) error) error {
	p, ok := ws.(pod)
	if !ok || p.record == nil || p.store.Built(p.id) == nil {
		return nil
	}
	now, err := p.state(ctx)
	if err != nil || now == devpod.NotFound {
		return err
	}
	hop, err := Connect(ctx, p, false)
	if err == nil {
		err = look(hop)
		hop.Close()
	}
	if now != devpod.Stopped {
		return err
	}
	ctx = context.WithoutCancel(ctx) // an interrupt must not leave it running
	_, notClosed := Disconnect(ctx, p, p.resolver.Hop.RunDir)
	return cmp.Or(err, notClosed, p.stop(ctx))
}
