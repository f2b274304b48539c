package herdr

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"aid/agents"
)

// herdr's limits for a resume line.
const maxArgs, maxArgvBytes = 64, 8 << 10

// sender keeps track of what herdr has been told, and makes a call for each
// difference from what it should have. The calls go out one after another.
type sender struct {
	pane Pane
	seq  int64

	state      told[agents.Activity]
	label      told[label]
	labelledAt time.Time
	// resumeKnown is set while herdr has the resume line, or has refused it for good.
	resumeKnown bool
}

// told is a value that was sent to herdr.
type told[T comparable] struct {
	value T
	// doubtful means that herdr may have another, so that it must be sent again.
	doubtful bool
}

// update calls send unless herdr is known to have the value already.
func (t *told[T]) update(value T, send func() error) {
	if t.value == value && !t.doubtful {
		return
	}
	if err := send(); !errors.Is(err, errNotSent) {
		t.value, t.doubtful = value, err != nil
	}
}

// doubt makes the next update send the value again, unless it is the zero value.
func (t *told[T]) doubt() {
	var none T
	t.doubtful = t.doubtful || t.value != none
}

// report makes a call that changes the pane.
func (s *sender) report(ctx context.Context, method string, with params) (answer, error) {
	// herdr remembers the number from one dl to the next, so it follows the clock.
	s.seq = max(s.seq+1, time.Now().UnixMicro())
	with.PaneID, with.Source, with.Seq = s.pane.id, source, s.seq
	return s.pane.call(ctx, method, with)
}

// setState reports a state, or with "" hands it back.
func (s *sender) setState(ctx context.Context, state agents.Activity) {
	s.state.update(state, func() (err error) {
		s.resumeKnown = false // either call makes herdr forget the pane's session
		if state == "" {
			_, err = s.report(ctx, "pane.clear_agent_authority", params{})
		} else {
			_, err = s.report(ctx, "pane.report_agent", params{Agent: s.pane.Hint, State: state})
		}
		return err
	})
}

// setLabel replaces the label.
func (s *sender) setLabel(ctx context.Context, l label) {
	s.label.update(l, func() error {
		s.labelledAt = time.Now()
		with := params{Agent: l.agent, Title: l.title, DisplayAgent: l.sidebar}
		switch {
		case l == label{}:
			with.ClearTitle, with.ClearDisplayAgent, with.ClearStateLabels = true, true, true
		case l.agent == "":
			with.TTL = leaseTime.Milliseconds()
		case l.stateText != "":
			with.StateLabels = map[agents.Activity]string{l.state: l.stateText}
		}
		_, err := s.report(ctx, "pane.report_metadata", with)
		return err
	})
}

// renewLease makes setLabel resend a label that would expire, unless it was just sent.
func (s *sender) renewLease(now time.Time) {
	if s.label.value.agent == "" && now.Sub(s.labelledAt) > lookEvery/2 {
		s.label.doubt()
	}
}

// offerResume gives herdr the command that brings the agent back after a restart.
// It sends nothing if herdr could not type that into a shell.
func (s *sender) offerResume(ctx context.Context, argv []string) {
	if s.resumeKnown || !typable(argv) {
		return
	}
	a, err := s.report(ctx, "pane.report_agent_session", params{Agent: s.pane.Hint, ResumeArgv: argv})
	s.resumeKnown = err == nil && a.Error.Code != "resume_not_accepted"
}

func typable(argv []string) bool {
	line := strings.Join(argv, " ")
	return len(argv) > 0 && len(argv) <= maxArgs && len(line) <= maxArgvBytes && utf8.ValidString(line) &&
		!strings.ContainsFunc(line, func(r rune) bool { return r == '\'' || unicode.IsControl(r) })
}

// doubtAll makes everything be sent again. herdr drops it all when it sees the agent go,
// which it may have done while dl was suspended.
func (s *sender) doubtAll() {
	s.state.doubt()
	s.label.doubt()
	s.resumeKnown = false
}

// forget resets the sender without a call, while another job is in the pane's foreground.
// herdr has dropped our reports by then, and withdrawing them could remove another dl's.
func (s *sender) forget() { *s = sender{pane: s.pane, seq: s.seq} }
