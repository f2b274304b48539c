package config

import (
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// badKey is a key that the config has no place for.
type badKey struct {
	key  string
	line int
	// valid are the keys that could stand there. There are none below a plain value.
	valid []string
}

// findBadKey returns the first key of a TOML document for which root has no
// field, or nil. Syntax errors are left to the decoder.
//
// The decoder has a strict mode, but it collects every unknown key at every
// depth, which takes minutes and hundreds of megabytes for a file of one.
func findBadKey(root reflect.Type, document []byte) *badKey {
	var c keyChecker
	c.parser.Reset(document)
	for table := root; c.bad == nil && c.parser.NextExpression(); {
		switch node := c.parser.Expression(); node.Kind {
		case unstable.Table, unstable.ArrayTable:
			table = c.follow(root, node.Key())
		case unstable.KeyValue:
			c.checkEntry(table, node)
		}
	}
	return c.bad
}

// keyChecker walks a document and a Go type side by side, up to the first bad key.
type keyChecker struct {
	parser unstable.Parser
	bad    *badKey
}

// checkEntry checks one "key = value" of a table, and the entries of the inline tables in it.
func (c *keyChecker) checkEntry(table reflect.Type, entry *unstable.Node) {
	c.checkValue(c.follow(table, entry.Key()), entry.Value())
}

func (c *keyChecker) checkValue(t reflect.Type, value *unstable.Node) {
	for inner := value.Children(); c.bad == nil && inner.Next(); {
		switch node := inner.Node(); {
		case node.Kind == unstable.KeyValue:
			c.checkEntry(t, node)
		case node.Kind == unstable.InlineTable && t.Kind() == reflect.Slice:
			c.checkValue(t, node)
		}
	}
}

// follow returns the type that a dotted key leads to from t.
func (c *keyChecker) follow(t reflect.Type, parts unstable.Iterator) reflect.Type {
	for parts.Next() {
		part := parts.Node()
		inner := typeAt(t, string(part.Data))
		if inner == nil {
			c.bad = &badKey{key: string(part.Data), line: c.parser.Shape(part.Raw).Start.Line, valid: keysOf(t)}
			return nil
		}
		t = inner
	}
	return t
}

// typeAt is the type of the value under key in t, or nil. Like the decoder, it ignores case.
func typeAt(t reflect.Type, key string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	for _, field := range taggedFields(t) {
		if field.Tag.Get("toml") == strings.ToLower(key) {
			return field.Type
		}
	}
	return nil
}

func keysOf(t reflect.Type) []string {
	var keys []string
	for _, field := range taggedFields(t) {
		keys = append(keys, field.Tag.Get("toml"))
	}
	slices.Sort(keys)
	return keys
}

// taggedFields returns the fields of a table, or of each table in a list.
func taggedFields(t reflect.Type) []reflect.StructField {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	return slices.DeleteFunc(reflect.VisibleFields(t), func(field reflect.StructField) bool { return field.Tag.Get("toml") == "" })
}
