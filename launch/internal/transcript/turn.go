// Package transcript reads an agent's replies from its own record of the conversation.
//
// A [Finder] ties the agent's process to its record, and a [Conversation] reads that from its
// end. Both go by an [agents.Record]. They run in the holder, so no record crosses the link.
package transcript

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"aid/agents"
)

// Outcome is what came of a turn.
type Outcome string

// The outcomes.
const (
	// Replied means that the turn has ended with a whole reply.
	Replied Outcome = "replied"
	// Silent means that it has ended with no text.
	Silent      Outcome = "silent"
	Interrupted Outcome = "interrupted"
	Failed      Outcome = "failed"
	// Open means that it has a prompt, and no end.
	Open Outcome = "open"
	// Asks means that it is held up by a question. Only the screen tells that.
	Asks Outcome = "asks"
	// NoTurn means that the conversation has no such turn.
	NoTurn Outcome = "no-turn"
	// NoRecord means that the agent's record was not found, or cannot be read.
	NoRecord Outcome = "no-record"
)

// Turn is one turn of a conversation. Its JSON is part of the holder's protocol.
type Turn struct {
	Outcome Outcome `json:"outcome"`
	// Text is the reply, the error or the question. For an Open turn it is the reply before, if that was whole.
	Text string `json:"text,omitempty"`
	// Ended tells one turn's end from another's.
	Ended time.Time `json:"-"`
}

func ending(e entry) Turn {
	switch {
	case e.kind == agents.InterruptedEntry:
		return Turn{Interrupted, "", e.time}
	case e.kind == agents.FailedEntry:
		return Turn{Failed, e.text, e.time}
	case e.text == "":
		return Turn{Silent, "", e.time}
	}
	return Turn{Replied, e.text, e.time}
}

// Last returns the latest turn.
func (c Conversation) Last() Turn {
	last := Turn{Outcome: NoTurn}
	for e, err := range c.entries() {
		switch {
		case err != nil:
			return Turn{Outcome: NoRecord, Text: err.Error()}
		case e.kind == agents.PromptEntry && last.Outcome == Silent:
			return last
		case e.kind == agents.PromptEntry:
			last.Outcome = Open
		case ending(e).Outcome == Silent:
			// With no prompt before it, it is only the end of a command such as /compact.
			if last.Outcome != Open {
				last = ending(e)
			}
		case last.Outcome != Open:
			return ending(e)
		case e.kind == agents.ReplyEntry:
			return Turn{Outcome: Open, Text: e.text}
		}
	}
	return last
}

// lastPrompt returns the latest prompt, or the zero value.
func (c Conversation) lastPrompt() entry {
	for e := range c.entries() {
		if e.kind == agents.PromptEntry {
			return e
		}
	}
	return entry{}
}

// Prompt is a text that was typed into the agent.
type Prompt struct {
	Text string
	// After is a time before it was typed. Ahead is how many prompts with the same text were typed between the two.
	After time.Time
	Ahead int
	// Queued means that the agent was at work then.
	Queued bool
	// Next is when the next text was typed, or zero.
	Next time.Time
}

// TurnOf returns the turn that answers p. atRest says that the agent has no turn in hand, and has written all
// that it will. Without that, a turn is Open until the next has begun, since a retry or a hook may yet extend it.
func (c Conversation) TurnOf(p Prompt, atRest bool) Turn {
	// p's text and its branch tell its turn, so that need not wait for the agent to say that it works.
	resting := c.rest
	c.rest = nil
	var since []entry
	for e, err := range c.entries() {
		if err != nil {
			return Turn{Outcome: NoRecord, Text: err.Error()}
		}
		if e.time.Before(p.After.Truncate(time.Millisecond)) {
			break
		}
		since = append(since, e)
	}
	slices.Reverse(since)

	start := c.indexOf(p, since, func(recorded, typed string) bool { return recorded == typed })
	// An agent may join queued prompts, expand a command, or put an image in the place of its path.
	if start < 0 && atRest && p.Queued {
		start = c.indexOf(p, since, strings.Contains)
	} else if start < 0 && atRest {
		start = slices.IndexFunc(since, func(e entry) bool {
			return !resting.covers(e.time) && (p.Next.IsZero() || e.time.Before(p.Next.Truncate(time.Millisecond)))
		})
	}
	if start < 0 {
		return Turn{Outcome: NoTurn}
	}
	// Prompts that come before the turn's end are taken into it.
	turn, foreign := Turn{Outcome: Open}, c.offBranch(since[start].id)
	for _, e := range since[start:] {
		switch {
		case foreign[e.id]:
		case e.kind == agents.PromptEntry && turn.Outcome != Open:
			return turn
		case e.kind != agents.PromptEntry && (turn.Outcome == Open || ending(e).Outcome != Silent):
			turn = ending(e)
		}
	}
	if !atRest {
		return Turn{Outcome: Open}
	}
	return turn
}

// indexOf returns where p is among entries, or -1.
func (c Conversation) indexOf(p Prompt, entries []entry, same func(recorded, typed string) bool) int {
	markup := regexp.MustCompile(c.rules.Markup) // it is from the built-in table
	// Agents trim a prompt and expand its tabs, and dl pads it.
	plain := func(text string) string {
		return keep(markup.ReplaceAllString(text, ""), func(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsSpace(r) })
	}
	typed := plain(p.Text)
	for i, e := range entries {
		if e.kind == agents.PromptEntry && same(plain(e.text), typed) {
			if p.Ahead--; p.Ahead < 0 {
				return i
			}
		}
	}
	return -1
}

func keep(text string, wanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}, text)
}
