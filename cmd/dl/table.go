package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clipperhouse/displaywidth"
)

const columnGap = 2

// table prints rows in columns. The first row is the heading.
func (o *output) table(rows [][]string) error {
	return o.print(strings.Join(aligned(rows), "\n") + "\n")
}

// aligned returns a line for each row, with its cells in columns.
func aligned(rows [][]string) []string {
	widths, lines := columnWidths(rows), make([]string, len(rows))
	for r, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			cell = oneLine(cell)
			line.WriteString(cell + strings.Repeat(" ", widths[i]-displaywidth.String(cell)+columnGap))
		}
		lines[r] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func columnWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], displaywidth.String(oneLine(cell)))
		}
	}
	return widths
}

// cut lets a column be cut down to a width.
type cut struct {
	column, width int
	// fromStart keeps the end of each cell, as is best for a path.
	fromStart bool
}

// fit makes the cuts in turn, as far as the table needs them to fit the width.
func fit(rows [][]string, width int, cuts []cut) {
	widths := columnWidths(rows)
	for _, c := range cuts {
		excess := -width - columnGap
		for _, w := range widths {
			excess += w + columnGap
		}
		c.width, widths[c.column] = max(c.width, widths[c.column]-excess), 0
		for _, row := range rows {
			row[c.column] = c.apply(oneLine(row[c.column]))
			widths[c.column] = max(widths[c.column], displaywidth.String(row[c.column]))
		}
	}
}

// apply puts an ellipsis in place of what does not fit.
func (c cut) apply(text string) string {
	if displaywidth.String(text) <= c.width {
		return text
	}
	var chars []string
	for graphemes := displaywidth.StringGraphemes(text); graphemes.Next(); {
		chars = append(chars, graphemes.Value())
	}
	if c.fromStart {
		slices.Reverse(chars)
	}
	kept := 0
	for used := displaywidth.String(chars[0]); used < c.width && kept < len(chars)-1; used += displaywidth.String(chars[kept]) {
		kept++
	}
	chars = append(chars[:kept], "…")
	if c.fromStart {
		slices.Reverse(chars)
	}
	return strings.Join(chars, "")
}

// ago says how long ago t was, or "-" for never.
func ago(t time.Time) string {
	switch since := time.Since(t); {
	case t.IsZero():
		return "-"
	case since < time.Minute:
		return "just now"
	default:
		return roughly(since) + " ago"
	}
}

const day = 24 * time.Hour

// roughly gives a duration in its largest unit.
func roughly(d time.Duration) string {
	unit := largestUnit(d)
	symbol := map[time.Duration]string{time.Second: "s", time.Minute: "m", time.Hour: "h", day: "d"}[unit]
	return fmt.Sprintf("%d%s", max(d, 0)/unit, symbol) // another machine's clock may be ahead
}

func largestUnit(d time.Duration) time.Duration {
	for _, unit := range []time.Duration{day, time.Hour, time.Minute} {
		if d >= unit {
			return unit
		}
	}
	return time.Second
}
