package terminal

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

const (
	applicationCursor  = 1
	reverseVideo       = 5
	showCursor         = 25
	sideMargins        = 69
	bracketedPaste     = 2004
	synchronizedOutput = 2026
)

// The private modes, set by CSI ? n h, that are worth switching back.
var (
	alternateScreens = []int{47, 1047, 1049}
	onByDefault      = []int{7, showCursor} // line wrap, and a visible cursor
	followedModes    = slices.Concat(alternateScreens, onByDefault, []int{
		9, 1000, 1002, 1003, 1005, 1006, 1015, 1016, // the mouse and its encodings
		1004, 2031, 2048, // reports of focus, colour scheme and size
		applicationCursor, reverseVideo, sideMargins, bracketedPaste, synchronizedOutput,
	})
)

// EndLink ends an OSC 8 hyperlink.
const EndLink = "\x1b]8;;\x1b\\"

// modes is how a terminal differs from its default state.
type modes struct {
	changed     []int    // private modes, oldest first
	keyboards   [2][]int // the kitty keyboard flags pushed on the main and the alternate screen
	otherKeys   int      // the level of xterm's modifyOtherKeys
	keypad      bool     // the application keypad
	styled      bool     // a colour or another attribute
	region      bool     // a scroll region
	linked      bool     // a hyperlink that has not ended
	cursorShape int
	colors      colors
}

func (m *modes) escape(final byte) {
	switch final {
	case '=', '>':
		m.keypad = final == '='
	case 'c': // a full reset, which in xterm spares the dynamic colours
		*m = modes{colors: m.colors}
		m.colors.resetPalette()
	}
}

func (m *modes) osc(text []byte) {
	command, args, _ := bytes.Cut(text, []byte(";"))
	if string(command) == "8" {
		_, target, _ := bytes.Cut(args, []byte(";"))
		m.linked = len(target) > 0
		return
	}
	m.colors.osc(number(command), args)
}

func (m *modes) softReset() {
	m.keypad, m.styled, m.region = false, false, false
	m.changed = slices.DeleteFunc(m.changed, func(mode int) bool {
		return mode == applicationCursor || mode == sideMargins || slices.Contains(onByDefault, mode)
	})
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
	case [2]byte{0, 'p'}:
		if string(params) == "!" {
			m.softReset()
		}
	case [2]byte{0, 'q'}:
		if shape, ok := bytes.CutSuffix(params, []byte(" ")); ok {
			m.cursorShape = number(shape)
		}
	case [2]byte{'?', 'h'}, [2]byte{'?', 'l'}:
		for param := range bytes.SplitSeq(params, []byte(";")) {
			m.setPrivate(number(param), final == 'h')
		}
	case [2]byte{'>', 'u'}, [2]byte{'=', 'u'}, [2]byte{'<', 'u'}:
		*m.keyboard() = changeKeyboard(*m.keyboard(), prefix, params)
	case [2]byte{'>', 'm'}:
		if resource, level, _ := bytes.Cut(params, []byte(";")); string(resource) == "4" {
			m.otherKeys = number(level)
		}
	}
}

// maxKeyboards is more than any terminal's stack of keyboard flags holds.
const maxKeyboards = 64

// changeKeyboard pushes (>), sets (=) or pops (<) kitty's keyboard flags.
func changeKeyboard(stack []int, verb byte, params []byte) []int {
	first, how, _ := bytes.Cut(params, []byte(";"))
	n := number(first)
	switch verb {
	case '>':
		return append(stack[max(len(stack)-maxKeyboards+1, 0):], n)
	case '<':
		return stack[:max(len(stack)-max(n, 1), 0)]
	}
	if len(stack) == 0 {
		stack = append(stack, 0) // popping the last entry clears the flags
	}
	switch top := &stack[len(stack)-1]; number(how) {
	case 2:
		*top |= n
	case 3:
		*top &^= n
	default:
		*top = n
	}
	return stack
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
	// Any of the modes for the alternate screen leaves it, whichever one entered it.
	leaves := !on && slices.Contains(alternateScreens, mode)
	m.changed = slices.DeleteFunc(m.changed, func(other int) bool {
		return other == mode || leaves && slices.Contains(alternateScreens, other)
	})
	if on != slices.Contains(onByDefault, mode) {
		m.changed = append(m.changed, mode)
	}
}

// keyboard returns the stack of flags for the screen that is showing.
func (m *modes) keyboard() *[]int {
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
		add(len(*m.keyboard()) > 0, fmt.Sprintf("\x1b[<%du", len(*m.keyboard())))
		*m.keyboard() = nil
	}
	add(m.fullScreen() && m.styled, "\x1b[m")
	add(m.fullScreen() && m.region, "\x1b7\x1b[r\x1b8") // with the cursor saved, since this moves it
	add(m.fullScreen() && m.cursorShape != 0, "\x1b[0 q")
	add(m.linked, EndLink)
	out = m.colors.appendUndo(out)
	add(m.otherKeys != 0, "\x1b[>4m")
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

// appendReplay appends the sequences that bring a terminal from its default state to m.
// A style, a link and a region are left to whoever draws the screen.
func (m *modes) appendReplay(out []byte) []byte {
	pushKeyboard := func(stack []int) {
		for _, flags := range stack {
			out = fmt.Appendf(out, "\x1b[>%du", flags)
		}
	}
	pushKeyboard(m.keyboards[0])
	for _, mode := range m.changed {
		switch {
		case mode == synchronizedOutput: // it would hold back the screen until the next frame
		case slices.Contains(onByDefault, mode):
			out = fmt.Appendf(out, "\x1b[?%dl", mode)
		default:
			out = fmt.Appendf(out, "\x1b[?%dh", mode)
		}
	}
	if m.keyboard() == &m.keyboards[1] {
		pushKeyboard(m.keyboards[1])
	}
	if m.otherKeys != 0 {
		out = fmt.Appendf(out, "\x1b[>4;%dm", m.otherKeys)
	}
	if m.cursorShape != 0 {
		out = fmt.Appendf(out, "\x1b[%d q", m.cursorShape)
	}
	if m.keypad {
		out = append(out, "\x1b="...)
	}
	return m.colors.appendReplay(out)
}

// plainKeys returns the sequences that switch the keyboard protocols off, and on again.
func (m *modes) plainKeys() (off, on string) {
	if len(*m.keyboard()) > 0 {
		off, on = "\x1b[>0u", "\x1b[<u"
	}
	if m.otherKeys != 0 {
		off, on = off+"\x1b[>4m", on+fmt.Sprintf("\x1b[>4;%dm", m.otherKeys)
	}
	return off, on
}

func (m *modes) encode(k Key) []byte {
	const disambiguate = 1 // kitty's flag for Esc and the keys with Ctrl
	stack := *m.keyboard()
	kitty := len(stack) > 0 && stack[len(stack)-1]&disambiguate != 0
	switch isArrow := KeyUp <= k.Code && k.Code <= KeyLeft; {
	case isArrow && !kitty && slices.Contains(m.changed, applicationCursor):
		return fmt.Appendf(nil, "\x1bO%c", 'A'+k.Code-KeyUp)
	case isArrow:
		return fmt.Appendf(nil, "\x1b[%c", 'A'+k.Code-KeyUp)
	case kitty && k.Mods != 0:
		return fmt.Appendf(nil, "\x1b[%d;%du", k.Code, k.Mods+1)
	case kitty && k.Code == esc:
		return []byte("\x1b[27u")
	}
	char, _ := k.Char()
	return []byte(string(char))
}
