package drop

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// spellings are the ways in which terminals write dropped paths on one line. Each
// splits a line into its paths, or returns nil if the line cannot be spelt that way.
var spellings = []func(line string) []string{
	func(line string) []string { return []string{line} }, // kitty
	splitShellWords,    // Ghostty, iTerm2, macOS Terminal, GNOME Terminal, Konsole
	splitEscapedSpaces, // WezTerm
	splitUnescaped,     // several paths, with nothing escaped
	splitWindows,       // Windows Terminal
}

// splitShellWords reads backslashes and quotes as sh does, and expands nothing.
func splitShellWords(line string) []string {
	return splitWords(line, `'"`, func(quote, next byte) bool {
		return quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", next) >= 0
	})
}

// splitEscapedSpaces takes every character literally, but for a backslash before a space.
func splitEscapedSpaces(line string) []string {
	return splitWords(line, "", func(_, next byte) bool { return next == ' ' })
}

// splitWindows reads double quotes, and keeps backslashes, which separate folders.
func splitWindows(line string) []string {
	return splitWords(line, `"`, func(_, _ byte) bool { return false })
}

// splitUnescaped starts a new path at each slash that follows a space.
func splitUnescaped(line string) []string {
	return strings.Split(strings.ReplaceAll(line, " /", "\n/"), "\n")
}

// splitWords splits line at the spaces that are neither quoted nor escaped. Only the
// ASCII space counts: the name of a macOS screenshot has another kind in it. escapes says
// whether a backslash escapes the next byte, inside the given quote or, with 0, outside any.
func splitWords(line, quotes string, escapes func(quote, next byte) bool) []string {
	var (
		words []string
		word  []byte
		quote byte
	)
	endWord := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), nil
		}
	}
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && i+1 < len(line) && escapes(quote, line[i+1]):
			i++
			word = append(word, line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && strings.IndexByte(quotes, c) >= 0:
			quote = c
		case quote == 0 && c == ' ':
			endWord()
		default:
			word = append(word, c)
		}
	}
	if quote != 0 {
		return nil
	}
	endWord()
	return words
}

// Spell writes a path as most terminals write a drop, with backslashes. Agents and shells both read that.
func Spell(path string) string {
	var spelt []byte
	for _, c := range []byte(path) {
		if strings.IndexByte(" !\"#$&'()*;<>?[\\]^`{|}~", c) >= 0 {
			spelt = append(spelt, '\\')
		}
		spelt = append(spelt, c)
	}
	return string(spelt)
}

// Paste returns the text of a drop of the files at paths. It holds no control character, which could act as a key.
func Paste(paths []string) string {
	var words []string
	for _, path := range paths {
		switch {
		case strings.ContainsFunc(path, unicode.IsControl) || !utf8.ValidString(path):
			words = append(words, Spell((&url.URL{Scheme: "file", Path: path}).String()))
		case isWindowsPath(path):
			words = append(words, `"`+path+`"`)
		default:
			words = append(words, Spell(path))
		}
	}
	return strings.Join(words, " ")
}
