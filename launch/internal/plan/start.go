package plan

import (
	"context"

	"aid/launch/internal/interrupt"
)

// maxMends bounds how often one need is mended, as when other launches keep taking a session's name first.
const maxMends = 20

// Start is a launch's only retry loop. It calls launch with the current plan. If that is declined, it mends the
// need and starts over. A Mend changes what the plan is made from, so current is asked again each time.
// A signal cancels a Mend, unless that forwards it. launch must see to its own.
func Start(ctx context.Context, signals interrupt.Signals, current func() Plan, launch func(Plan) error) error {
	mended := map[Kind]int{}
	// failure is that of the last step, which was a launch or else the Mend of mending.
	var (
		failure error
		mending Kind
	)
	for {
		p := current()
		need, found := p.need(func(need Need) bool { return need.Unmet })
		if failure == nil && !found {
			if failure, mending = launch(p), ""; failure == nil {
				return nil
			}
		}
		if failure != nil {
			// A Mend may be declined for want of another need. If it names its own, it has given up.
			need, found = p.need(func(need Need) bool { return need.Kind == missingNeed(failure) && need.Kind != mending })
			if !found || mended[need.Kind] == maxMends {
				return failure
			}
		}
		mended[need.Kind]++
		failure, mending = need.mend(ctx, signals, Refusal{Plan: p, Cause: failure}), need.Kind
	}
}

// need returns the first that matches, and that can be mended.
func (p Plan) need(matches func(Need) bool) (_ Need, found bool) {
	for _, need := range p.Needs {
		if need.Mend != nil && matches(need) {
			return need, true
		}
	}
	return Need{}, false
}

func (n Need) mend(ctx context.Context, signals interrupt.Signals, r Refusal) error {
	if n.ForwardsSignals {
		r.Signals = signals
		return n.Mend(ctx, r)
	}
	return signals.Run(ctx, func(ctx context.Context) error { return n.Mend(ctx, r) })
}
