package config

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"aid/launch/internal/fault"
	"aid/launch/internal/suggest"
	"aid/launch/internal/textfile"
)

// decode reads the TOML at path, if there is any, and refuses every key for
// which T has no field. keysHint says which keys there are.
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
		var doc map[string]any
		_ = toml.Unmarshal([]byte(text), &doc) // it has just been read
		key, valid := unknownKey(reflect.TypeFor[T](), doc, first.Key())
		key = cmp.Or(key, strings.Join(first.Key(), "."))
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

// unknownKey finds the one of suspects for which t has no field, and the keys
// that are valid in its place. The decoder's own path skips inline tables.
func unknownKey(t reflect.Type, table map[string]any, suspects []string) (unknown string, valid []string) {
	fields := make(map[string]reflect.Type)
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if tag := field.Tag.Get("toml"); tag != "" {
				fields[tag] = field.Type
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		inner := fields[strings.ToLower(key)]
		if t.Kind() == reflect.Map {
			inner = t.Elem()
		}
		if inner == nil && slices.Contains(suspects, key) {
			return key, slices.Sorted(maps.Keys(fields))
		}
		if sub, ok := table[key].(map[string]any); ok && inner != nil {
			if unknown, valid = unknownKey(inner, sub, suspects); unknown != "" {
				return unknown, valid
			}
		}
	}
	return "", nil
}

// didYouMean puts the known word nearest to typed, if any, before hint.
func didYouMean(typed string, known []string, hint string) string {
	if near := suggest.Nearest(typed, known); near != "" {
		return "did you mean " + near + "? " + hint
	}
	return hint
}
