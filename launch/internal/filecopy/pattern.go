package filecopy

import (
	"path"
	"strings"
)

// shellPattern rewrites the backslashes of a pattern, on which shells disagree when it comes from a variable.
func shellPattern(pattern string) string {
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			if i++; strings.IndexByte("*?[", pattern[i]) >= 0 {
				out.WriteString("[" + pattern[i:i+1] + "]")
				continue
			}
		}
		out.WriteByte(pattern[i])
	}
	return out.String()
}

// asksFor reports whether a source's last part, as text or as a pattern, means name.
// As in the shell there, a wildcard stands for bytes, and never for a leading dot.
func asksFor(source, name string) bool {
	if source == name {
		return true
	}
	pattern := shellPattern(source)
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") {
		return false
	}
	matches, _ := path.Match(bytewise(strings.ReplaceAll(pattern, "[!", "[^")), bytewise(name)) // a bad pattern matches nothing
	return matches || pattern == name
}

// bytewise makes a character of each byte.
func bytewise(text string) string {
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return string(runes)
}
