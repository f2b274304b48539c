package testscripts

import (
	"regexp"
	"slices"
	"strings"
)

// sequence matches the start of an escape sequence, as far as tells its kind.
// The tests have a pattern of their own, so that they do not trust dl's scanner.
var sequence = regexp.MustCompile(`\x1b(?:` +
	`\[\?[\d;]+(?:[hl]|\$p)` + // setting, resetting or asking for a mode
	`|\[[<=>?][\d;]*[a-zA-Z]` + // keyboard protocols, and private queries
	`|\[\d*[cnt]` + // other queries
	`|\]\d+;(?:4;|\?)?` + // OSC: titles, links, state reports, progress, colour queries
	`|[P_].)`) // DCS and APC

// sequenceKinds lists the kinds of escape sequence in output. It leaves out those
// that only draw, since which of them a program uses depends on its timing.
func sequenceKinds(output string) []string {
	kinds := sequence.FindAllString(output, -1)
	for i, kind := range kinds {
		kinds[i] = "ESC " + strings.TrimPrefix(kind, "\x1b")
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}
