package typing

import (
	"strings"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
)

const (
	// steadyFor is how long a Look must last to count, since it may be half of a redraw.
	steadyFor = 100 * time.Millisecond
	// goneFor is how long the box must be away to count as replaced by another screen.
	goneFor = time.Second
	// readyWait is how long an agent that is about to be given text has to show an empty box.
	readyWait = 5 * time.Second
	// retryAfter is how long an agent has to act on Enter, before it gets another.
	retryAfter = 2 * time.Second
	maxEnters  = 3
	// patience is how long an agent has to show a paste, or to take it.
	patience = 20 * time.Second
)

// Look is what an agent shows at one moment.
type Look struct {
	activity.Reading
	HasBox bool
	Draft  string
}

// LookAt reads a view.
func LookAt(v activity.View, rules activity.Rules, box activity.Box) Look {
	look := Look{Reading: rules.Read(v)}
	if look.Activity != agents.Blocked { // a dialog can be laid out like the box
		look.Draft, look.HasBox = box.Read(v)
	}
	return look
}

// Step is what a [Submission] asks for next.
type Step int

// The steps. After each but Stop, the caller looks again.
const (
	Wait Step = iota
	Paste
	PressEnter
	Stop
)

// Submission decides how text gets into an agent's prompt box and out of it again: it
// waits for an empty box, has the text pasted, waits to see it, has Enter pressed, and
// waits for the box to empty. It does no I/O, and reads no clock.
type Submission struct {
	text string
	// last is the latest step that typed something, or Wait. lastAt is the first look after it.
	last   Step
	lastAt time.Time
	// look has stood since lookAt.
	look   Look
	lookAt time.Time
	// idle means that the agent's latest known activity is that. A draft can hide that it is working.
	idle bool
	// entered is the draft that last got Enter, and enteredIdle what idle was then.
	entered     string
	enteredIdle bool
	enters      int
}

// Submit begins the submission of text.
func Submit(text string) *Submission { return &Submission{text: text} }

// Confirm begins a Submission whose text and Enter somebody else has typed. It types nothing.
func Confirm(text string, wasIdle bool) *Submission {
	return &Submission{text: text, last: PressEnter, enters: maxEnters, enteredIdle: wasIdle}
}

// IsCommand reports whether text is for the agent itself, as /clear is, and so may begin no turn.
// A first word with a further slash is a path.
func IsCommand(text string) bool {
	name, slash := strings.CutPrefix(text, "/")
	end := strings.IndexAny(name, "/ \t\n")
	return slash && (end < 0 || name[end] != '/')
}

// Next takes a look at the agent, and returns what to do. With Stop, it also says what came of the text.
func (s *Submission) Next(now time.Time, look Look) (Step, Receipt) {
	if s.lastAt.IsZero() {
		s.lastAt, s.lookAt = now, now
	}
	if look != s.look {
		s.look, s.lookAt = look, now
	}
	if look.Activity != agents.Unknown {
		s.idle = look.Activity == agents.Idle
	}
	decide := s.beforePaste
	switch s.last {
	case Paste:
		decide = s.beforeEnter
	case PressEnter:
		decide = s.afterEnter
	case Wait, Stop:
	}
	step, result := decide(now.Sub(s.lookAt), now.Sub(s.lastAt))
	switch step {
	case Wait:
	case Stop:
		return Stop, Receipt{Result: result, Reading: look.Reading, Draft: activity.OneLine(look.Draft)}
	case PressEnter:
		s.entered, s.enteredIdle = look.Draft, s.idle
		s.enters++
		fallthrough
	case Paste:
		s.last, s.lastAt = step, time.Time{}
	}
	return step, Receipt{}
}

// AtEnd is the receipt if the agent has ended, as /exit asks it to.
func (s *Submission) AtEnd() Receipt {
	switch {
	case s.last != PressEnter:
		return Receipt{Result: Ended}
	case IsCommand(s.text):
		return Receipt{Result: Typed}
	}
	return Receipt{Result: Unconfirmed}
}

// Each of the next three takes how long the look has stood, and how long ago the last step was.

func (s *Submission) beforePaste(stood, waited time.Duration) (Step, Result) {
	switch look := s.look; {
	case strings.TrimSpace(s.text) == "":
		return Stop, Blank
	case look.Activity == agents.Blocked:
		return Stop, Refused
	case look.HasBox && look.Draft == "" && look.Activity != agents.Unknown:
		return Paste, ""
	case look.Draft != "" && (stood >= goneFor || waited >= readyWait):
		return Stop, Occupied
	case look.Draft == "" && waited >= readyWait:
		return Stop, Refused
	}
	return Wait, ""
}

func (s *Submission) beforeEnter(stood, waited time.Duration) (Step, Result) {
	switch look := s.look; {
	case look.Activity == agents.Blocked && stood >= steadyFor:
		return Stop, Interrupted
	case look.Draft != "" && stood >= steadyFor:
		return PressEnter, ""
	case waited >= patience:
		return Stop, Untaken
	}
	return Wait, ""
}

func (s *Submission) afterEnter(stood, waited time.Duration) (Step, Result) {
	switch look := s.look; {
	case look.HasBox && look.Draft == "" && stood >= steadyFor:
		return Stop, Typed
	case !look.HasBox && stood >= goneFor && (s.enteredIdle || IsCommand(s.text)):
		return Stop, Typed
	case look.Activity == agents.Blocked && stood >= goneFor:
		// An agent that was at work may have put up its question before it read Enter.
		return Stop, Unconfirmed
	case stood >= retryAfter && s.mayRetry():
		return PressEnter, ""
	case waited >= patience:
		return Stop, Untaken
	}
	return Wait, ""
}

// mayRetry reports whether another Enter can do nothing but submit the text. A command
// may be about to open a menu, and a working agent to ask a question. A draft whose end
// has changed has been completed or edited, and is no longer the text.
func (s *Submission) mayRetry() bool {
	return s.enters < maxEnters && !IsCommand(s.text) && s.idle && s.look.Draft != "" && strings.HasSuffix(s.look.Draft, s.entered)
}
