package terminal

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

// The private modes, set by CSI ? n h, that are worth switching back.
var (
	alternateScreens = []int{47, 1047, 1049}
	onByDefault      = []int{7, 25} // line wrap, and a visible cursor
	followedModes    = slices.Concat(alternateScreens, onByDefault, []int{
		1,                                           // application cursor keys
		9, 1000, 1002, 1003, 1005, 1006, 1015, 1016, // the mouse and its encodings
		1004, 2031, 2048, // reports of focus, colour scheme and size
		2004, // bracketed paste
		2026, // synchronized output
	})
)

// modes is how a terminal differs from its default state.
type modes struct {
	changed     []int  // private modes, oldest first
	keyboards   [2]int // how many kitty keyboard flags are pushed on the main and the alternate screen
	otherKeys   bool   // xterm's modifyOtherKeys
	keypad      bool   // the application keypad
	styled      bool   // a colour or another attribute
	region      bool   // a scroll region
	cursorShape bool
}

func (m *modes) escape(final byte) {
	switch final {
	case '=', '>':
		m.keypad = final == '='
	case 'c': // a full reset
		*m = modes{}
	}
}

func (m *modes) csi(params []byte, final byte) {
	var prefix byte
	if len(params) > 0 && params[0] >= '<' {
		prefix, params = params[0], params[1:]
	}
	switch [2]byte{prefix, final} {
	case [2]byte{0, 'm'}:
		m.styled = len(bytes.TrimLeft(params, "0")) > 0
	case [2]byte{0, 'r'}:
		m.region = len(params) > 0
	case [2]byte{0, 'q'}:
		m.cursorShape = string(params) != "0 " && string(params) != " "
	case [2]byte{'?', 'h'}, [2]byte{'?', 'l'}:
		for param := range bytes.SplitSeq(params, []byte(";")) {
			m.setPrivate(number(param), final == 'h')
		}
	case [2]byte{'>', 'u'}:
		*m.keyboard()++
	case [2]byte{'=', 'u'}:
		*m.keyboard() = max(*m.keyboard(), 1) // popping the last entry clears the flags
	case [2]byte{'<', 'u'}:
		*m.keyboard() = max(*m.keyboard()-max(number(params), 1), 0)
	case [2]byte{'>', 'm'}:
		if resource, level, _ := bytes.Cut(params, []byte(";")); string(resource) == "4" {
			m.otherKeys = number(level) != 0
		}
	}
}

// number reads a parameter. One that is missing or malformed is 0.
func number(param []byte) int {
	n, _ := strconv.Atoi(string(param))
	return n
}

func (m *modes) setPrivate(mode int, on bool) {
	if !slices.Contains(followedModes, mode) {
		return
	}
	m.changed = slices.DeleteFunc(m.changed, func(other int) bool { return other == mode })
	if on != slices.Contains(onByDefault, mode) {
		m.changed = append(m.changed, mode)
	}
}

// keyboard returns the count of pushed flags for the screen that is showing.
func (m *modes) keyboard() *int {
	if slices.ContainsFunc(m.changed, func(mode int) bool { return slices.Contains(alternateScreens, mode) }) {
		return &m.keyboards[1]
	}
	return &m.keyboards[0]
}

// fullScreen reports whether the program seems to have taken over the terminal.
// If not, a style or a region that it leaves may be what it was run for.
func (m *modes) fullScreen() bool { return len(m.changed) > 0 }

// appendUndo appends the sequences that bring back the default state. It uses up m.
func (m *modes) appendUndo(out []byte) []byte {
	add := func(needed bool, text string) {
		if needed {
			out = append(out, text...)
		}
	}
	popKeyboard := func() {
		add(*m.keyboard() > 0, fmt.Sprintf("\x1b[<%du", *m.keyboard()))
		*m.keyboard() = 0
	}
	add(m.fullScreen() && m.styled, "\x1b[m")
	add(m.fullScreen() && m.region, "\x1b7\x1b[r\x1b8") // with the cursor saved, since this moves it
	add(m.fullScreen() && m.cursorShape, "\x1b[0 q")
	add(m.otherKeys, "\x1b[>4m")
	add(m.keypad, "\x1b>")
	popKeyboard()
	for _, mode := range slices.Backward(m.changed) {
		final := 'l'
		if slices.Contains(onByDefault, mode) {
			final = 'h'
		}
		out = fmt.Appendf(out, "\x1b[?%d%c", mode, final)
	}
	m.changed = nil
	popKeyboard() // now of the main screen
	return out
}
