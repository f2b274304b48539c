package shell

import "strings"

// Quote makes s one word of POSIX sh, whatever bytes it holds.
func Quote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// quoteDir keeps a leading ~ alive, and a relative name away from CDPATH and
// from cd's options.
func quoteDir(dir string) string {
	switch {
	case dir == "~" || strings.HasPrefix(dir, "~/"):
		return `"$HOME"` + Quote(dir[1:])
	case strings.HasPrefix(dir, "/"):
		return Quote(dir)
	default:
		return Quote("./" + dir)
	}
}
