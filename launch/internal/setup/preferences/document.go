package preferences

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// table is a settings file, or a part of one. The keys are the row's, so no struct can name them.
type table = map[string]any

// parse reads a file by its extension. An error gives the line, and quotes nothing, since the file may hold secrets.
func parse(name, text string) (table, error) {
	doc := table{}
	if strings.TrimSpace(text) == "" {
		return doc, nil
	}
	if path.Ext(name) == ".toml" {
		err := toml.Unmarshal([]byte(text), &doc)
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := bad.Position()
			return nil, fmt.Errorf("line %d is not valid TOML", line)
		} else if err != nil {
			return nil, errors.New("it is not valid TOML")
		}
		return doc, nil
	}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return nil, fmt.Errorf("line %d is not valid JSON", 1+strings.Count(text[:max(bad.Offset-1, 0)], "\n"))
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // the user's own numbers are passed on digit for digit
	if decoder.Decode(&doc) != nil || doc == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return doc, nil
}

// encode spells a value as JSON, on one line. For text, truth values and lists of them that is TOML too.
func encode(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from a decoder
	return strings.TrimSuffix(out.String(), "\n")
}

func sortedKeys(t table) []string { return slices.Sorted(maps.Keys(t)) }

// texts returns a list that holds nothing but text.
func texts(value any) (all []string, ok bool) {
	if all, ok = value.([]string); ok {
		return all, true
	}
	list, ok := value.([]any)
	all = make([]string, len(list))
	for i := 0; ok && i < len(list); i++ {
		all[i], ok = list[i].(string)
	}
	return all, ok
}

// within returns the table that names lead to, or nil.
func within(doc table, names []string) table {
	for _, name := range names {
		doc, _ = doc[name].(table)
	}
	return doc
}

// makeWithin is within, but makes the tables that are missing. It returns nil if something else is in the way.
func makeWithin(doc table, names []string) table {
	for _, name := range names {
		if doc[name] == nil {
			doc[name] = table{}
		}
		if doc, _ = doc[name].(table); doc == nil {
			return nil
		}
	}
	return doc
}

// union returns the items of both lists, each once. An item keeps its last place, since among rules the last that matches counts.
func union(first, second []string) []string {
	all, seen := []string{}, map[string]bool{}
	for _, item := range slices.Backward(slices.Concat(first, second)) {
		if !seen[item] {
			all, seen[item] = append(all, item), true
		}
	}
	slices.Reverse(all)
	return all
}
