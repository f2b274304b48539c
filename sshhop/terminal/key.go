package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// Key is one key going down or up, whichever way the terminal encoded it.
type Key struct {
	// Code is the key's character without Ctrl, or one of the constants below.
	Code rune
	// Shifted is the character that Shift made of it, and Base is the same key on
	// a US layout. Each is 0 unless the terminal reported it.
	Shifted, Base rune
	Mods          Mods
	// Released means that the key went up. Only kitty's protocol reports that.
	Released bool
}

// The codes of keys that have no character.
const (
	KeyUp rune = unicode.MaxRune + 1 + iota
	KeyDown
	KeyRight
	KeyLeft
	KeyModifier // Shift, Ctrl, Caps Lock or the like, on its own
	KeyFunction // any other, such as Home or F1
)

// Mods is a set of modifier keys. Caps Lock and Num Lock are left out.
type Mods uint8

// The modifiers. Hyper and Meta are the next two bits.
const (
	Shift Mods = 1 << iota
	Alt
	Ctrl
	Super
)

// Char returns the single character that k types on a terminal with no keyboard
// protocol, such as '~' for Shift-` and 0x03 for Ctrl-C. So a caller can look for
// a key once, and find it in every encoding. A release types nothing.
func (k Key) Char() (char rune, ok bool) {
	if k.Released || k.Code > unicode.MaxRune || k.Mods&^(Shift|Ctrl) != 0 {
		return 0, false
	}
	char = k.Code
	if k.Mods&Shift != 0 {
		if unicode.IsControl(char) || k.Mods&Ctrl != 0 && unicode.IsLetter(char) {
			return 0, false // programs tell Shift-Enter and Ctrl-Shift-V from Enter and Ctrl-V
		}
		char = unicode.ToUpper(char)
		if k.Shifted != 0 {
			char = k.Shifted
		}
	}
	if k.Mods&Ctrl == 0 {
		return char, true
	}
	if char > unicode.MaxASCII {
		char = k.Base // on a Cyrillic layout, say
	}
	if char == ' ' || '@' <= char && char <= '_' || 'a' <= char && char <= 'z' {
		return char & 0x1f, true
	}
	return 0, false
}

// legacyKey reads a character that was sent as itself.
func legacyKey(char rune, mods Mods) Key {
	switch {
	case char >= ' ', char == '\r', char == '\t', char == esc:
		return Key{Code: char, Mods: mods}
	case char == 0:
		return Key{Code: ' ', Mods: mods | Ctrl}
	default:
		return Key{Code: unicode.ToLower(char + '@'), Mods: mods | Ctrl}
	}
}

// sequenceKey reads the parameters and the final byte of a CSI or SS3 sequence.
// It reports false for one that is no key, such as an answer or a mouse report.
func sequenceKey(text string, final byte) (Key, bool) {
	if strings.Trim(text, "0123456789;:") != "" {
		return Key{}, false
	}
	p := parameters(strings.Split(text, ";"))
	const allMods, release, otherKeys = 0x3f, 3, 27
	key := Key{Code: KeyFunction, Mods: Mods(max(p.at(1, 0)-1, 0) & allMods), Released: p.at(1, 1) == release}
	switch {
	case final == 'u' && text != "": // kitty: code:shifted:base ; modifiers:action ; text
		key.Code, key.Shifted, key.Base = kittyCode(p.at(0, 0)), p.at(0, 1), p.at(0, 2)
		if key.Shifted == 0 && key.Mods&Shift != 0 {
			key.Shifted = p.at(2, 0)
		}
	case final == '~' && p.at(0, 0) == otherKeys: // modifyOtherKeys: 27 ; modifiers ; code
		key.Code = p.at(2, 0)
	case final == '~':
		return key, text != "" && p.at(0, 0) < 200 // 200 and 201 bracket a paste
	case p.at(0, 0) > 1:
		return Key{}, false
	case 'A' <= final && final <= 'D':
		key.Code = KeyUp + rune(final-'A')
	case final == 'Z':
		key.Code, key.Mods = '\t', key.Mods|Shift
	default:
		// CSI R could be F3, but is also how a terminal reports the cursor's place.
		return key, strings.IndexByte("EFHPQS", final) >= 0
	}
	return key, true
}

// kittyCode translates the private-use codes that kitty gives keys with no character.
func kittyCode(code rune) rune {
	const capsLock, numLock, keypad0, keypadLast, leftShift, lastModifier = 57358, 57360, 57399, 57415, 57441, 57454
	switch {
	case capsLock <= code && code <= numLock, leftShift <= code && code <= lastModifier:
		return KeyModifier
	case keypad0 <= code && code <= keypadLast:
		return rune("0123456789./*-+\r="[code-keypad0])
	case code == 0, unicode.Is(unicode.Co, code):
		return KeyFunction
	default:
		return code
	}
}

// parameters are those of a sequence. Each has parts, with colons between them.
type parameters []string

// at returns one part of one parameter, or 0 if it is missing or out of range.
func (p parameters) at(index, part int) rune {
	if index >= len(p) {
		return 0
	}
	parts := strings.Split(p[index], ":")
	if part >= len(parts) {
		return 0
	}
	n, err := strconv.ParseInt(parts[part], 10, 32)
	if err != nil || n > unicode.MaxRune {
		return 0
	}
	return rune(n)
}
