package screen

import (
	"bytes"
	"fmt"
	"strconv"
)

// style is how a cell is drawn. The zero value is the terminal's default.
type style struct {
	foreground, background, underlineColor color
	// attributes has bit n set for the SGR parameter n, from 1 (bold) to 9 (struck through).
	attributes uint16
	// underline is the kind of underline: 1 for a plain one, 3 for a curly one.
	underline uint8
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
		case n == 0:
			*s = style{}
		case n == 4 && hasSub:
			s.underline = uint8(number(sub))
		case n == 4:
			s.underline = 1
		case n == 21:
			s.underline = 2
		case n == 24:
			s.underline = 0
		case n < 10:
			s.attributes |= 1 << n
		case n == 22:
			s.attributes &^= 1<<1 | 1<<2
		case n == 25:
			s.attributes &^= 1<<5 | 1<<6
		case 23 <= n && n <= 29:
			s.attributes &^= 1 << (n - 20)
		case n%10 == 8 && s.colorFor(n) != nil && hasSub:
			*s.colorFor(n), _ = cutColor(bytes.Replace(sub, []byte("::"), []byte(":"), 1), ':')
		case n%10 == 8 && s.colorFor(n) != nil && more:
			*s.colorFor(n), rest = cutColor(rest, ';')
			more = len(rest) > 0
		case n%10 == 9 && s.colorFor(n) != nil:
			*s.colorFor(n) = 0
		case 30 <= n && n < 50 && n%10 < 8:
			*s.colorFor(n) = basicColor | color(n%10)
		case 90 <= n && n < 110 && n%10 < 8:
			*s.colorFor(n - 60) = basicColor | color(n%10+8)
		}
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

// cutColor reads 5;INDEX or 2;R;G;B from the start of params.
func cutColor(params []byte, separator byte) (c color, rest []byte) {
	next := func() color {
		var field []byte
		field, params, _ = bytes.Cut(params, []byte{separator})
		return color(number(field) & 0xff)
	}
	switch next() {
	case 5:
		c = indexedColor | next()
	case 2:
		c = rgbColor | next()<<16 | next()<<8 | next()
	}
	return c, params
}

// appendSGR appends the sequence that sets s, whatever the style was before.
func (s style) appendSGR(out []byte) []byte {
	out = append(out, "\x1b[0"...)
	for n := byte(1); n < 10; n++ {
		if s.attributes&(1<<n) != 0 {
			out = append(out, ';', '0'+n)
		}
	}
	if s.underline == 1 {
		out = append(out, ";4"...)
	} else if s.underline > 1 {
		out = fmt.Appendf(out, ";4:%d", s.underline)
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
