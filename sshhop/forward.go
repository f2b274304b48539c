package sshhop

import (
	"context"
	"errors"
	"slices"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/transport"
)

// Forward carries connections from one side of a Hop to the other.
type Forward struct {
	// Spec is spelt as for ssh's -L or -R, such as "8080:localhost:3000".
	Spec string
	// Remote listens on the destination, as -R does.
	Remote bool
	// MaxConnections is how many connections it carries at once, or 0 for any number.
	// Further ones are closed. It does not apply on a ControlMaster of the user's.
	MaxConnections int
	// Unreached is told why a connection did not reach the target, once for each reason. It may be
	// nil. A ControlMaster of the user's keeps the host's reasons to itself.
	Unreached func(error)
}

// Forward starts f, and returns once it listens. It connects if need be, and
// may be called while commands run. The forward belongs to this Hop alone, on a
// shared connection too, and ends with ctx, the Hop or the process.
//
// After a drop, [Hop.Reconnect] or the next command brings the forward back. If
// its address has been taken by then it ends, and they go on without it.
func (h *Hop) Forward(ctx context.Context, f Forward) (*Forwarding, error) {
	parsed, err := f.parse(h.dest)
	if err != nil {
		return nil, err
	}
	added := h.forwards.add(ctx, parsed, oncePerReason(h.name(), f.Unreached))
	// The latest command's connection needs no new session, and shares that command's fate.
	err = transport.ErrLost
	if !h.forwards.mustClearFirst(added) {
		err = added.start(ctx, h.conn.latestLink(), h.forwards.startForward)
	}
	if errors.Is(err, transport.ErrLost) || added.refusedByHost(err) {
		var sh *pool.Session
		if sh, err = h.open(ctx, pool.Request{}); err == nil {
			_ = sh.Close()
			err = added.Err()
		}
	}
	if err != nil {
		added.end(err)
		return nil, h.conn.explain(err)
	}
	return added, nil
}

func (f Forward) parse(dest Destination) (transport.Forward, error) {
	parsed, err := route.ParseForward(f.Spec, f.Remote)
	parsed.MaxConnections = f.MaxConnections
	if err == nil && dest.Local {
		err = transport.Fail(StageConfig, "there is no hop to forward through on this machine").WithHint("leave out -L and -R")
	}
	return parsed, err
}

// requiredForwards parses the forwards of opts, which the first command starts.
func requiredForwards(ctx context.Context, dest Destination, opts Options) ([]*Forwarding, error) {
	var required []*Forwarding
	for i, spec := range slices.Concat(opts.LocalForwards, opts.RemoteForwards) {
		parsed, err := Forward{Spec: spec, Remote: i >= len(opts.LocalForwards)}.parse(dest)
		if err != nil {
			return nil, err
		}
		required = append(required, newForwarding(context.WithoutCancel(ctx), parsed, true, warnUnreached(dest, parsed, opts.Warn)))
	}
	return required, nil
}
