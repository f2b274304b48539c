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
	widths := columnWidths(rows)
	var b strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			cell = oneLine(cell)
			line += cell + strings.Repeat(" ", widths[i]-displaywidth.String(cell)+columnGap)
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return o.print(b.String())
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
	for _, c := range cuts {
		widths, excess := columnWidths(rows), -width-columnGap
		for _, w := range widths {
			excess += w + columnGap
		}
		c.width = max(c.width, widths[c.column]-excess)
		for _, row := range rows {
			row[c.column] = c.apply(oneLine(row[c.column]))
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
	for displaywidth.String(strings.Join(chars[:kept+1], "")) < c.width {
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

// roughly gives a duration in its largest unit.
func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second) // another machine's clock may be ahead
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}
