package screen

import (
	"fmt"

	"aid/sshhop/terminal"
)

// Pause returns the bytes that give a terminal which shows the Screen its default modes and its main
// screen, for another program's use. The Screen stays as it is, and so do the title and the state reports.
func (s *Screen) Pause() []byte {
	g := &s.grid
	var modes terminal.Scanner
	modes.Scan(s.scanner.Replay())
	textModesOff, _ := g.textModes()
	out := []byte(textModesOff + defaultStyle)
	if s.scanner.InFrame() {
		out = append(out, "\x1b[?2026l"...)
	}
	if g.confined() {
		out = g.appendMove(append(out, "\x1b[?6l\x1b[r"...), 0)
	}
	return append(out, modes.Reset()...)
}

// Resume returns the bytes that undo Pause, on a terminal that has its default modes again. intact means that
// its main screen and the cursor there are as Pause left them. If not, what it shows scrolls away.
func (s *Screen) Resume(intact bool) []byte {
	g := &s.grid
	switch {
	case g.alternate():
		return g.appendState(g.appendAlternate(s.scanner.Replay()))
	case !intact:
		s.Forget()
		return append([]byte("\r\n"), s.Draw()...)
	case g.confined():
		return g.appendState(s.scanner.Replay())
	}
	return g.appendCursor(s.scanner.Replay())
}

// confined reports whether a scroll region or origin mode is in force.
func (g *grid) confined() bool { return g.origin || g.top != 0 || g.bottom != g.Rows-1 || g.narrowed() }

// appendAlternate appends the bytes that draw the alternate screen, on a terminal that has just switched to it.
func (g *grid) appendAlternate(out []byte) []byte {
	out = append(out, "\x1b[2J"...) // the switch may have filled it with the cursor's background
	for y, r := range g.rows {
		out = g.links.appendCells(fmt.Appendf(out, "\x1b[%dH", y+1), r.shown())
	}
	return g.appendSaved(out, g.saved, g.rows, nil)
}
