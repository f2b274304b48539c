package config

import (
	"cmp"
	"slices"
	"strings"

	"aid/launch/internal/fault"
)

// AutoHolder is the value of holder that leaves the choice to dl.
const AutoHolder = "auto"

// holders are the values that holder takes.
var holders = []string{AutoHolder, "tmux"}

// Key is a control key, such as Ctrl-\.
type Key struct {
	// Char is what the key types, or 0 for no key.
	Char rune
	Name string
}

// Detach returns the key that detaches from a session.
func (s Settings) Detach() Key {
	key, _ := parseKey(cmp.Or(s.DetachKey, `ctrl-\`)) // Load has checked it
	return key
}

// parseKey reads "none", or "ctrl-" and a letter or one of \ ] ^ _. It refuses the
// keys that a terminal cannot tell from Backspace, Tab, Enter or Esc.
func parseKey(spelt string) (_ Key, ok bool) {
	spelt = strings.ToUpper(spelt)
	if spelt == "NONE" {
		return Key{}, true
	}
	char, ok := strings.CutPrefix(spelt, "CTRL-")
	if !ok || len(char) != 1 || char[0] < 'A' || char[0] > '_' || strings.ContainsAny(char, "HIJM[") {
		return Key{}, false
	}
	return Key{Char: rune(char[0] & 0x1f), Name: "Ctrl-" + char}, true
}

func (c *Config) checkSessionSettings(s Settings) error {
	if s.Holder != "" && !slices.Contains(holders, s.Holder) {
		return fault.New(fault.Usage, "%s: holder cannot be %.80q", c.Path, s.Holder).WithHint(`write "` + strings.Join(holders, `" or "`) + `"`)
	}
	if _, ok := parseKey(s.DetachKey); s.DetachKey != "" && !ok {
		return fault.New(fault.Usage, "%s: detach_key cannot be %.80q", c.Path, s.DetachKey).
			WithHint(`write a control key such as "ctrl-]" or 'ctrl-\', or "none"; Ctrl-H, I, J, M and [ are the same as other keys`)
	}
	return nil
}
