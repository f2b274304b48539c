package preferences

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"aid/agents"
)

// reading sorts the keys of one file into those that go and those that stay.
type reading struct {
	*Set
	source
	left left
}

// take goes through the table that names lead to. Rules of the wrong shape are an error, since they would be lost.
func (r *reading) take(t table, names []string) error {
	for _, name := range sortedKeys(t) {
		at, value := append(slices.Clone(names), name), t[name]
		key := strings.Join(at, ".")
		known, isKnown := r.known(at)
		inner, isTable := value.(table)
		one := setting{known, at, checked(known.Kind, value)}
		switch {
		case value == nil:
		case isKnown && one.value != nil && r.canSpell(at):
			if rules, _ := texts(one.value); known.Kind == agents.Rules {
				one.value = anchored(rules, r.anchor)
			}
			r.add(one)
		case isKnown && one.forbids():
			return fmt.Errorf("%s is not a list of rules", list([]string{key}))
		case !isKnown && isTable && slices.ContainsFunc(r.row.Preferences.Keys, leadsThrough(at)):
			if err := r.take(inner, at); err != nil {
				return err
			}
		case slices.ContainsFunc(r.row.Preferences.Keys, func(p agents.Preference) bool { return leadsThrough(at)(p) && setting{Preference: p}.forbids() }):
			return fmt.Errorf("%s is not a table of rules", list([]string{key}))
		default:
			r.left.add(key, mentionsDenial(name, value))
		}
	}
	return nil
}

// leadsThrough returns a test of whether a known key starts with names.
func leadsThrough(names []string) func(agents.Preference) bool {
	return func(p agents.Preference) bool {
		pattern := strings.Split(p.Key, ".")
		return len(pattern) >= len(names) && slices.EqualFunc(pattern[:len(names)], names, func(want, name string) bool { return want == "*" || want == name })
	}
}

func (s *Set) known(names []string) (agents.Preference, bool) {
	for _, p := range s.row.Preferences.Keys {
		if strings.Count(p.Key, ".")+1 == len(names) && leadsThrough(names)(p) {
			return p, true
		}
	}
	return agents.Preference{}, false
}

// canSpell reports whether the agent can be given this key. Outside JSON, a name that * has matched could spell another key.
func (s *Set) canSpell(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		if s.row.Preferences.Flag != "" {
			return !isChord(name)
		}
		return !isMadeOf(name, "_-")
	})
}

// checked returns value if it is of that kind, and otherwise nil.
func checked(kind agents.ValueKind, value any) any {
	text, isText := value.(string)
	_, isSwitch := value.(bool)
	items, isList := texts(value)
	isLists := func(test func(string) bool) bool {
		return isList && !slices.ContainsFunc(items, func(item string) bool { return !test(item) })
	}
	switch {
	case kind == agents.Word && isWord(text), kind == agents.Switch && isSwitch, kind == agents.Chords && isText && isChord(text):
		return value
	case kind == agents.Chords && isLists(isChord), (kind == agents.Names || kind == agents.Rules) && isLists(hasNoSlot):
		return items
	}
	return nil
}

// isWord admits the names of models, themes and styles, and nothing that could be taken for a flag.
func isWord(text string) bool {
	return len(text) <= 200 && isMadeOf(text, " ._-:/@[]()+&',") && text[0] != '-'
}

func isChord(text string) bool {
	return text != "" && len(text) <= 64 && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

func isMadeOf(text, marks string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(marks, r)
	})
}

// mentionsDenial reports whether a key that stays behind seems to forbid something, by a name or a value in it.
func mentionsDenial(name string, value any) bool {
	name = strings.ToLower(name)
	denies := slices.ContainsFunc([]string{"deny", "denied", "disallowed", "disabled_tools"}, func(word string) bool { return strings.Contains(name, word) })
	switch value := value.(type) {
	case table:
		return denies && len(value) > 0 || slices.ContainsFunc(sortedKeys(value), func(name string) bool { return mentionsDenial(name, value[name]) })
	case []any:
		return denies && len(value) > 0 || slices.ContainsFunc(value, func(item any) bool { return mentionsDenial("", item) })
	case string:
		return value == "deny" || value == "forbidden"
	}
	return false
}

// topLevelText returns the text values of a JSON object, and decodes no other.
func topLevelText(data []byte) map[string]string {
	var all map[string]json.RawMessage
	_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &all) // a broken file has none
	found := map[string]string{}
	for name, raw := range all {
		if text := ""; raw[0] == '"' && json.Unmarshal(raw, &text) == nil {
			found[name] = text
		}
	}
	return found
}
