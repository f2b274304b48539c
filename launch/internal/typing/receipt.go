package typing

import (
	"aid/agents"
	"aid/launch/internal/activity"
)

// Receipt says what became of an Input.
type Receipt struct {
	Result Result `json:"result"`
	// Reading is what the program showed, if that stopped the input.
	Reading activity.Reading `json:"reading,omitzero"`
}

// Result is the gist of a Receipt.
type Result string

// The results.
const (
	Typed Result = "typed"
	// Refused means that nothing was typed, since it might have answered a question.
	Refused Result = "refused"
	// Interrupted means that a question came up after the text, so Enter was left out.
	Interrupted Result = "interrupted"
	// Unread means that the program stopped reading part of the way through.
	Unread Result = "unread"
	// Ended means that the program ended before it was ready.
	Ended Result = "ended"
)

// MayTypeText reports whether text is safe from being taken for an answer. An agent
// whose rules do not know its screen may well be showing a dialog that is new.
func MayTypeText(doing agents.Activity, hasRules bool) bool {
	return doing != agents.Blocked && (doing != agents.Unknown || !hasRules)
}
