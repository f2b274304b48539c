package main

import (
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// typedPrompt has 200 characters, and typedKeys are the keys that make it. There, < is
// Left, > is Right and # is Backspace.
const (
	typedPrompt = "The login test fails about once in ten runs on the build machines. Find out why the session cookie " +
		"expires early, fix the cause and not the test, and then explain the change in a short commit message."
	typedKeys = "The login tset###est fails about once in ten runs on the bild<<<u>>> machines. Find out why the session cookei##ie " +
		"expires early, fix the cuase<<##au>> and not the test, and then say###explain the change in a shrt<<o>> commit message."
)

// A keystroke is a key's bytes, and the time since the key before it.
type keystroke struct {
	key   string
	after time.Duration
}

var editingKeys = map[rune]string{'<': "\x1b[D", '>': "\x1b[C", '#': "\x7f"}

// keystrokes gives typedKeys the rhythm of a quick typist, some 90 words a minute. The gaps are
// log-normal, longer before a word, and longer still before a correction.
func keystrokes(seed uint64) (strokes []keystroke) {
	random := rand.New(rand.NewPCG(seed, 0))
	previous := ' '
	for _, character := range typedKeys {
		key, editing := editingKeys[character]
		if !editing {
			key = string(character)
		}
		median := 105 * time.Millisecond
		switch {
		case editing && editingKeys[previous] == "":
			median = 300 * time.Millisecond
		case previous == ' ':
			median = 160 * time.Millisecond
		}
		gap := time.Duration(float64(median) * math.Exp(0.35*random.NormFloat64()))
		strokes, previous = append(strokes, keystroke{key, max(gap, 40*time.Millisecond)}), character
	}
	return strokes
}

// isLetter reports whether a key puts a visible character on the screen.
func (k keystroke) isLetter() bool { return !strings.ContainsAny(k.key, " \x1b\x7f") }
