// Package mockmodel serves enough of the Anthropic Messages API and the OpenAI
// Responses API for real coding agents to run whole turns with no login.
//
// The prompt decides the answer; see [turn.reply]. Each API has a file that
// reads a request into a turn, and writes a reply in that API's events.
package mockmodel

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"
)

// Model is an HTTP handler for both APIs. It also refuses to be a proxy, so an
// agent whose HTTPS_PROXY names it reaches nothing else.
type Model struct {
	// Log is a file that gains a line of JSON for each turn.
	Log string
	// Last is a file that holds the whole request of the latest turn.
	Last string

	mu sync.Mutex // guards both files
}

// request is a decoded request of either API.
type request interface {
	turn() turn
	answer(w *response, r reply)
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out := &response{ResponseWriter: w, gone: r.Context().Done()}
	switch {
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		http.Error(w, "the mock model is not a proxy", http.StatusForbidden)
	case r.Method != http.MethodPost:
		out.json(json.RawMessage(`{"data": [], "models": []}`))
	case r.URL.Path == "/v1/messages/count_tokens":
		out.json(tokens)
	case r.URL.Path == "/v1/messages":
		m.serve(out, r.Body, new(messagesRequest))
	case r.URL.Path == "/v1/responses":
		m.serve(out, r.Body, new(responsesRequest))
	default:
		http.NotFound(w, r)
	}
}

func (m *Model) serve(w *response, body io.Reader, req request) {
	raw, err := io.ReadAll(body)
	if err == nil {
		err = json.Unmarshal(raw, req)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	t := req.turn()
	if err := m.record(t, raw); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	if r := t.reply(); r.refused {
		http.Error(w, `{"type": "error", "error": {"type": "invalid_request_error", "message": "MOCK-REFUSED"}}`, http.StatusBadRequest)
	} else {
		req.answer(w, r)
	}
}

func (m *Model) record(t turn, raw []byte) error {
	if t.aside {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// Last goes first, so that it is whole once a test sees the line in Log.
	if err := os.WriteFile(m.Last, raw, 0o600); err != nil {
		return err
	}
	log, err := os.OpenFile(m.Log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	lines := json.NewEncoder(log)
	lines.SetEscapeHTML(false)
	return lines.Encode(t)
}

// usage is a count of tokens, which both APIs must report.
type usage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	Total  int `json:"total_tokens"`
}

var tokens = usage{Input: 10, Output: 5, Total: 15}

func newID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()) }

// response writes JSON or server-sent events. It ignores errors, which only
// mean that the agent has hung up.
type response struct {
	http.ResponseWriter
	gone <-chan struct{}
}

func (w *response) json(body any) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, marshal(body))
}

// event sends one event. fields are the members of its JSON object after "type",
// as a format in which each %s stands for a value in JSON.
func (w *response) event(kind, fields string, values ...any) {
	encoded := make([]any, len(values))
	for i, value := range values {
		encoded[i] = marshal(value)
	}
	if fields != "" {
		fields = ", " + fmt.Sprintf(fields, encoded...)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: %s\ndata: {\"type\": %[1]q%s}\n\n", kind, fields)
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

// stream calls send with each piece of the reply's text, at the reply's pace.
func (w *response) stream(r reply, send func(piece string)) {
	for i, piece := range r.text {
		if i > 0 {
			select {
			case <-time.After(r.pause):
			case <-w.gone:
				return
			}
		}
		send(piece)
	}
}

func marshal(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // every value is of this package's own plain types
	}
	return string(text)
}
