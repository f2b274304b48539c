// Package activity tells what a program is doing from what it shows on its
// terminal. It does no I/O, and reads no clock.
//
// [Rules.Read] judges one moment. A [Tracker] follows those readings through time,
// and knows when a turn has really ended.
package activity

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"aid/agents"
	"aid/sshhop/terminal"
)

// View is what a program shows at one moment.
type View struct {
	Title   string
	Reports []terminal.StateReport
	// Screen is as [agents.Rule] describes it. If it is empty, no rule that needs it holds.
	Screen string
	// Faint says which bytes of Screen are drawn faint. Only [Box.Read] needs it.
	Faint []bool
}

// Reading is what a View says.
type Reading struct {
	Activity agents.Activity `json:"activity"`
	// Message is a blocked program's question: one short line with no control character.
	Message string `json:"message,omitempty"`
}

// Rules are an agent's rules, ready for use. With none, only reports are read.
type Rules []rule

// rule has nil for each pattern that is not tested.
type rule struct {
	is                          agents.Activity
	title, screen, unless, asks *regexp.Regexp
}

// Compile prepares a row's rules.
func Compile(from []agents.Rule) (Rules, error) {
	var errs []error
	compile := func(pattern string) *regexp.Regexp {
		if pattern == "" {
			return nil
		}
		re, err := regexp.Compile(pattern)
		errs = append(errs, err)
		return re
	}
	var rules Rules
	for _, r := range from {
		rules = append(rules, rule{r.Is, compile(r.Title), compile(r.Screen), compile(r.Unless), compile(r.Asks)})
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return rules, nil
}

// Read asks both the program's own reports and the first rule that holds. If they
// differ, it believes the one by which the program is less ready for a prompt:
// agents do not report every dialog, and report the end of a turn before they draw it.
func (rules Rules) Read(v View) Reading {
	reported := readReports(v.Reports)
	i := slices.IndexFunc(rules, func(r rule) bool { return r.holds(v) })
	if i < 0 {
		return reported
	}
	switch r := rules[i]; {
	case r.is == agents.Blocked:
		return Reading{agents.Blocked, cmp.Or(r.question(v.Screen), reported.Message)}
	case reported.Activity == agents.Blocked, r.is == agents.Idle && reported.Activity == agents.Working:
		return reported
	default:
		return Reading{Activity: r.is}
	}
}

// CanTellWork reports whether a turn would be seen to begin: by a rule or, with no rules, by reports.
func (rules Rules) CanTellWork() bool {
	return len(rules) == 0 || slices.ContainsFunc(rules, func(r rule) bool { return r.is == agents.Working })
}

// readReports sums up a program's records: one part that is blocked blocks the
// whole, and otherwise one that works keeps it working.
func readReports(reports []terminal.StateReport) Reading {
	activity := agents.Unknown
	for _, r := range slices.Backward(reports) {
		switch r.State {
		case "blocked":
			return Reading{agents.Blocked, OneLine(cmp.Or(r.Message, r.Title, r.Kind))}
		case "working":
			activity = agents.Working
		case "idle", "done", "error":
			if activity == agents.Unknown {
				activity = agents.Idle
			}
		}
	}
	return Reading{Activity: activity}
}

func (r rule) holds(v View) bool {
	return (r.title == nil || r.title.MatchString(v.Title)) &&
		(r.screen == nil || v.Screen != "" && r.screen.MatchString(v.Screen)) &&
		(r.unless == nil || !r.unless.MatchString(v.Screen))
}

func (r rule) question(screen string) string {
	if r.asks == nil {
		return ""
	}
	matches := r.asks.FindAllStringSubmatch(screen, -1)
	if len(matches) == 0 {
		return ""
	}
	last := matches[len(matches)-1]
	return OneLine(strings.Join(last[min(1, len(last)-1):], " ")) // with no group, the whole match
}

// maxMessage is in characters.
const maxMessage = 200

// OneLine makes text fit to be a Reading's Message.
func OneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxMessage {
		line = append(line[:maxMessage-1], '…')
	}
	return string(line)
}
