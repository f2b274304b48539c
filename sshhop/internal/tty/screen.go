package tty

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Screen follows the modes that a program switches on through its output, so
// that just those can be switched off if it cannot do so itself. A blind reset
// would not do: leaving an alternate screen that was never entered moves the cursor.
type Screen struct {
	sequence  []byte // an unfinished one, from its ESC on
	changed   []int  // private modes that differ from their default, oldest first
	keyboards [2]int // kitty keyboard flags pushed on the main and the alternate screen
	otherKeys bool
	keypad    bool
	styled    bool
	region    bool
	cursor    bool
}

const esc = 0x1b

// Watch notes the modes that p changes.
func (s *Screen) Watch(p []byte) {
	for len(p) > 0 {
		if len(s.sequence) == 0 {
			i := bytes.IndexByte(p, esc)
			if i < 0 {
				return
			}
			p = p[i:]
		}
		s.next(p[0])
		p = p[1:]
	}
}

func (s *Screen) next(c byte) {
	const longest = 64
	switch {
	case c == esc:
		s.sequence = append(s.sequence[:0], c)
		return
	case len(s.sequence) == 1 && c == '[', 1 < len(s.sequence) && len(s.sequence) < longest && c < '@':
		s.sequence = append(s.sequence, c)
		return
	case len(s.sequence) > 1:
		s.control(string(s.sequence[2:]), c)
	case c == '=' || c == '>':
		s.keypad = c == '='
	case c == 'c':
		*s = Screen{}
	}
	s.sequence = s.sequence[:0]
}

func (s *Screen) control(params string, final byte) {
	prefix := ""
	if params != "" && params[0] >= '<' {
		prefix, params = params[:1], params[1:]
	}
	switch prefix + string(final) {
	case "?h", "?l":
		for param := range strings.SplitSeq(params, ";") {
			mode, _ := strconv.Atoi(param)
			s.setMode(mode, final == 'h')
		}
	case ">u":
		*s.keyboard()++
	case "=u":
		*s.keyboard() = max(*s.keyboard(), 1) // popping the last entry clears the flags
	case "<u":
		count, _ := strconv.Atoi(params)
		*s.keyboard() = max(*s.keyboard()-max(count, 1), 0)
	case ">m":
		if level, ok := strings.CutPrefix(params, "4"); ok {
			s.otherKeys = level != "" && level != ";0"
		}
	case "m":
		s.styled = strings.Trim(params, "0") != ""
	case "r":
		s.region = params != ""
	case "q":
		s.cursor = params != "0 " && params != " "
	}
}

func (s *Screen) setMode(mode int, on bool) {
	switch mode {
	case 1, 7, 9, 25, 47, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 1047, 1049, 2004, 2026, 2031, 2048:
		s.changed = slices.DeleteFunc(s.changed, func(m int) bool { return m == mode })
		if on != onByDefault(mode) {
			s.changed = append(s.changed, mode)
		}
	}
}

func onByDefault(mode int) bool { return mode == 7 || mode == 25 }

func isAlternate(mode int) bool { return mode == 47 || mode == 1047 || mode == 1049 }

func (s *Screen) keyboard() *int {
	if slices.ContainsFunc(s.changed, isAlternate) {
		return &s.keyboards[1]
	}
	return &s.keyboards[0]
}

// Reset returns the bytes that undo what is still on, and forgets it.
// After a program that tidied up there are none.
func (s *Screen) Reset() []byte {
	var out []byte
	add := func(needed bool, text string) {
		if needed {
			out = append(out, text...)
		}
	}
	popKeyboard := func() {
		add(*s.keyboard() > 0, fmt.Sprintf("\x1b[<%du", *s.keyboard()))
		*s.keyboard() = 0
	}
	// A style or a region on its own may be what the command was run for.
	fullScreen := len(s.changed) > 0
	add(fullScreen && len(s.sequence) > 0, "\x18")
	add(fullScreen && s.styled, "\x1b[m")
	add(fullScreen && s.region, "\x1b7\x1b[r\x1b8")
	add(fullScreen && s.cursor, "\x1b[0 q")
	add(s.otherKeys, "\x1b[>4m")
	add(s.keypad, "\x1b>")
	popKeyboard()
	for _, mode := range slices.Backward(s.changed) {
		add(onByDefault(mode), fmt.Sprintf("\x1b[?%dh", mode))
		add(!onByDefault(mode), fmt.Sprintf("\x1b[?%dl", mode))
	}
	s.changed = nil
	popKeyboard()
	*s = Screen{}
	return out
}
