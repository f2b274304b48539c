package setup

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mention is an @path in Markdown, which an agent may take for an import.
type mention struct {
	// start is the offset of the path, just after the @.
	start int
	// word is the path as it is written, with any punctuation after it, and without a #fragment.
	word string
	// isQuoted means that it is in code or a comment, where the user may not have meant an import.
	isQuoted bool
}

// spellings lists what the path may be, as it is written: the whole word, and then less and less of its closing punctuation.
func (m mention) spellings() []string {
	const most = 8
	all := []string{m.word}
	for word := m.word; len(word) > 1 && len(all) < most && strings.ContainsAny(word[len(word)-1:], `.,;:!?)]}"'*_~|`); {
		word = word[:len(word)-1]
		all = append(all, word)
	}
	return all
}

// namesFile reports whether a path is plainly a file's, and not that of a person, a package or a decorator.
func namesFile(file string) bool {
	if strings.HasSuffix(file, "/") {
		return false
	}
	return strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../") || strings.HasPrefix(file, "~/") ||
		slices.Contains([]string{".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst", ".json", ".yaml", ".yml", ".toml"}, strings.ToLower(path.Ext(file)))
}

func unescapeSpaces(word string) string { return strings.ReplaceAll(word, `\ `, " ") }

// findMentions lists the mentions of a text in order. Like claude, it passes over front matter, code and comments,
// but not over the inline ones of a list item.
func findMentions(text string) []mention {
	if !strings.Contains(text, "@") {
		return nil
	}
	var (
		found   []mention
		fence   string // the run that opened the block of code that a line is in
		comment bool
		// margin is the column at which the latest list item's text starts, or 0 outside a list.
		margin int
		inItem bool // the open paragraph is in a list item
		at     = bodyStart(text)
		from   = at // where the open paragraph starts
	)
	for line := range strings.Lines(text[at:]) {
		start := at
		at += len(line)
		rest, indent, isItem := cutMarkers(line)
		opens := fenceOf(rest)
		isProse := false
		switch {
		case fence != "":
			if strings.HasPrefix(opens, fence) && opens == rest && !isItem && indent < margin+4 {
				fence = ""
			}
		case comment:
		case rest == "":
		case indent >= margin+4 && !isItem || indent >= margin+4 && margin == 0:
			isProse = from < start // it goes on with a paragraph, or else it is code
		default:
			if isItem {
				margin = strings.Index(line, rest)
			} else if indent < margin && (from == start || opens != "") {
				margin = indent
			}
			fence, comment = opens, strings.HasPrefix(rest, "<!--")
			if isProse = fence == "" && !comment; isProse && (isItem || rest[0] == '#') {
				found, from = appendInline(found, text[:start], from, inItem), start
			}
		}
		if !isProse {
			found, from = appendInline(found, text[:start], from, inItem), at
		}
		if from == start {
			inItem = margin > 0
		}
		// What follows a comment on its line is not read as Markdown either.
		if end := strings.Index(line, "-->"); comment && end >= 0 {
			comment, from, inItem = false, start+end+len("-->"), true
		}
	}
	return appendInline(found, text, from, inItem)
}

// bodyStart is the offset after any byte order mark and front matter.
func bodyStart(text string) int {
	start := len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	at := start
	for line := range strings.Lines(text[start:]) {
		isFirst, isRule := at == start, strings.TrimRight(line, " \t\r\n") == "---"
		at += len(line)
		if isFirst && !isRule {
			break
		} else if !isFirst && isRule {
			return at
		}
	}
	return start
}

// cutMarkers returns a line's text, less the marks of quotes and of a list item, and how far it is indented inside any quote.
func cutMarkers(line string) (rest string, indent int, isItem bool) {
	for rest = line; rest != "" && strings.ContainsAny(rest[:1], " \t>"); rest = rest[1:] {
		switch rest[0] {
		case '>':
			indent = -1 // one space belongs to the mark
		case '\t':
			indent += 4
		default:
			indent++
		}
	}
	rest, indent = strings.TrimSpace(rest), max(indent, 0)
	marker, text, _ := strings.Cut(rest, " ")
	number := strings.TrimLeft(marker, "0123456789")
	if text != "" && (marker == "-" || marker == "*" || marker == "+" || number != marker && (number == "." || number == ")")) {
		return strings.TrimSpace(text), indent, true
	}
	return rest, indent, false
}

