// Package predict guesses what a program far away will show for the keys that are on their way to it.
//
// A [Predictor] thinks in text. It keeps the draft that the screen last confirmed, and the keys
// in flight. Each complete frame must show that draft with a run of those keys applied, which
// confirms them. The rest are applied too, laid out by the editor's rule, and returned as a
// patch. A Predictor does no I/O and reads no clock.
package predict

import (
	"slices"
	"time"

	"aid/agents"
	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

const (
	// maxLag bounds how much of a program's own slowness counts towards a round trip.
	maxLag = 250 * time.Millisecond
	// forgetAfter is how long an overdue key is still expected.
	forgetAfter = 2 * time.Second
	// maxKeys bounds the keys in flight, and so the work of matching them.
	maxKeys = 64
)

// Predictor guesses for one program. It is not safe for concurrent use.
type Predictor struct {
	reader reader
	// link is the link's round trip, and echo the longest recent time from a key to its echo.
	link, echo time.Duration

	keys  []key // in flight, oldest first
	draft draft // what the keys before them have made
	// last is the field that draft was last checked against, and nil before the first.
	last *field
	// found means that the latest frame has the field. That frame is the one at offset and size.
	found  bool
	offset int64
	size   screen.Size

	// echoes counts the frames that have echoed a letter, since the last surprise or control key.
	echoes int
	// doubted means that even a recognised prompt must echo before anything is guessed.
	doubted bool
	// deadline is when the passing of time alone changes the patch.
	deadline time.Time
}

// New returns a Predictor for the agent of this row. The zero row is for any other program.
func New(agent agents.Agent) *Predictor { return &Predictor{reader: newReader(agent)} }

// SetRoundTrip gives the link's round trip. While that is 0, as it is at first, nothing is guessed.
func (p *Predictor) SetRoundTrip(d time.Duration) {
	if p.link = d; d == 0 {
		p.Forget()
	}
}

// Forget drops the keys in flight, which may have been lost, and what their echoes have shown.
func (p *Predictor) Forget() {
	p.keys, p.last, p.echoes, p.deadline = nil, nil, 0, time.Time{}
}

// Input takes an event as it leaves for the program. fromUser is false for one that may not be
// the user's. Call [Predictor.Patch] next, before more output reaches the screen.
func (p *Predictor) Input(event terminal.Event, fromUser bool, now time.Time) {
	char, isKey := charOf(event)
	if !isKey || p.link == 0 {
		return
	}
	if len(p.keys) == maxKeys {
		p.keys, char = nil, control
	}
	if !fromUser {
		char = control
	}
	p.keys = append(p.keys, key{char: char, sent: now})
}

// Deadline returns when to call [Predictor.Patch] again if nothing else happens, or the zero time.
func (p *Predictor) Deadline() time.Time { return p.deadline }

// Patch checks the keys in flight against the screen, and returns what to show over it.
// Call it after each piece of output. With no key in flight it does not read the screen.
func (p *Predictor) Patch(v screen.View, now time.Time) screen.Patch {
	p.deadline = time.Time{}
	if len(p.keys) == 0 || !v.Settled() {
		return screen.Patch{}
	}
	if !v.WantsPastes() {
		markPastes(p.keys)
	}
	if p.last == nil || v.Offset() != p.offset || v.Size() != p.size {
		p.observe(v, now)
	}
	if !p.found {
		for i := range p.keys {
			p.keys[i].unsure = true // whatever has the focus may take it
		}
	}
	p.expire(now)
	if len(p.keys) == 0 || p.overdue(p.keys[0], now) {
		return screen.Patch{}
	}
	p.deadline = p.keys[0].sent.Add(p.patience())
	if !p.found || !p.trusted() {
		return screen.Patch{}
	}
	return p.last.paint(v, p.guess())
}

// patience is how long a guess may stand: one and a half times what a key takes to come back.
func (p *Predictor) patience() time.Duration { return max(p.link, p.echo) * 3 / 2 }

func (p *Predictor) overdue(k key, now time.Time) bool { return now.Sub(k.sent) >= p.patience() }

// due counts the keys that are old enough to have had an effect. It allows for a link that has become faster.
func (p *Predictor) due(now time.Time) (n int) {
	for n < len(p.keys) && now.Sub(p.keys[n].sent) >= p.link*2/3 {
		n++
	}
	return n
}

// trusted reports whether the field has echoed enough for what is known of it.
func (p *Predictor) trusted() bool {
	switch f := p.last; {
	case f.editor == nil:
		// One echo may be output that happens to look like one.
		return p.echoes >= 2 && f.invitesText(p.draft)
	case f.maybeNormalMode:
		return p.echoes >= 3
	default:
		return !p.doubted
	}
}

// guess applies the keys in flight, up to the first whose effect is not known.
func (p *Predictor) guess() draft {
	d := p.draft
	for i, k := range p.keys {
		if k.unsure || !k.edits() {
			break
		}
		next, known := p.last.apply(d, k.char)
		if !known {
			p.keys[i].char = control
			break
		}
		d = next
	}
	return d
}

// observe takes a new frame.
func (p *Predictor) observe(v screen.View, now time.Time) {
	due := p.due(now)
	for i, k := range p.keys[:due] {
		p.keys[i].unsure = k.unsure || !k.edits()
	}
	if p.last != nil && v.Size() != p.size {
		// The program has yet to hear of it, so the screen is neither the old one nor the new.
		p.keys = slices.Insert(p.keys, 0, key{char: control, sent: now})
	}
	f := p.reader.read(v)
	p.found, p.offset, p.size = f != nil, v.Offset(), v.Size()
	if f == nil {
		return
	}
	switch {
	case p.last == nil:
		// A draft from before may have been left in a mode that does not show.
		p.draft = f.read()
		p.doubted = len(p.draft.text) > 0
	case f.shows(p.draft), p.confirm(f, now):
	default:
		p.startOver(f.read(), p.keys[:p.due(now)])
	}
	p.last, p.doubted = f, p.doubted || f.maybeNormalMode
}

// startOver takes a draft that the screen shows, and that no run of the due keys has made.
func (p *Predictor) startOver(d draft, due []key) {
	missed := len(due) > 0 && !slices.ContainsFunc(due, func(k key) bool { return k.unsure })
	// Text that no paste or key such as Up has brought may be a password prompt, from another program on the agent's terminal.
	foreign := len(d.text) > 0 && !slices.ContainsFunc(due, func(k key) bool { return k.char == control })
	p.draft, p.echoes, p.doubted = d, 0, p.doubted || missed || foreign
	for i := range due {
		due[i].unsure = true
	}
}

// confirm looks for the earliest and shortest run of keys that turns the draft into what f shows,
// and drops the keys up to its end. So an echo also finds the count again after it was lost.
func (p *Predictor) confirm(f *field, now time.Time) bool {
	due := p.due(now)
	for start := range max(due, 1) {
		// Where the count is sure, an early echo only means that the link is faster than was thought.
		end := due
		if start == 0 && p.trusted() {
			end = len(p.keys)
		}
		for _, d := range f.readings(p.draft, start == 0 && p.echoes > 0) {
			if d, n := f.match(d, p.keys[start:end]); n > 0 {
				p.accept(f, d, start, start+n, now)
				return true
			}
		}
	}
	return false
}

// accept records that keys[start:end] have made d, and that those before them have shown nothing.
func (p *Predictor) accept(f *field, d draft, start, end int, now time.Time) {
	if start > 0 {
		p.echoes = 0
	}
	if slices.ContainsFunc(p.keys[start:end], key.provesEcho) && f.differs(p.last) {
		p.echoes, p.doubted = p.echoes+1, false
		took := min(now.Sub(p.keys[start].sent), p.link+maxLag)
		p.echo = max(took, p.echo-(p.echo-took)/16)
	}
	p.draft, p.keys = d, p.keys[end:]
	for i := range p.keys {
		p.keys[i].unsure = false
	}
}

// expire drops the overdue keys that need no echo. Any other stays, since the program may only be slow.
func (p *Predictor) expire(now time.Time) {
	for len(p.keys) > 0 && p.overdue(p.keys[0], now) {
		k, n := p.keys[0], 1
		switch {
		case k.unsure:
			// A slow agent may have yet to leave its insert mode, or to submit its draft and open a dialog.
			mayBeWaiting := k.char == control && p.reader.modal || k.char == enter && p.found && len(p.draft.text) > 0
			p.echoes, p.doubted = 0, p.doubted || mayBeWaiting
		case now.Sub(k.sent) > p.patience()+forgetAfter:
			p.echoes, p.doubted = 0, p.doubted || k.edits()
		default:
			// Keys that undo each other, such as a letter and Backspace, may get no frame.
			var d draft
			if d, n = p.last.match(p.draft, p.keys[:p.due(now)]); n == 0 {
				return
			}
			p.draft = d
		}
		p.keys = p.keys[n:]
	}
}
