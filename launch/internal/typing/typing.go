// Package typing is what dl send types into a session: text, or keys by name.
package typing

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"aid/sshhop/terminal"
)

// The most that one Input holds.
const (
	MaxText = 1 << 20 // bytes
	MaxKeys = 100
)

// DialogGuard is how old a dialog must be to get a key. Agents ignore one that comes sooner.
const DialogGuard = 500 * time.Millisecond

// Input is text that is followed by Enter, or else keys.
type Input struct {
	// Token tells this input from any other, so that a copy that is sent after a drop is not typed again.
	Token string `json:"token"`
	// Text has been through [Clean].
	Text string `json:"text,omitempty"`
	// Keys are names that [ParseKey] takes.
	Keys []string `json:"keys,omitempty"`
	// Answer means that the sender wants the agent's reply, so the text is typed only if that can be read.
	Answer bool `json:"answer,omitempty"`
	// Checked means that dl has shielded the text and looked for a draft, as an old holder does not.
	Checked bool `json:"-"`
}

// Clean makes text safe to type. Line ends become line feeds, and those at the end
// go, since Enter follows. Any other control character but a tab becomes the symbol
// for it, such as ␛, so that text can neither end a paste nor act as a key.
func Clean(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t', !unicode.IsControl(r):
			return r
		case r < ' ':
			return '␀' + r
		case r == 0x7f:
			return '␡'
		}
		return utf8.RuneError
	}, strings.TrimRight(text, "\n"))
}

// The codes of the named keys that have a character.
const (
	Enter = '\r'
	Esc   = '\x1b'
	Tab   = '\t'
)

// KeyNames says what ParseKey takes.
const KeyNames = "Enter, Esc, Tab, Up, Down, Left, Right, a control key such as C-c, or one character"

// ParseKey reads the name of a key. Only a single character keeps its case.
func ParseKey(name string) (terminal.Key, error) {
	named := map[string]rune{
		"enter": Enter, "esc": Esc, "escape": Esc, "tab": Tab,
		"up": terminal.KeyUp, "down": terminal.KeyDown, "left": terminal.KeyLeft, "right": terminal.KeyRight,
	}
	if code, ok := named[strings.ToLower(name)]; ok {
		return terminal.Key{Code: code}, nil
	}
	if char, size := utf8.DecodeRuneInString(name); size == len(name) && char != utf8.RuneError && unicode.IsPrint(char) {
		return terminal.Key{Code: char}, nil
	}
	if char, ok := strings.CutPrefix(strings.ToLower(name), "c-"); ok && len(char) == 1 {
		key := terminal.Key{Code: rune(char[0]), Mods: terminal.Ctrl}
		if _, ok := key.Char(); ok {
			return key, nil
		}
	}
	return terminal.Key{}, fmt.Errorf("unknown key %.40q", name)
}
