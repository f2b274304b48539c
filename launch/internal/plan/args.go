package plan

import (
	"fmt"
	"slices"
	"strings"

	"aid/sshhop/shellword"
)

// InsertArgs returns code for a Setup that puts words right after command, with which argv starts. It returns ""
// if argv does not. Each slot in the words is replaced by expansion, a word of sh whose value only the workspace knows.
func InsertArgs(argv, command, words []string, slot, expansion string) string {
	n := len(command)
	if len(words) == 0 || !slices.Equal(argv[:min(n, len(argv))], command) {
		return ""
	}
	line := shellword.Line(command)
	for _, word := range words {
		parts := strings.Split(word, slot)
		for i, part := range parts {
			parts[i] = shellword.Quote(part)
		}
		line += " " + strings.Join(parts, expansion)
	}
	return fmt.Sprintf(`{ shift %d; set -- %s "$@"; }`, n, line)
}
