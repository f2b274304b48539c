// Package envfile reads dotenv files. Nothing in them is expanded or executed,
// and no error holds any part of a value.
package envfile

import (
	"errors"
	"fmt"
	"strings"

	"aid/sshhop/environ"
)

// Var is one assignment.
type Var struct {
	Name, Value string
	// Escape is a sequence such as \n that stands in double quotes, where dotenv
	// libraries would read it as a control character. Value has it as written.
	Escape string
}

const blank = " \t\r\u00a0"

// Parse returns the assignments of text in order. An error starts with the
// number of the line at fault.
func Parse(text string) ([]Var, error) {
	var vars []Var
	for rest := text; ; {
		// Joining two files leaves a byte order mark between them.
		rest = strings.TrimLeft(rest, blank+"\n\ufeff")
		if rest == "" {
			return vars, nil
		}
		if rest[0] == '#' {
			_, rest, _ = strings.Cut(rest, "\n")
			continue
		}
		v, after, err := cutAssignment(rest)
		if err != nil {
			return nil, fmt.Errorf("%d: %w", 1+strings.Count(text[:len(text)-len(rest)], "\n"), err)
		}
		vars, rest = append(vars, v), after
	}
}

func cutAssignment(text string) (v Var, rest string, err error) {
	end := strings.IndexAny(text, "=\n")
	if end < 0 || text[end] != '=' {
		return v, "", errors.New("expected NAME=value")
	}
	v.Name = strings.TrimRight(text[:end], blank)
	if after, ok := strings.CutPrefix(v.Name, "export"); ok && after != strings.TrimLeft(after, blank) {
		v.Name = strings.TrimLeft(after, blank)
	}
	if !environ.IsName(v.Name) {
		return v, "", errors.New("a name takes letters, digits and _, and does not start with a digit")
	}
	v.Value, rest, err = cutValue(text[end+1:])
	v.Escape = findEscape(text[end+1:])
	if err == nil && strings.Contains(v.Value, "\x00") {
		err = errors.New("a value cannot hold a NUL byte")
	}
	return v, rest, err
}

func cutValue(text string) (value, rest string, err error) {
	quoted := strings.TrimLeft(text, blank)
	if quoted == "" || (quoted[0] != '"' && quoted[0] != '\'') {
		line, rest, _ := strings.Cut(text, "\n")
		for _, comment := range []string{" #", "\t#"} {
			line, _, _ = strings.Cut(line, comment)
		}
		return strings.Trim(line, blank), rest, nil
	}
	value, after, closed := cutQuoted(quoted[1:], quoted[0])
	if !closed {
		return "", "", errors.New("the quote is never closed")
	}
	tail, rest, _ := strings.Cut(after, "\n")
	if !endsLine(tail) {
		return "", "", errors.New("text follows the closing quote")
	}
	return value, rest, nil
}

// cutQuoted reads up to the closing quote. The only escapes are those without
// which a quote could not be written: \" and \\ within double quotes, and the
// shell's way of putting an apostrophe within single ones.
func cutQuoted(text string, quote byte) (value, rest string, closed bool) {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		switch next := text[i:]; {
		case quote == '"' && (strings.HasPrefix(next, `\"`) || strings.HasPrefix(next, `\\`)):
			i++
		case quote == '\'' && strings.HasPrefix(next, `'\''`):
			i += 3
		case text[i] == quote:
			return b.String(), text[i+1:], true
		}
		b.WriteByte(text[i])
	}
	return "", "", false
}

// findEscape returns the first \n, \r or \t of a value in double quotes, or "".
func findEscape(text string) string {
	text, quoted := strings.CutPrefix(strings.TrimLeft(text, blank), `"`)
	for i := 0; quoted && i+1 < len(text) && text[i] != '"'; i++ {
		if text[i] != '\\' {
			continue
		}
		if i++; strings.IndexByte("nrt", text[i]) >= 0 {
			return text[i-1 : i+1]
		}
	}
	return ""
}

func endsLine(tail string) bool {
	tail = strings.TrimLeft(tail, blank)
	return tail == "" || tail[0] == '#'
}
