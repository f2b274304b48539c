package status

import (
	"sync"
	"sync/atomic"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/console"
)

// screenReader reads an agent's activity off the console's screen. It is nil for a
// command that is no agent, and then tells nothing.
type screenReader struct {
	rules  func() (activity.Rules, error)
	screen *console.Subscription
	// fresh is set by the first output after awaitOutput.
	fresh atomic.Bool
}

func newScreenReader(rules []agents.Rule, c *console.Console, wrote func()) *screenReader {
	// Compiling is put off, so that it is not on the way of the launch.
	r := &screenReader{rules: sync.OnceValues(func() (activity.Rules, error) { return activity.Compile(rules) })}
	r.screen = c.Subscribe(console.Subscriber{Screen: true, Wrote: func() {
		r.fresh.Store(true)
		wrote()
	}})
	return r
}

// awaitOutput makes read ignore the screen until more is written, since it may be out of date.
func (r *screenReader) awaitOutput() {
	if r != nil {
		r.fresh.Store(false)
	}
}

func (r *screenReader) read() Output {
	if r == nil || !r.fresh.Load() {
		return Output{Activity: agents.Unknown}
	}
	shot := r.screen.Snapshot()
	rules, _ := r.rules() // the config has checked them, and without any the reports still count
	view := activity.View{Title: shot.Title, Reports: shot.Reports, Screen: shot.Text}
	return Output{Shown: shot.Text != "", Activity: rules.Read(view).Activity}
}
