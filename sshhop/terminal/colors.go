package terminal

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

// The OSC commands that set a colour. Each is undone by its number plus resetOffset.
const (
	paletteColor = 4
	// The dynamic colours are the foreground (10), the background (11), the cursor (12),
	// and then those of the pointer and the selection.
	firstDynamicColor, lastDynamicColor = 10, 19
	resetOffset                         = 100
)

const (
	paletteSize = 256
	// maxColorSpec is longer than any colour's name or value.
	maxColorSpec = 64
)

// colors is the colours of its terminal that a program has changed, oldest first.
type colors []changedColor

type changedColor struct {
	colorSlot
	spec string
}

// colorSlot names a colour by the command that sets it, and by its index if it is in the palette.
type colorSlot struct{ command, index int }

// osc takes an OSC string's number, and the text that follows it.
func (c *colors) osc(command int, args []byte) {
	switch {
	case command == paletteColor:
		for len(args) > 0 {
			var index, spec []byte
			index, args, _ = bytes.Cut(args, []byte(";"))
			spec, args, _ = bytes.Cut(args, []byte(";"))
			if slot, ok := paletteSlot(index); ok {
				c.set(slot, spec)
			}
		}
	case firstDynamicColor <= command && command <= lastDynamicColor:
		// Each further value is for the next colour.
		for ; len(args) > 0 && command <= lastDynamicColor; command++ {
			var spec []byte
			spec, args, _ = bytes.Cut(args, []byte(";"))
			c.set(colorSlot{command: command}, spec)
		}
	case command == paletteColor+resetOffset && len(args) == 0:
		c.resetPalette()
	case command == paletteColor+resetOffset:
		for index := range bytes.SplitSeq(args, []byte(";")) {
			if slot, ok := paletteSlot(index); ok {
				c.reset(slot)
			}
		}
	case command > resetOffset:
		c.reset(colorSlot{command: command - resetOffset})
	}
}

func paletteSlot(index []byte) (_ colorSlot, ok bool) {
	n, err := strconv.Atoi(string(index))
	return colorSlot{paletteColor, n}, err == nil && 0 <= n && n < paletteSize
}

// set ignores a query, which must never be replayed.
func (c *colors) set(slot colorSlot, spec []byte) {
	if len(spec) > 0 && len(spec) <= maxColorSpec && !bytes.Contains(spec, []byte("?")) {
		c.reset(slot)
		*c = append(*c, changedColor{slot, string(spec)})
	}
}

func (c *colors) reset(slot colorSlot) {
	*c = slices.DeleteFunc(*c, func(other changedColor) bool { return other.colorSlot == slot })
}

func (c *colors) resetPalette() {
	*c = slices.DeleteFunc(*c, func(other changedColor) bool { return other.command == paletteColor })
}

// appendReplay appends the sequences that give a fresh terminal these colours.
func (c *colors) appendReplay(out []byte) []byte {
	for _, color := range *c {
		out = fmt.Appendf(color.appendStart(out, 0), ";%s\a", color.spec)
	}
	return out
}

// appendUndo resets only these colours, so that the rest of the user's theme stays.
func (c *colors) appendUndo(out []byte) []byte {
	for _, color := range *c {
		out = append(color.appendStart(out, resetOffset), bel)
	}
	return out
}

// appendStart appends the start of the string that sets the colour, or with resetOffset resets it.
func (s colorSlot) appendStart(out []byte, offset int) []byte {
	out = fmt.Appendf(out, "\x1b]%d", s.command+offset)
	if s.command == paletteColor {
		out = fmt.Appendf(out, ";%d", s.index)
	}
	return out
}
