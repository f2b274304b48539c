package activity

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"aid/agents"
)

// Box reads an agent's prompt box. The zero value never finds one.
type Box struct {
	agents.PromptBox
	draft, finished *regexp.Regexp
}

// CompileBox prepares a row's box. A pattern that the config would have refused is left out.
func CompileBox(from agents.PromptBox) Box {
	compile := func(pattern string) *regexp.Regexp {
		if re, err := regexp.Compile(pattern); err == nil && re.NumSubexp() > 0 {
			return re
		}
		return nil
	}
	return Box{from, compile(from.Draft), compile(from.Finished)}
}

// Known reports whether the agent's row describes its box.
func (b Box) Known() bool { return b.draft != nil }

// Read returns the words in the box, and whether the box is on the screen. Faint text
// is a placeholder and no draft, even if its first character is drawn as the caret.
func (b Box) Read(v View) (draft string, shown bool) {
	if !b.Known() {
		return "", false
	}
	groups := b.draft.FindStringSubmatchIndex(v.Screen)
	var words []string
	var faint []bool // for each character that is no blank
	for i := 2; i < len(groups); i += 2 {
		if groups[i] < 0 {
			continue
		}
		text := v.Screen[groups[i]:groups[i+1]]
		words = append(words, strings.Fields(text)...)
		for at, char := range text {
			if at += groups[i]; !unicode.IsSpace(char) {
				faint = append(faint, at < len(v.Faint) && v.Faint[at])
			}
		}
	}
	if len(faint) > 1 && !slices.Contains(faint[1:], false) {
		return "", true
	}
	return strings.Join(words, " "), groups != nil
}

// Rows returns the first and last row of the box's text, and whether the box is on the screen.
// placeholder means that the pattern has kept what the box shows out of its groups.
func (b Box) Rows(v View) (first, last int, placeholder, shown bool) {
	if !b.Known() {
		return 0, 0, false, false
	}
	groups := b.draft.FindStringSubmatchIndex(v.Screen)
	if groups == nil {
		return 0, 0, false, false
	}
	rowAt := func(offset int) int { return strings.Count(v.Screen[:offset], "\n") }
	for i := 2; i < len(groups); i += 2 {
		if start, end := groups[i], groups[i+1]; start >= 0 {
			// A group that starts with a line feed starts in the row after it.
			return rowAt(min(start+1, end)), rowAt(end), false, true
		}
	}
	first = rowAt(min(groups[0]+1, groups[1]))
	return first, first, true, true
}

// Transcript is the screen down to the mark of a finished turn, or "" if the
// conversation does not end with such a mark.
type Transcript string

// Finished returns the screen's Transcript.
func (b Box) Finished(v View) Transcript {
	if b.finished == nil {
		return ""
	}
	groups := b.finished.FindStringSubmatchIndex(v.Screen)
	if groups == nil || groups[3] < 0 {
		return ""
	}
	return Transcript(strings.TrimSpace(v.Screen[:groups[3]]))
}

// Follows reports whether t ends with a later turn than before does. The two may
// have lost more or fewer rows to the top of the screen.
func (t Transcript) Follows(before Transcript) bool {
	return t != "" && (before == "" || !strings.HasSuffix(string(t), string(before)) && !strings.HasSuffix(string(before), string(t)))
}
