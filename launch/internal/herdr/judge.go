package herdr

import (
	"cmp"
	"time"

	"aid/agents"
	"aid/launch/internal/status"
)

// verdict is what herdr is to be told of a launch's state.
type verdict struct {
	// state overrides what herdr reads off the screen. If it is "", herdr's reading stands.
	state agents.Activity
	// why says what dl is doing, as long as that matters more than the agent. Its
	// first word can stand for all of it.
	why string
}

// judge decides which state to report. The rule is to report one only while the
// screen cannot tell it, and then to hand it back. It does no I/O and reads no clock.
//
// Call decide after each change of status, and again at the time that it names.
type judge struct {
	// began is when the launch began.
	began time.Time
	// relays is set for an agent whose activity herdr cannot read off the screen.
	relays bool
	// prompted is set until an agent that was given a prompt is seen to act on it.
	// Before that it may look idle for a moment.
	prompted bool
	// noPty is set for an agent that may be well under way before it prints anything.
	noPty bool

	// phase and since are those of the last status.
	phase status.Phase
	since time.Time
	// up is set once the agent's start-up is over, so that herdr's reading can be trusted.
	up bool
	// override is the state that replaces herdr's reading during a slow start or a drop,
	// and for a moment after it. At other times it is "".
	override agents.Activity
	// atDrop is the agent's state when the link last dropped.
	atDrop agents.Activity
	// relayed is the last activity that was passed on.
	relayed agents.Activity
	// underNotice decides while nothing else does.
	underNotice noticeHold
	// shownAt is when output was first seen in this phase. known is the latest activity
	// that was read in that output, and knownAt is when it changed to that.
	shownAt, knownAt time.Time
	known            agents.Activity
}

// decide returns the verdict for this moment, and when it may change with no new
// status, or the zero time. read returns herdr's own reading. It is called only
// when the link has just dropped, or a notice is about to be drawn.
func (j *judge) decide(now time.Time, s status.Status, read func() agents.Activity) (v verdict, again time.Time) {
	if s.Phase != j.phase || !s.Since.Equal(j.since) {
		j.enter(s, read)
	}
	switch s.Phase {
	case status.Connecting:
		v, again = j.connecting(now, s)
	case status.Running:
		v, again = j.running(now, s)
		if v.state == "" {
			v, again = j.underNotice.decide(now, s, read)
		} else {
			j.underNotice = noticeHold{}
		}
	case status.Offline:
		v, again = j.offline(now, s)
	}
	if s.Asking {
		v = verdict{agents.Blocked, "asking a question"}
	}
	return v, again
}

// needsOutput reports whether decide depends on the Output of a running command.
func (j *judge) needsOutput() bool {
	return j.relays || j.override != "" || !j.up || j.underNotice.state != ""
}

func (j *judge) enter(s status.Status, read func() agents.Activity) {
	if j.phase == status.Connecting && s.Phase != status.Connecting {
		if j.relays || s.Since.Sub(j.began) > quickStart {
			j.override = agents.Unknown
		}
		j.up = j.override == ""
	}
	if s.Phase == status.Offline {
		j.atDrop = j.stateAtDrop(s.Activity, read)
	}
	j.phase, j.since, j.shownAt, j.knownAt = s.Phase, s.Since, time.Time{}, time.Time{}
}

// stateAtDrop returns the state to keep through a drop that has just begun.
func (j *judge) stateAtDrop(ours agents.Activity, read func() agents.Activity) agents.Activity {
	switch {
	case ours == agents.Blocked:
		return ours
	case j.override == agents.Unknown:
		return j.override
	case j.override != "":
		return j.atDrop // the last drop has only just ended
	case j.relayed != "":
		return busier(ours, func() agents.Activity { return j.relayed })
	}
	return busier(ours, read)
}

func (j *judge) connecting(now time.Time, s status.Status) (verdict, time.Time) {
	slowAt := j.began.Add(quickStart)
	if j.override == "" && !s.Asking && now.Before(slowAt) {
		return verdict{}, slowAt
	}
	j.override = agents.Unknown
	return verdict{j.override, cmp.Or(s.Step, "starting")}, time.Time{}
}

func (j *judge) running(now time.Time, s status.Status) (verdict, time.Time) {
	j.prompted = j.prompted && !j.up && s.Activity != agents.Working && s.Activity != agents.Blocked
	known := s.Activity != agents.Unknown && !j.prompted
	if s.Shown && j.shownAt.IsZero() {
		j.shownAt = now
	}
	if known && (j.knownAt.IsZero() || s.Activity != j.known) {
		j.known, j.knownAt = s.Activity, now
	}
	if j.override != "" {
		if end := j.overrideEnd(); end.IsZero() || now.Before(end) {
			if j.up || j.noPty {
				return verdict{state: j.override}, end
			}
			return verdict{j.override, "starting"}, end
		}
		j.override, j.up = "", true
	}
	j.relayed = ""
	if j.relays && s.Activity != agents.Unknown {
		j.relayed = s.Activity
	}
	return verdict{state: j.relayed}, time.Time{}
}

// overrideEnd is when the state of a running agent is handed back, or zero if that is not known yet.
func (j *judge) overrideEnd() time.Time {
	switch {
	case !j.knownAt.IsZero() && j.relays:
		return j.knownAt
	case !j.knownAt.IsZero():
		return j.knownAt.Add(catchUp)
	case j.shownAt.IsZero():
		return time.Time{}
	case j.up:
		return j.shownAt.Add(catchUp)
	}
	return j.shownAt.Add(startupWait)
}

// offline keeps the state as it was, since any change to idle counts as a finished
// turn. Only working is withdrawn, because it may no longer be true.
func (j *judge) offline(now time.Time, s status.Status) (v verdict, again time.Time) {
	v.state = j.atDrop
	switch staleAt := s.Since.Add(staleAfter); {
	case s.InputDropped:
		v = verdict{agents.Blocked, "offline and dropping input"}
	case now.Before(staleAt):
		again = staleAt
	case j.atDrop == agents.Working:
		v = verdict{agents.Unknown, "offline"}
	default:
		v.why = "offline"
	}
	j.override = v.state
	return v, again
}
