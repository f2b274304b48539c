package trust

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"aid/agents"
)

// This file changes a JSON document in place: every byte that is not part of the change stays as it was.

const byteOrderMark = "\ufeff"

var errNoObject = errors.New("it is not a valid JSON object")

// span is the place of a value in a document.
type span struct{ start, end int }

// member is one of an object's.
type member struct {
	key string
	span
}

// membersOf lists those of the value at a place. ok is false if that is not an object.
func membersOf(doc []byte, value span) (members []member, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(doc[value.start:value.end]))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		token, _ := decoder.Token()
		key, _ := token.(string)
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return nil, false
		}
		end := value.start + int(decoder.InputOffset())
		members = append(members, member{key, span{end - len(raw), end}})
	}
	return members, true
}

// find returns the value of a key. Of two, the last counts, as it does for JavaScript.
func find(members []member, key string) (_ span, found bool) {
	for _, m := range slices.Backward(members) {
		if m.key == key {
			return m.span, true
		}
	}
	return span{}, false
}

// rootOf returns the place of the document's value.
func rootOf(doc []byte) (span, error) {
	value := bytes.TrimLeft(bytes.TrimPrefix(doc, []byte(byteOrderMark)), " \t\r\n")
	if !json.Valid(value) || value[0] != '{' {
		return span{}, errNoObject
	}
	return span{len(doc) - len(value), len(doc)}, nil
}

// lookUp returns the value to which a path of keys leads from another, or else an empty span.
func lookUp(doc []byte, value span, path ...string) span {
	for _, key := range path {
		members, _ := membersOf(doc, value)
		value, _ = find(members, key)
	}
	return value
}

func (s span) isTrue(doc []byte) bool { return string(doc[s.start:s.end]) == "true" }

func (s span) replace(doc []byte, text string) []byte {
	return slices.Concat(doc[:s.start], []byte(text), doc[s.end:])
}

// withTrust returns doc with folder as a trusted one. An empty doc has no members.
func withTrust(doc []byte, row agents.Trust, folder string) ([]byte, error) {
	if len(doc) == 0 {
		doc = []byte("{}\n")
	}
	value, err := rootOf(doc)
	if err != nil {
		return nil, err
	}
	path := []string{row.Table, folder, row.Key}
	for depth, key := range path {
		members, isObject := membersOf(doc, value)
		inner, found := find(members, key)
		switch {
		case found:
			value = inner
			continue
		case !isObject && string(doc[value.start:value.end]) != "null":
			return nil, errors.New("its " + row.Table + " has a layout that dl does not know")
		case !isObject:
			return value.replace(doc, object(path, depth)), nil
		case len(members) == 0:
			return span{value.start + 1, value.start + 1}.replace(doc, entry(path, depth)+indent(depth)), nil
		}
		return span{value.start + 1, value.start + 1}.replace(doc, entry(path, depth)+","), nil
	}
	return value.replace(doc, "true"), nil
}

// withoutTrust returns doc with no trust for folder, or for any inside it. The rest of their entries is the agent's own.
func withoutTrust(doc []byte, row agents.Trust, folder string) ([]byte, error) {
	root, err := rootOf(doc)
	if err != nil {
		return nil, err
	}
	entries, _ := membersOf(doc, lookUp(doc, root, row.Table))
	for _, e := range slices.Backward(entries) {
		if !strings.HasPrefix(e.key+"/", folder+"/") {
			continue
		}
		if value := lookUp(doc, e.span, row.Key); value.isTrue(doc) {
			doc = value.replace(doc, "false")
		}
	}
	return doc, nil
}

// entry spells the member path[depth], down to the value true, in the layout that check.sh knows.
func entry(path []string, depth int) string {
	var key bytes.Buffer
	encoder := json.NewEncoder(&key)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(path[depth]) // a string cannot fail
	value := "true"
	if depth+1 < len(path) {
		value = object(path, depth+1)
	}
	return indent(depth+1) + strings.TrimSpace(key.String()) + ": " + value
}

func object(path []string, depth int) string { return "{" + entry(path, depth) + indent(depth) + "}" }

func indent(depth int) string { return "\n" + strings.Repeat("  ", depth) }
