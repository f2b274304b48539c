package typing

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"aid/sshhop/terminal"
)

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeffa\r\nb\rc\r\n\n": "a\nb\nc",
		"  a\tb ":               "  a\tb ",
		"\x1b[201~\x03\x7f\x00": "␛[201~␃␡␀",
		"\u009b201~ \xff ✳ 👩‍💻": "\ufffd201~ \ufffd ✳ 👩‍💻",
	} {
		if got := Clean(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestCleanLeavesNoKey(t *testing.T) {
	parts := []string{"\x1b", "[201~", "\r", "\n", "\t", "\x9b", "\u009b", "\x04", "a", "é", "\xc3"}
	for seed := range uint64(2000) {
		r, text := rand.New(rand.NewPCG(seed, 0)), ""
		for range r.IntN(12) {
			text += parts[r.IntN(len(parts))]
		}
		got := Clean(text)
		isKey := func(char rune) bool { return unicode.IsControl(char) && char != '\n' && char != '\t' }
		if !utf8.ValidString(got) || strings.ContainsFunc(got, isKey) || Clean(got) != got || strings.Count(got, "a") != strings.Count(text, "a") {
			t.Fatalf("seed %d: %q became %q", seed, text, got)
		}
	}
}

func TestKeysFollowTheProgramsModes(t *testing.T) {
	const application, kitty = "\x1b[?1h", "\x1b[>1u"
	for _, c := range []struct{ modes, name, want string }{
		{"", "Enter", "\r"},
		{"", "esc", "\x1b"},
		{"", "Tab", "\t"},
		{"", "Left", "\x1b[D"},
		{"", "C-c", "\x03"},
		{"", "C-C", "\x03"},
		{"", "Y", "Y"},
		{"", " ", " "},
		{"", "é", "é"},
		{application, "Up", "\x1bOA"},
		{kitty, "Esc", "\x1b[27u"},
		{kitty, "C-c", "\x1b[99;5u"},
		{kitty, "Enter", "\r"},
		{kitty + "\x1b[<u", "Esc", "\x1b"},
	} {
		var program terminal.Scanner
		program.Scan([]byte(c.modes))
		if key, err := ParseKey(c.name); err != nil || string(program.Encode(key)) != c.want {
			t.Errorf("%s after %q is %q, %v; want %q", c.name, c.modes, program.Encode(key), err, c.want)
		}
	}
	for _, name := range []string{"", "yes", "C-", "C-1", "C-é", "\x1b", "\xff", "F1"} {
		if key, err := ParseKey(name); err == nil {
			t.Errorf("%q is the key %+v", name, key)
		}
	}
}
