package status

import (
	"sync"
	"sync/atomic"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/screen"
)

// mirror is a model of the user's terminal, from which the agent's activity is read.
// It is nil for a command that is no agent, and then tells nothing.
type mirror struct {
	rules func() (activity.Rules, error)
	model *screen.Mirror
	// fresh is set by the first output after awaitOutput.
	fresh atomic.Bool
}

func newMirror(rules []agents.Rule, size func() screen.Size) *mirror {
	return &mirror{
		// Compiling is put off, so that it is not on the way of the launch.
		rules: sync.OnceValues(func() (activity.Rules, error) { return activity.Compile(rules) }),
		model: screen.NewMirror(size),
	}
}

func (m *mirror) write(output []byte) {
	_, _ = m.model.Write(output) // it never fails
	m.fresh.Store(true)
}

// awaitOutput makes read ignore the screen until more is written, since it may be out of date.
func (m *mirror) awaitOutput() {
	if m != nil {
		m.fresh.Store(false)
	}
}

func (m *mirror) read() Output {
	if m == nil || !m.fresh.Load() {
		return Output{Activity: agents.Unknown}
	}
	var view activity.View
	m.model.With(func(model *screen.Screen) {
		view = activity.View{Title: model.Scanner().Title(), Reports: model.Scanner().Reports(), Screen: model.Text()}
	})
	rules, _ := m.rules() // the config has checked them, and without any the reports still count
	return Output{Shown: view.Screen != "", Activity: rules.Read(view).Activity}
}
