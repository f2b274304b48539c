package agents

import (
	"cmp"
	"errors"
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
	// Editor says how typing shows in the box. Only this machine needs it.
	Editor Editor `toml:"editor" json:"-"`
}

// Editor describes how a box lays out its text, so that keys can be shown before the agent
// echoes them. With no Wrap, the agent is treated like any other program.
type Editor struct {
	Wrap Wrap `toml:"wrap"`
	// Left and Right are the columns on each side that hold no text.
	Left  int `toml:"left"`
	Right int `toml:"right"`
	// Breaks are the characters inside a word after which a row may end.
	Breaks string `toml:"breaks"`
	// Joins are the characters before which a row does not end, even after a space.
	Joins string `toml:"joins"`
	// Commands are the characters that are not echoed at the start of the box.
	Commands string `toml:"commands"`
	// Unless matches a screen that has the box, but on which keys are not its text.
	Unless string `toml:"unless"`
	// Insert matches the mark of a vim mode's insert mode.
	Insert string `toml:"insert"`
}

// Wrap says what a box that wraps by word does with a space after a full row.
type Wrap string

// The kinds of Wrap.
const (
	// WrapSpaces moves the last word to the next row, along with the space.
	WrapSpaces Wrap = "wrap-spaces"
	// HideSpaces starts the next row with it, where it takes room but is not drawn.
	HideSpaces Wrap = "hide-spaces"
	// HangSpaces gives it no room. The caret leaves a row as soon as that is full.
	HangSpaces Wrap = "hang-spaces"
)

func (e Editor) check() error {
	switch {
	case e != Editor{} && e.Wrap != WrapSpaces && e.Wrap != HideSpaces && e.Wrap != HangSpaces:
		return fmt.Errorf("editor: wrap must be %q, %q or %q", WrapSpaces, HideSpaces, HangSpaces)
	case min(e.Left, e.Right) < 0 || max(e.Left, e.Right) > 100:
		return errors.New("editor: left and right must be from 0 to 100")
	}
	return cmp.Or(checkPattern(e.Unless, 0), checkPattern(e.Insert, 0))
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
	if err := cmp.Or(checkPattern(b.Draft, 1), checkPattern(b.Finished, 1), b.Editor.check()); err != nil {
		return fmt.Errorf("box: %w", err)
	}
	return nil
}
