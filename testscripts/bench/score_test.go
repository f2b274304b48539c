package main

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// pictureOf makes a picture of one row, in which each | is a caret.
func pictureOf(text string) picture {
	p := picture{rows: []string{strings.TrimRight(strings.ReplaceAll(text, "|", ""), " ")}}
	for i, character := range text {
		if character == '|' {
			p.carets = append(p.carets, cell{0, i - len(p.carets)})
		}
	}
	return p
}

func TestScore(t *testing.T) {
	// The keys are a, x, Backspace and Left, at 100, 200, 300 and 400 ms.
	var ref reference
	var pressed []time.Time
	at := func(ms int) time.Time { return time.UnixMilli(int64(ms)) }
	for i, state := range []string{"|hint", "a|", "ax|", "a|", "|a"} {
		ref.states = append(ref.states, pictureOf(state))
		if i > 0 {
			pressed = append(pressed, at(100*i))
		}
	}
	ref.drawn = ref.states
	type shown struct {
		ms   int
		text string
	}
	lost := never.Milliseconds()
	for _, c := range []struct {
		name   string
		frames []shown
		delays []int64
		wrong  int
	}{
		{"right guesses", []shown{{0, "starting"}, {101, "a|"}, {202, "ax|"}, {303, "a|"}, {404, "|a"}}, []int64{1, 2, 3, 4}, 0},
		{"a lag is no Backspace", []shown{{301, "a|"}, {401, "ax|"}, {501, "a|"}, {601, "|a"}}, []int64{201, 201, 201, 201}, 0},
		{"two keys in a frame", []shown{{210, "ax|"}, {410, "|a"}}, []int64{110, 10, 110, 10}, 0},
		{"only Left needs the caret", []shown{{101, "a"}, {201, "ax"}, {301, "a"}, {401, "a"}}, []int64{1, 1, 1, lost}, 0},
		{"a placeholder that stays", []shown{{101, "a|int"}, {102, "a|int"}, {201, "ax|nt"}, {250, "ax|"}}, []int64{1, 1, lost, lost}, 2},
		{"a wrong letter", []shown{{101, "b|"}, {150, "a|"}}, []int64{50, lost, lost, lost}, 1},
		{"a second caret", []shown{{101, "|a|"}}, []int64{1, lost, lost, lost}, 1},
	} {
		var frames []frame
		for _, f := range c.frames {
			frames = append(frames, frame{at(f.ms), pictureOf(f.text)})
		}
		s := ref.score(pressed, frames)
		var delays []int64
		for _, delay := range s.delays {
			delays = append(delays, delay.Milliseconds())
		}
		if !slices.Equal(delays, c.delays) || len(s.wrong) != c.wrong {
			t.Errorf("%s: delays %v and %d wrong frames, want %v and %d", c.name, delays, len(s.wrong), c.delays, c.wrong)
		}
	}
}

func TestParsePicture(t *testing.T) {
	for _, c := range []struct {
		captured string
		visible  bool // the cursor, in column 2
		want     string
	}{
		{"ab  ", true, "ab|"},
		{"ab  ", false, "ab"},
		{"a\x1b[7mb\x1b[0mc", false, "a|bc"},
		{"a\x1b[1;7mb\x1b[27mc", true, "a|b|c"},
		{"ab\x1b[7m \x1b[m ", true, "ab|"},
		{"\x1b[38;5;7mab", false, "ab"},
	} {
		if got := parsePicture([]string{c.captured}, cell{0, 2}, c.visible); !got.same(pictureOf(c.want)) {
			t.Errorf("%q gives %s, want %s", c.captured, got, c.want)
		}
	}
}

func TestTheKeysMakeThePrompt(t *testing.T) {
	var text []rune
	caret := 0
	for _, key := range typedKeys {
		switch key {
		case '<':
			caret--
		case '>':
			caret++
		case '#':
			text, caret = slices.Delete(text, caret-1, caret), caret-1
		default:
			text, caret = slices.Insert(text, caret, key), caret+1
		}
	}
	if string(text) != typedPrompt || len(text) != 200 {
		t.Errorf("the keys make %d characters: %s", len(text), string(text))
	}
}
