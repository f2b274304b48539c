package agents

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// PromptBox describes the field in which an agent takes a prompt. Its patterns see
// the screen as a [Rule] does. The zero value is for an agent whose box is not known.
type PromptBox struct {
	// Draft matches while the box is on the screen. Its groups are the text in the box.
	Draft string `toml:"draft" json:"draft,omitempty"`
	// Finished matches while the conversation's last entry is the mark of a finished
	// turn, which is its first group. It reveals a turn too quick to show as working.
	Finished string `toml:"finished" json:"finished,omitempty"`
	// Clear names the key that empties the box of an idle agent.
	Clear string `toml:"clear" json:"clear,omitempty"`
	// BangPrefix goes before text that starts with "!", which the agent would run in a shell.
	BangPrefix string `toml:"bang_prefix" json:"bang_prefix,omitempty"`
}

// Shield pads text so that Enter submits it as it is. A space ends a last word such as
// @file or $skill, which Enter would complete, or a backslash, which would escape Enter.
// Shielding twice changes nothing more.
func (b PromptBox) Shield(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), "!") && !strings.HasPrefix(text, b.BangPrefix) {
		text = b.BangPrefix + text
	}
	beforePlainEnd := strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	if b.Draft == "" || beforePlainEnd == "" || strings.HasSuffix(beforePlainEnd, " ") {
		return text
	}
	return text + " "
}

func (b *PromptBox) check() error {
	if b == nil {
		return nil
	}
	if err := cmp.Or(checkPattern(b.Draft, 1), checkPattern(b.Finished, 1)); err != nil {
		return fmt.Errorf("box: %w", err)
	}
	return nil
}
