package sshhop

import (
	"context"
	"slices"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

func (h *Hop) parseForwards() error {
	for i, spec := range slices.Concat(h.opts.LocalForwards, h.opts.RemoteForwards) {
		f, err := route.ParseForward(spec, i >= len(h.opts.LocalForwards))
		if err != nil {
			return err
		}
		h.forwards = append(h.forwards, f)
	}
	if h.dest.Local && len(h.forwards) > 0 {
		return transport.Fail(StageConfig, "there is no hop to forward through on this machine").WithHint("leave out -L and -R")
	}
	return nil
}

// startForwards brings the forwards up, unless they are.
func (h *Hop) startForwards(ctx context.Context, req pool.Request) error {
	if len(h.forwards) == 0 || h.own.Forwarding() {
		return nil
	}
	req.Pty, req.Watch = false, false
	sh, err := h.open(ctx, req)
	if err != nil {
		return err
	}
	if _, err := sh.RunScript(ctx, h.clearTheWay()); err != nil {
		return h.explain(err)
	}
	return h.explain(h.own.Forward(ctx, h.forwards))
}

// clearTheWay is the script that frees what earlier forwards left bound on the host.
func (h *Hop) clearTheWay() string {
	var sockets []string
	var stale shell.Process
	for _, f := range h.forwards {
		if f.Remote {
			stale = h.lost
		}
		if f.Remote && f.Listen.Path != "" {
			sockets = append(sockets, f.Listen.Path)
		}
	}
	return shell.ClearForwards(stale, sockets)
}
