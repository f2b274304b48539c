package transcript

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/agents"
)

// object is a JSON object whose fields are named by data. It holds each field that has been reached so far, by its dotted name.
type object map[string]json.RawMessage

// parseObject returns an object with no fields for anything but a JSON object.
func parseObject(text []byte) (o object) {
	_ = json.Unmarshal(text, &o)
	return o
}

func (o object) field(name string) json.RawMessage {
	value, reached := o[name]
	if dot := strings.LastIndexByte(name, '.'); !reached && dot >= 0 && o != nil {
		value = parseObject(o.field(name[:dot]))[name[dot+1:]]
		o[name] = value
	}
	return value
}

func (o object) has(name string) bool {
	return !slices.Contains([]string{"", "null", "false"}, string(o.field(name)))
}

// number returns a field that is a whole number, or 0.
func (o object) number(name string) int64 {
	n, _ := strconv.ParseInt(string(o.field(name)), 10, 64)
	return n
}

// text returns a field that is a string, or the texts of one that is a list of blocks.
func (o object) text(name string) (text string) {
	if json.Unmarshal(o.field(name), &text) == nil {
		return text
	}
	var blocks []struct{ Text string }
	_ = json.Unmarshal(o.field(name), &blocks) // anything else has no text
	for _, block := range blocks {
		text += block.Text
	}
	return text
}

func (o object) fits(rule agents.EntryRule) bool {
	for condition := range strings.FieldsSeq(rule.When) {
		name, values, compares := strings.Cut(condition, "=")
		if !o.has(name) || compares && !slices.Contains(strings.Split(values, "|"), o.text(name)) {
			return false
		}
	}
	return rule.Starts == "" || strings.HasPrefix(o.text(rule.Text), rule.Starts)
}

// entry is a line of a record.
type entry struct {
	kind              agents.EntryKind
	id, text, message string
	time              time.Time
}

func entryOf(line object, rules *agents.Record) entry {
	i := slices.IndexFunc(rules.Entries, line.fits)
	if i < 0 {
		return entry{}
	}
	e := entry{kind: rules.Entries[i].Is, id: line.text(rules.ID), text: line.text(rules.Entries[i].Text), message: line.text(rules.Message)}
	if e.kind == agents.PromptEntry && e.text == "" {
		return entry{} // a tool's result
	}
	_ = e.time.UnmarshalJSON(line.field(rules.Time)) // without one, it is older than any prompt of dl's
	return e
}
