package agents

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// Activity is what an agent is doing.
type Activity string

// The activities.
const (
	Working Activity = "working"
	// Blocked means that it shows a question.
	Blocked Activity = "blocked"
	// Idle means that it is ready for a prompt.
	Idle Activity = "idle"
	// Unknown means that nothing tells.
	Unknown Activity = "unknown"
)

// Rule tells an activity from what an agent shows on its terminal. Its patterns
// are regular expressions, and one that is empty is not tested.
//
// The screen is one text, with a line feed between rows, and no blanks at the end
// of a row or below the last. So \z anchors a pattern to the bottom.
type Rule struct {
	// Is is the result. Unknown is for a screen on which text would not be a prompt.
	Is Activity `toml:"is" json:"is"`
	// Title must match the terminal's title, and Screen the screen.
	Title  string `toml:"title"  json:"title,omitempty"`
	Screen string `toml:"screen" json:"screen,omitempty"`
	// Unless must not match the screen.
	Unless string `toml:"unless" json:"unless,omitempty"`
	// Asks finds the question of a blocked agent: the groups of its last match on
	// the screen, joined by spaces. It has no say in whether the rule holds.
	Asks string `toml:"asks" json:"asks,omitempty"`
}

// maxRules and maxPattern bound the work of reading one screen.
const maxRules, maxPattern = 32, 1000

func checkRules(rules []Rule) error {
	if len(rules) > maxRules {
		return fmt.Errorf("it has %d activity rules, and the limit is %d", len(rules), maxRules)
	}
	for i, rule := range rules {
		if err := rule.check(); err != nil {
			return fmt.Errorf("activity rule %d: %w", i+1, err)
		}
	}
	return nil
}

func (r Rule) check() error {
	if !slices.Contains([]Activity{Working, Blocked, Idle, Unknown}, r.Is) {
		return fmt.Errorf("is = %.40q, but it takes working, blocked, idle or unknown", r.Is)
	}
	if r.Title == "" && r.Screen == "" {
		return errors.New("it needs a title or a screen to match")
	}
	return cmp.Or(checkPattern(r.Title, 0), checkPattern(r.Screen, 0), checkPattern(r.Unless, 0), checkPattern(r.Asks, 0))
}

// checkPattern checks a pattern that, unless it is empty, needs that many groups.
func checkPattern(pattern string, groups int) error {
	if len(pattern) > maxPattern {
		return fmt.Errorf("a pattern is over %d bytes", maxPattern)
	}
	re, err := regexp.Compile(pattern)
	if err == nil && pattern != "" && re.NumSubexp() < groups {
		return fmt.Errorf("the pattern %.40q needs a group in parentheses", pattern)
	}
	return err
}