// fenceOf returns the backticks or tildes with which a line opens or closes a block of code, or "".
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return "" // it is a code span
	}
	return line[:len(line)-len(info)]
}

// appendInline adds the mentions of the paragraph text[from:].
func appendInline(found []mention, text string, from int, inItem bool) []mention {
	// Remembering what has no end keeps the time linear.
	unclosed := map[string]bool{}
	// A mention starts a word. Emphasis and a link's bracket may come first.
	startsWord := true
	for at := from; at < len(text); {
		rest := text[at:]
		c, step := utf8.DecodeRuneInString(rest)
		switch {
		case c == '\\' && len(rest) > 1 && rest[1] > ' ' && rest[1] <= '~':
			step, startsWord = 2, !isPortable(rune(rest[1]))
		case strings.HasPrefix(rest, "](") && !unclosed[")"]:
			end := strings.IndexAny(rest, ") \t\n")
			step, startsWord, unclosed[")"] = max(end+1, 1), end >= 0, end < 0
		case c == '`':
			ticks := leadingTicks(rest)
			step, startsWord = len(ticks), false
			if !unclosed[ticks] {
				end := spanEnd(rest, ticks)
				step, startsWord, unclosed[ticks] = max(end, step), end > 0, end == 0
			}
		case strings.HasPrefix(rest, "<!--") && !unclosed["<!--"]:
			end := strings.Index(rest, "-->")
			step, startsWord, unclosed["<!--"] = end+len("-->"), end >= 0, end < 0
		case c == '@' && startsWord:
			word := leadingWord(rest[1:])
			if file, _, _ := strings.Cut(word, "#"); startsPath(file) {
				found = append(found, mention{at + 1, file, false})
			}
			step, startsWord = 1+len(word), false
		default:
			opensEmphasis := (c == '_' || c == '~') && (startsWord || at > 0 && text[at-1] == '(')
			startsWord = unicode.IsSpace(c) || c == '>' || c == '*' || c == '[' || opensEmphasis
		}
		if inItem && (c == '`' || c == '<') {
			found = appendQuoted(found, text[:at+step], at)
		}
		at += step
	}
	return found
}

// appendQuoted adds the mentions of the code span or comment text[from:]. Each has a space on both sides.
func appendQuoted(found []mention, text string, from int) []mention {
	for at := from + 1; at < len(text); at++ {
		if text[at] != '@' || text[at-1] > ' ' {
			continue
		}
		word := leadingWord(text[at+1:])
		end := at + 1 + len(word)
		if file, _, _ := strings.Cut(word, "#"); startsPath(file) && end < len(text) && text[end] <= ' ' {
			found = append(found, mention{at + 1, file, true})
		}
		at = end - 1
	}
	return found
}

func leadingTicks(text string) string { return text[:len(text)-len(strings.TrimLeft(text, "`"))] }

// spanEnd is the length of the code span that ticks open at the start of text, or 0 if nothing closes it.
func spanEnd(text, ticks string) int {
	for at := len(ticks); ; {
		next := strings.IndexByte(text[at:], '`')
		if next < 0 {
			return 0
		}
		run := leadingTicks(text[at+next:])
		if at += next + len(run); run == ticks {
			return at
		}
	}
}

// leadingWord ends at markup, or at a space that no backslash escapes.
func leadingWord(text string) string {
	for i, c := range text {
		escaped := c == ' ' && i > 0 && text[i-1] == '\\'
		if unicode.IsSpace(c) && !escaped || c == '\\' && !strings.HasPrefix(text[i:], `\ `) || c == '`' || c == '<' || strings.HasPrefix(text[i:], "](") {
			return text[:i]
		}
	}
	return text
}

// startsPath reports whether claude takes a word for a path, going by its start.
func startsPath(word string) bool {
	return word != "" && (isPortable(rune(word[0])) || word[0] == '_' || word[0] == '/' || strings.HasPrefix(word, "~/"))
}

// isPortable reports whether c means nothing special in a path, in Markdown or in an import.
func isPortable(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '.' || c == '-'
}
