package herdr

import (
	"time"

	"aid/agents"
	"aid/launch/internal/status"
)

// noticeHold supplies the agent's state while a notice of dl's hides a row of its screen.
// That row may be the one that herdr's rules look for, and without it a question
// would read as a finished turn.
type noticeHold struct {
	// state is what is reported, or "" while the screen is whole.
	state agents.Activity
	// ours is the activity that was last read in the output, which no notice hides.
	ours agents.Activity
	// end is when the state is handed back. It is zero until the notice has gone.
	end time.Time
}

// decide keeps the state that the agent had when the notice came, and follows any change
// that its output tells after that. Its arguments and results are as in [judge.decide].
func (h *noticeHold) decide(now time.Time, s status.Status, read func() agents.Activity) (v verdict, again time.Time) {
	switch {
	case h.state == "" && !s.Obscured:
		return verdict{}, time.Time{}
	case h.state == "":
		h.state = busier(s.Activity, read)
	case s.Activity != h.ours && s.Activity != agents.Unknown:
		h.state = s.Activity
	}
	h.ours = s.Activity
	switch {
	case s.Obscured:
		h.end = time.Time{}
	case h.end.IsZero():
		h.end = now.Add(catchUp)
	case !now.Before(h.end):
		*h = noticeHold{}
	}
	return verdict{state: h.state}, h.end
}

// busier combines our own reading with what herdr shows. Either may be a moment
// behind or lack a rule, so the agent is idle only if neither finds it busy.
func busier(ours agents.Activity, read func() agents.Activity) agents.Activity {
	if ours == agents.Blocked {
		return ours
	}
	shown := read()
	if ours == agents.Working && shown != agents.Blocked {
		return ours
	}
	return shown
}
