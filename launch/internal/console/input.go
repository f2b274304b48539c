package console

import (
	"slices"
	"time"

	"aid/sshhop/terminal"
)

// Input is an event on its way from the terminal to the command.
type Input struct {
	terminal.Event
	// FromUser means that it is surely a key or a paste of the user's, and nothing that a program had the terminal say.
	FromUser bool
	// to is the run of the command that it was typed for. If a filter holds it over a drop, the next run does not get it.
	to terminal.EventWriter
}

// Typed reports whether the user has pressed a key.
func (in Input) Typed() bool { return in.FromUser && in.Kind == terminal.KeyEvent && !in.Key.Released }

// Replace returns the inputs that give the command raw in place of in. A paste in raw
// is then one for the link too, which never leaves it open.
func (in Input) Replace(raw []byte) (inputs []Input) {
	for _, event := range terminal.Events(raw) {
		inputs = append(inputs, Input{Event: event, to: in.to})
	}
	return inputs
}

// Filter is given the input of each read, and passes what it likes to next, then or later.
// The escape and the detach key never reach it, so a filter that is stuck cannot trap the user.
type Filter func(inputs []Input, next func([]Input))

// inputChain returns the [sshhop.Streams.Input] that leads through the subscribers' filters, or nil if there are none.
func (c *Console) inputChain() func([]terminal.Event, terminal.EventWriter) {
	first, filtered := send, false
	for _, s := range slices.Backward(c.subscribed()) {
		if filter, next := s.subscriber.Filter, first; filter != nil {
			first, filtered = func(inputs []Input) { filter(inputs, next) }, true
		}
	}
	if !filtered {
		return nil
	}
	return func(events []terminal.Event, to terminal.EventWriter) {
		inputs, now := make([]Input, len(events)), time.Now()
		for i, event := range events {
			inputs[i] = Input{Event: event, FromUser: c.trust.fromUser(event, now), to: to}
		}
		typed := slices.ContainsFunc(inputs, Input.Typed)
		if first(inputs); typed {
			c.dismissNotice()
		}
	}
}

// send ends the chain. It makes one write for each run of the command.
func send(inputs []Input) {
	var events []terminal.Event
	for i, in := range inputs {
		if len(in.Raw) > 0 {
			events = append(events, in.Event)
		}
		if len(events) > 0 && (i+1 == len(inputs) || inputs[i+1].to != in.to) {
			in.to.WriteEvents(events)
			events = nil
		}
	}
}
