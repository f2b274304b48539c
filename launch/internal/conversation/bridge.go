package conversation

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A bridge has this originator, and as many lines as this until a turn is added to it.
const (
	bridgeOriginator = "dl"
	bridgeLines      = 3
)

// isBare reports whether f is a bridge with nothing of its own.
func isBare(f file) bool {
	h := headerOf(f)
	if h.Originator != bridgeOriginator || h.Base == nil {
		return false
	}
	lines := 0
	for range f.data.forward("\n") {
		lines++
	}
	return lines == bridgeLines
}

// event is the payload of the kinds of line that a bridge reads or writes.
type event struct {
	Type     string          `json:"type"`
	Thread   string          `json:"thread_id,omitempty"`
	Settings json.RawMessage `json:"thread_settings,omitempty"`
	Message  string          `json:"message,omitempty"`
	Model    string          `json:"model,omitempty"`
}

const settingsEvent = "thread_settings_applied"

// strictSettings lets the agent only read, and ask for more. It takes a model, a provider and a directory.
const strictSettings = `{"model": %[1]s, "model_provider_id": %[2]s, "cwd": %[3]s,
	"approval_policy": "on-request", "approvals_reviewer": "user",
	"permission_profile": {"type": "managed", "network": "restricted", "file_system": {"type": "restricted",
		"entries": [{"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"}]}},
	"collaboration_mode": {"mode": "default", "settings": {"model": %[1]s}}}`

// bridge returns a conversation in dir that goes on from the last of chain. Its name
// follows from those two, so that no state is needed to tell that it has been made.
//
// A fork would inherit its parent's permissions, which are the other side's. So it
// is given those of like, a conversation in dir, or else the strictest.
func bridge(chain []file, dir string, like file) file {
	parent := chain[len(chain)-1]
	old := headerOf(parent)
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", old.ID, parent.data.size(), dir))
	id := fmt.Sprintf("%s%x", old.ID[:familyLength], sum[:6])
	h := header{
		ID: id, SessionID: id, Timestamp: old.Timestamp, Cwd: dir, Originator: bridgeOriginator, Version: old.Version,
		Source: json.RawMessage(`"cli"`), Provider: cmp.Or(headerOf(like).Provider, old.Provider), ForkedFrom: old.ID,
	}

	// An older agent's fork has a copy of its parent's lines, and no ordinals.
	copied := parent.data.after(parent.data.lineEnd(0))
	ordinal := func(int) *int { return nil }
	if last := lastRecord(parent, `"ordinal"`, func(r record[event]) bool { return r.Ordinal != nil }); old.HistoryMode == "paginated" && last.Ordinal != nil {
		h.HistoryMode, h.ForkedAt = old.HistoryMode, *last.Ordinal+1
		h.Base, copied = &base{ID: old.ID, Ordinal: h.ForkedAt, Offset: parent.data.size()}, nil
		ordinal = func(line int) *int { return new(h.ForkedAt + line) }
	}

	settings := lastRecord(like, settingsEvent, func(r record[event]) bool { return r.Payload.Type == settingsEvent }).Payload.Settings
	if settings == nil {
		settings = fmt.Appendf(nil, strictSettings, jsonLine(lastModel(chain)), jsonLine(h.Provider), jsonLine(dir))
	}
	return file{name: strings.Replace(parent.name, old.ID, id, 1), data: slices.Concat(
		inMemory(jsonLine(record[header]{old.Timestamp, ordinal(0), "session_meta", h})),
		copied,
		inMemory(jsonLine(record[event]{old.Timestamp, ordinal(1), "event_msg", event{Type: settingsEvent, Thread: id, Settings: settings}})),
		// The agent lists only a conversation that has a message. The model does not see this one.
		inMemory(jsonLine(record[event]{old.Timestamp, ordinal(2), "event_msg", event{Type: "user_message", Message: "Continued from " + old.Cwd}})),
	)}
}

// lastModel is the model of the last turn.
func lastModel(chain []file) string {
	for _, f := range slices.Backward(chain) {
		if turn := lastRecord(f, `"turn_context"`, func(r record[event]) bool { return r.Type == "turn_context" }); turn.Payload.Model != "" {
			return turn.Payload.Model
		}
	}
	return ""
}

// lastRecord returns the last line that has the text and is wanted, or the zero value.
func lastRecord(f file, text string, wanted func(record[event]) bool) record[event] {
	for line := range f.data.linesBackward(text) {
		// Another kind of line may use one of event's keys for another type, and the rest is still decoded.
		var r record[event]
		if _ = json.Unmarshal(line, &r); wanted(r) {
			return r
		}
	}
	return record[event]{}
}
