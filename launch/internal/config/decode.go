package config

import (
	"errors"
	"io/fs"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"aid/launch/internal/fault"
	"aid/launch/internal/suggest"
	"aid/launch/internal/textfile"
)

// decode reads the TOML at path, if there is any, and refuses every key for
// which T has no field. keysHint is for one that is near no valid key.
func decode[T any](path string, into *T, keysHint string) error {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fault.New(fault.Usage, "mend it or move it away", "cannot read %s: %v", path, err)
	}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(into)
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := strict.Errors[0]
		line, _ := first.Position()
		key, valid := unknownKey(reflect.TypeFor[T](), first.Key())
		return fault.New(fault.Usage, didYouMean(key, valid, keysHint), "%s:%d: key %q is not allowed here", path, line, key)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fault.New(fault.Usage, `text is "quoted", a list is ["in", "brackets"], and a switch is true or false`, "%s:%d: %s", path, line, plainly(bad))
	}
	if err != nil {
		return fault.New(fault.Usage, "mend it or move it away", "%s: %s", path, plainly(err))
	}
	return nil
}

// plainly keeps Go's types out of the decoder's message.
func plainly(err error) string {
	msg := strings.TrimPrefix(err.Error(), "toml: ")
	if rest, ok := strings.CutPrefix(msg, "cannot decode TOML "); ok {
		kind, _, _ := strings.Cut(rest, " into ")
		return "this key takes no " + kind
	}
	return msg
}

// unknownKey follows a dotted key through t, and returns the first part that
// has no field, with the keys that are valid in its place.
func unknownKey(t reflect.Type, parts []string) (key string, valid []string) {
	for _, key = range parts {
		if t.Kind() == reflect.Map {
			t = t.Elem()
		} else if t.Kind() == reflect.Struct {
			var next reflect.Type
			valid = nil
			for _, field := range reflect.VisibleFields(t) {
				if tag := field.Tag.Get("toml"); strings.EqualFold(tag, key) && tag != "" {
					next = field.Type
				} else if tag != "" {
					valid = append(valid, tag)
				}
			}
			if t = next; t == nil {
				break
			}
		}
	}
	return key, valid
}

func didYouMean(typed string, known []string, otherwise string) string {
	if near := suggest.Nearest(typed, known); near != "" {
		return "did you mean " + near + "?"
	}
	return otherwise
}
