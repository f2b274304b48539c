package plan

import (
	"context"
	"slices"

	"aid/launch/internal/interrupt"
)

// maxMends bounds how often one need is mended, as when other launches keep taking a session's name first.
const maxMends = 20

// Start is a launch's only retry loop. It calls launch with the current plan. If that is
// declined, it mends the need and starts over, with the plan as it stands after that. A signal
// cancels a Mend; launch sees to its own.
func Start(ctx context.Context, signals interrupt.Signals, current func() Plan, launch func(Plan) error) error {
	mended := map[Kind]int{}
	var (
		err  error
		last Kind
	)
	for {
		p := current()
		i := slices.IndexFunc(p.Needs, func(need Need) bool { return need.Unmet })
		if err == nil && i < 0 {
			if err, last = launch(p), ""; err == nil {
				return nil
			}
		}
		// A Mend may be declined too, for want of another need.
		if err != nil {
			kind := missingNeed(err)
			i = slices.IndexFunc(p.Needs, func(need Need) bool { return need.Kind == kind && need.Mend != nil })
			if i < 0 || kind == last || mended[kind] == maxMends {
				return err
			}
		}
		need, refusal := p.Needs[i], Refusal{Plan: p, Cause: err, Mended: mended[p.Needs[i].Kind]}
		mended[need.Kind], last = refusal.Mended+1, need.Kind
		err = signals.Run(ctx, func(ctx context.Context) error { return need.Mend(ctx, refusal) })
	}
}
