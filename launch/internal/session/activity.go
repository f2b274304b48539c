package session

import (
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/holder"
)

// isPolled reports whether s runs in a holder that cannot follow its activity.
func (a *Account) isPolled(s Session) bool {
	_, polled := a.holders.Of(s.Record).(holder.Polled)
	return polled && s.State == holder.Running
}

// withActivity reads the activity of such a session from what it shows.
func (a *Account) withActivity(s Session) Session {
	if !a.isPolled(s) {
		return s
	}
	rules, _ := activity.Compile(a.opts.Agent(s.Agent).Activity) // they were checked with the config
	s.Doing = activity.State{Reading: rules.Read(s.Shown)}
	s.Doing.Starting = len(rules) > 0 && s.Doing.Activity == agents.Unknown && time.Since(s.Created) < activity.AgentStart
	if s.Shown.Title == activity.PreparingTitle {
		s.Doing = activity.State{Reading: activity.Reading{Activity: agents.Unknown}, Starting: true}
	}
	return s
}
