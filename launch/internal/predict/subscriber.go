package predict

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"aid/agents"
	"aid/launch/internal/console"
	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

// subscriber joins a Predictor to a console. Only guess uses the Predictor. The rest leave
// their news for it and ask for a redraw, so a key never waits while a screen is being read.
type subscriber struct {
	console *console.Subscription
	gauge   gauge
	agent   agents.Agent

	// The console's calls of guess never overlap, and no other function uses these.
	predictor *Predictor  // nil until the link has been slow
	timer     *time.Timer // nil unless the patch has a deadline

	mu sync.Mutex // guards the rest
	// roundTrip is 0 unless the link is slow.
	roundTrip time.Duration
	offline   bool
	// forget means that the Predictor has missed something, and must forget its keys.
	forget bool
	// sent has the input that the Predictor has yet to be told of.
	sent []sentInput
}

type sentInput struct {
	event    terminal.Event
	fromUser bool
	at       time.Time
}

// Subscribe has c show keys ahead of their echo while link is slow, until stop is called. agent is the command's
// row, or zero. It must see the keys as the command gets them, so call it after every other filter has subscribed.
func Subscribe(ctx context.Context, c *console.Console, link Link, agent agents.Agent) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	s := &subscriber{agent: agent}
	s.gauge = gauge{link: link, report: s.setRoundTrip}
	s.console = c.Subscribe(console.Subscriber{
		Guess: s.guess,
		Filter: func(inputs []console.Input, next func([]console.Input)) {
			now, typed := time.Now(), slices.ContainsFunc(inputs, console.Input.Typed)
			s.note(inputs, now) // first, so that no echo is read before its key is known
			if next(inputs); typed {
				s.gauge.refresh(ctx, now)
			}
		},
		Started: func() {
			s.setOffline(false)
			s.gauge.restart(ctx)
		},
		Lost: func() { s.setOffline(true) },
	})
	return func() {
		cancel()
		s.console.Close()
	}
}

// note keeps the keys among inputs for the Predictor. On a fast link it does nothing.
func (s *subscriber) note(inputs []console.Input, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.roundTrip == 0 || s.offline {
		return
	}
	for _, in := range inputs {
		if in.Kind == terminal.Report {
			continue
		}
		if len(s.sent) > maxKeys { // the terminal has stalled, or this is a long paste
			s.sent, s.forget, in.FromUser = nil, true, false
		}
		in.Raw = bytes.Clone(in.Raw)
		s.sent = append(s.sent, sentInput{in.Event, in.FromUser, now})
	}
	if len(s.sent) > 0 {
		s.console.Redraw()
	}
}

func (s *subscriber) setRoundTrip(roundTrip time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if roundTrip == 0 && s.roundTrip != 0 {
		s.sent, s.forget = nil, true
		s.console.Redraw()
	}
	s.roundTrip = roundTrip
}

// setOffline needs no redraw, since the console takes the guesses away at a drop.
func (s *subscriber) setOffline(offline bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offline, s.sent, s.forget = offline, nil, true
}

// guess is the [console.Subscriber.Guess].
func (s *subscriber) guess(view screen.View) (patch screen.Patch, watch bool) {
	s.mu.Lock()
	roundTrip, forget, sent := s.roundTrip, s.forget, s.sent
	s.forget, s.sent = false, nil
	s.mu.Unlock()

	if s.predictor == nil {
		s.predictor = New(s.agent) // it compiles patterns, which a launch on a fast link is spared
	}
	p := s.predictor
	if forget {
		p.Forget()
	}
	p.SetRoundTrip(roundTrip)
	for _, in := range sent {
		p.Input(in.event, in.fromUser, in.at)
	}
	patch = p.Patch(view, time.Now())
	s.redrawAt(p.Deadline())
	return patch, len(p.keys) > 0
}

// redrawAt replaces the timer. The zero time leaves none.
func (s *subscriber) redrawAt(deadline time.Time) {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
	if !deadline.IsZero() {
		s.timer = time.AfterFunc(time.Until(deadline), s.console.Redraw)
	}
}
