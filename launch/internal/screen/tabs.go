package screen

import "fmt"

const tabWidth = 8

// tabStops has a bit for each column that differs from the default, which is a stop
// every tabWidth columns. As in xterm, the stops outlast a change of size.
type tabStops [maxSide/64 + 1]uint64

func (t *tabStops) has(x int) bool { return (x%tabWidth == 0) != (t[x/64]>>(x%64)&1 == 1) }

func (t *tabStops) set(x int, on bool) {
	if t.has(x) != on {
		t[x/64] ^= 1 << (x % 64)
	}
}

func (t *tabStops) clear() {
	for x := range maxSide {
		t.set(x, false)
	}
}

// appendSet appends the bytes that give a terminal just these stops. They move the cursor within its row.
func (t *tabStops) appendSet(out []byte, columns int) []byte {
	out = append(out, "\x1b[3g"...)
	for x := 1; x < columns; x++ {
		if t.has(x) {
			out = fmt.Appendf(out, "\x1b[%dG\x1bH", x+1)
		}
	}
	return out
}

// tabForward moves the cursor on by n stops, or to the last column. A pending wrap stays.
func (g *grid) tabForward(n int) {
	for n > 0 && g.x < g.Columns-1 {
		if g.x++; g.tabs.has(g.x) {
			n--
		}
	}
}

// tabBack moves the cursor back by n stops, or to the first column.
func (g *grid) tabBack(n int) {
	for g.x = g.column(); n > 0 && g.x > 0; {
		if g.x--; g.tabs.has(g.x) {
			n--
		}
	}
}
