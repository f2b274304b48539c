package screen

import (
	"bytes"
	"strconv"
)

// style is how a cell is drawn. The zero value is the terminal's default.
type style struct {
	foreground, background, underlineColor color
	attributes                             attributes
	// link is no part of SGR, and so outlasts its reset.
	link link
}

// attributes has bit n set for the SGR parameter n, from 1 (bold) to 9 (struck through), and then these.
type attributes uint16

const (
	faint    attributes = 1 << 2
	inverse  attributes = 1 << 7
	overline attributes = 1 << 10
	// underline holds the kind: 1 for a plain one, 2 for a double one, 3 for a curly one.
	underline         attributes = 7 << underlineShift
	underlineShift               = 11
	lastUnderlineKind            = 5
)

func (a *attributes) setUnderline(kind int) {
	if kind <= lastUnderlineKind {
		*a = *a&^underline | attributes(kind)<<underlineShift
	}
}

// color is the default (0), or one of the kinds below with its number or its RGB value.
type color uint32

const (
	basicColor   color = 1 << 24 // one of the 16 that have a parameter of their own
	indexedColor color = 2 << 24
	rgbColor     color = 3 << 24
	colorKind    color = 3 << 24
)

// apply changes s as the parameters of an SGR sequence say.
func (s *style) apply(params []byte) {
	for rest, more := params, true; more; {
		var param []byte
		param, rest, more = bytes.Cut(rest, []byte(";"))
		first, sub, hasSub := bytes.Cut(param, []byte(":"))
		switch n := number(first); {
		case n == 4 && hasSub:
			s.attributes.setUnderline(number(sub))
		case n%10 == 8 && s.colorFor(n) != nil && hasSub:
			s.colorFor(n).read(sub, ':')
		case hasSub: // no other parameter has parts
		case n%10 == 8 && s.colorFor(n) != nil:
			rest, more = s.colorFor(n).read(rest, ';')
		case n == 0:
			*s = style{link: s.link}
		case n%10 == 9 && s.colorFor(n) != nil:
			*s.colorFor(n) = 0
		case 30 <= n && n < 50 && n%10 < 8:
			*s.colorFor(n) = basicColor | color(n%10)
		case 90 <= n && n < 110 && n%10 < 8:
			*s.colorFor(n - 60) = basicColor | color(n%10+8)
		default:
			s.attributes.apply(n)
		}
	}
}

// apply changes a as the SGR parameter n says.
func (a *attributes) apply(n int) {
	switch n {
	case 1, 2, 3, 5, 6, 7, 8, 9:
		*a |= 1 << n
	case 4:
		a.setUnderline(1)
	case 21:
		a.setUnderline(2)
	case 22:
		*a &^= 1<<1 | 1<<2
	case 24:
		a.setUnderline(0)
	case 25:
		*a &^= 1<<5 | 1<<6
	case 23, 27, 28, 29:
		*a &^= 1 << (n - 20)
	case 53:
		*a |= overline
	case 55:
		*a &^= overline
	}
}

// colorFor returns the colour that the SGR parameter n sets, or nil.
func (s *style) colorFor(n int) *color {
	switch n / 10 {
	case 3:
		return &s.foreground
	case 4:
		return &s.background
	case 5:
		return &s.underlineColor
	}
	return nil
}

// read sets c from the 5;INDEX or 2;R;G;B that params start with, and returns what follows.
// A colour that is cut short or out of range changes nothing.
func (c *color) read(params []byte, separator byte) (rest []byte, more bool) {
	rest, more = params, true
	valid := true
	next := func() color {
		var field []byte
		valid = valid && more
		field, rest, more = bytes.Cut(rest, []byte{separator})
		n := number(field)
		valid = valid && n <= 0xff
		return color(n)
	}
	value := *c
	switch next() {
	case 5:
		value = indexedColor | next()
	case 2:
		// With colons, a fourth number means that the first names a colour space.
		if separator == ':' && bytes.Count(rest, []byte(":")) >= 3 {
			_, rest, _ = bytes.Cut(rest, []byte(":"))
		}
		value = rgbColor | next()<<16 | next()<<8 | next()
	}
	if valid {
		*c = value
	}
	return rest, more
}

// appendSGR appends the sequence that sets all of s but its link, whatever the style was before.
func (s style) appendSGR(out []byte) []byte {
	out = append(out, "\x1b[0"...)
	for n := byte(1); n < 10; n++ {
		if s.attributes&(1<<n) != 0 {
			out = append(out, ';', '0'+n)
		}
	}
	if kind := s.attributes & underline >> underlineShift; kind == 1 {
		out = append(out, ";4"...)
	} else if kind > 1 {
		out = append(out, ';', '4', ':', '0'+byte(kind))
	}
	if s.attributes&overline != 0 {
		out = append(out, ";53"...)
	}
	out = s.foreground.appendParams(out, 30)
	out = s.background.appendParams(out, 40)
	return append(s.underlineColor.appendParams(out, 50), 'm')
}

// appendParams appends the SGR parameters for c. base is 30 for a foreground.
func (c color) appendParams(out []byte, base color) []byte {
	params := func(numbers ...color) []byte {
		for _, n := range numbers {
			out = strconv.AppendUint(append(out, ';'), uint64(n), 10)
		}
		return out
	}
	switch value := c &^ colorKind; c & colorKind {
	case basicColor:
		return params(base + value/8*60 + value%8)
	case indexedColor:
		return params(base+8, 5, value)
	case rgbColor:
		return params(base+8, 2, value>>16, value>>8&0xff, value&0xff)
	}
	return out
}

// number reads a parameter. One that is missing or malformed is 0, and a huge one is cut.
func number(param []byte) (n int) {
	for _, digit := range param {
		if digit < '0' || digit > '9' {
			return 0
		}
		n = min(10*n+int(digit-'0'), 1<<16)
	}
	return n
}
