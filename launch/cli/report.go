package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"aid/launch"
	"aid/launch/internal/fault"
	"aid/launch/internal/suggest"
	"aid/sshhop/terminal"
)

// Report prints err as "program: what went wrong" and a hint line, and returns
// the exit code that goes with it.
func Report(w io.Writer, program string, err error) int {
	w = Writer(w)
	failure, ok := errors.AsType[*launch.Error](err)
	if !ok {
		failure = &launch.Error{Code: 1, Msg: err.Error()}
	}
	if failure.Msg != "" {
		fmt.Fprintf(w, "%s: %s\n", program, Printable(failure.Msg))
	}
	if failure.Hint != "" {
		fmt.Fprintf(w, "hint: %s\n", Printable(failure.Hint))
	}
	return failure.Code
}

// BadUsage is an error in the command line. Give it its hint with WithHint.
func BadUsage(format string, args ...any) *launch.Error {
	return fault.New(fault.Usage, format, args...)
}

// Printable replaces the control characters in text that may come from a file or a
// host, so that it cannot drive the terminal. Line ends and tabs stay.
func Printable(text string) string { return terminal.Printable(text) }

// Shorten cuts a user's word down to what fits in a one-line message, and
// leaves out what may be a variable's value.
func Shorten(word string) string {
	const most = 60
	if i := strings.IndexAny(word, "=\n"); i >= 0 {
		word = strings.TrimSuffix(word[:i+1], "\n") + "..."
	}
	if len(word) > most {
		word = strings.ToValidUTF8(word[:most], "") + "..."
	}
	return word
}

// Suggest returns a hint that offers the name nearest to word. If no name is near,
// it returns otherwise.
func Suggest(word string, names []string, otherwise string) string {
	if name := Nearest(word, names); name != "" {
		return "did you mean " + name + "?"
	}
	return otherwise
}

// Nearest returns the name that word misspells or begins, or "" if there is none.
func Nearest(word string, names []string) string {
	word = strings.TrimLeft(Shorten(word), "-")
	bare := make([]string, len(names))
	for i, name := range names {
		if bare[i] = strings.TrimLeft(name, "-"); len(word) > 3 && strings.HasPrefix(bare[i], word) {
			return name
		}
	}
	// Among short names nearly any word is close to one, so these must start alike.
	if i := slices.Index(bare, suggest.Nearest(word, bare)); i >= 0 && word != "" && (len(word) > 4 || strings.EqualFold(word[:1], bare[i][:1])) {
		return names[i]
	}
	return ""
}
