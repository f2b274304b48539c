package config

import (
	"errors"
	"io/fs"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"aid/launch/internal/fault"
	"aid/launch/internal/suggest"
	"aid/launch/internal/textfile"
)

const valuesHint = `text is "quoted", a list is ["in", "brackets"], and a switch is true or false`

// decode reads the TOML at path, if there is any, and refuses every key for
// which T has no field. keysHint says which keys there are.
func decode[T any](path string, into *T, keysHint string) error {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fault.New(fault.Usage, "cannot read %s: %w", path, err).WithHint("mend it or move it away")
	}
	data := []byte(text)
	if bad := findBadKey(reflect.TypeFor[T](), data); bad != nil {
		if bad.valid == nil {
			return fault.New(fault.Usage, "%s:%d: this key takes no table", path, bad.line).WithHint(valuesHint)
		}
		return fault.New(fault.Usage, "%s:%d: key %.80q is not allowed here", path, bad.line, bad.key).
			WithHint(didYouMean(bad.key, bad.valid, keysHint))
	}
	err = toml.Unmarshal(data, into)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		return explain(bad, path, text)
	}
	if err != nil {
		return fault.New(fault.Usage, "%s: %s", path, plainly(err)).WithHint("mend it or move it away")
	}
	return nil
}

// explain words a decoding error in text. It names what pasting from a web page
// leaves behind, which the decoder reports wrongly: a no-break space as "Â".
func explain(bad *toml.DecodeError, path, text string) error {
	number, column := bad.Position()
	var line string
	if lines := strings.Split(text, "\n"); number >= 1 && number <= len(lines) {
		line = lines[number-1]
	}
	char, _ := utf8.DecodeRuneInString(line[min(max(column-1, 0), len(line)):])
	switch {
	case strings.HasPrefix(line, "```"):
		return fault.New(fault.Usage, "%s:%d: this line is a Markdown code fence", path, number).WithHint("remove it")
	case char > unicode.MaxASCII && char != utf8.RuneError:
		return fault.New(fault.Usage, "%s:%d: unexpected character %#U", path, number, char).
			WithHint("type the line again with plain spaces and straight quotes; other characters go inside quotes")
	}
	return fault.New(fault.Usage, "%s:%d: %s", path, number, plainly(bad)).WithHint(valuesHint)
}

// plainly is the decoder's message, without the names of Go types.
func plainly(err error) string {
	msg := strings.TrimPrefix(err.Error(), "toml: ")
	if rest, ok := strings.CutPrefix(msg, "cannot decode TOML "); ok {
		kind, _, _ := strings.Cut(rest, " into ")
		return "this key takes no " + kind
	}
	return msg
}

// didYouMean puts the known word nearest to typed, if any, before hint.
func didYouMean(typed string, known []string, hint string) string {
	if near := suggest.Nearest(typed, known); near != "" {
		return "did you mean " + near + "? " + hint
	}
	return hint
}
