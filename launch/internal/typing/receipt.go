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
	// Draft is what was left in the prompt box, as one short line.
	Draft string `json:"draft,omitempty"`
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
	// Occupied means that nothing was typed, since the prompt box has a draft.
	Occupied Result = "occupied"
	// Declined means that nothing was typed, since the holder is too old to check the text.
	Declined Result = "declined"
	// Unanswerable means that nothing was typed, since the reply that is wanted could not be read.
	Unanswerable Result = "unanswerable"
	// Blank means that nothing was typed, since an agent takes no prompt of blanks.
	Blank Result = "blank"
	// Untaken means that the text was typed, and the agent has not submitted it.
	Untaken Result = "untaken"
	// Unconfirmed means that the prompt box went away before it was seen to empty.
	Unconfirmed Result = "unconfirmed"
)

// MayTypeText reports whether text is safe from being taken for an answer. An agent
// whose rules do not know its screen may well be showing a dialog that is new.
func MayTypeText(doing agents.Activity, hasRules bool) bool {
	return doing != agents.Blocked && (doing != agents.Unknown || !hasRules)
}
