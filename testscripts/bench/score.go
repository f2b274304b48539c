package main

import (
	"slices"
	"time"
)

// atOnce is how soon a key must show to count.
const atOnce = 20 * time.Millisecond

// A reference is what an agent draws for some keys, with no link and no prediction.
type reference struct {
	// states has the prompt before any key, and then after each.
	states []picture
	// drawn has every frame, also those between two states.
	drawn []picture
}

// A score is what one terminal showed for the same keys.
type score struct {
	// delays has the time until each key showed, or never.
	delays []time.Duration
	// wrong has the frames with text that the agent never drew, or with a second caret.
	wrong []frame
}

const never = time.Hour

// score judges the frames of a terminal on which the keys were pressed at these times.
func (r reference) score(pressed []time.Time, frames []frame) (s score) {
	var previous picture
	for _, f := range frames {
		typed, _ := slices.BinarySearchFunc(pressed, f.at, time.Time.Compare)
		if typed == 0 || f.same(previous) {
			previous = f.picture
			continue
		}
		previous = f.picture
		if len(f.carets) > 1 || !slices.ContainsFunc(r.drawn, f.sameText) {
			s.wrong = append(s.wrong, f)
		}
		for shown := r.keysShown(f.picture, len(s.delays), typed); len(s.delays) < shown; {
			s.delays = append(s.delays, f.at.Sub(pressed[len(s.delays)]))
		}
	}
	for len(s.delays) < len(pressed) {
		s.delays = append(s.delays, never)
	}
	return s
}

// keysShown returns how many keys a picture shows, between least and most. It takes the earliest
// state that fits, since a screen that lags looks the same as one on which a mistake has been
// undone. A missing caret, or stray text after it, does not make a key late.
func (r reference) keysShown(p picture, least, most int) int {
	for _, fits := range []func(picture) bool{p.same, p.sameText, p.sameToCaret} {
		if i := slices.IndexFunc(r.states[least:most+1], fits); i >= 0 {
			return least + i
		}
	}
	return least
}
