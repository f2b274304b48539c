package mockmodel

import (
	"encoding/json"
	"strings"
)

// responsesRequest is a request of the OpenAI Responses API.
type responsesRequest struct {
	Model string `json:"model"`
	Text  struct {
		Format *json.RawMessage `json:"format"`
	} `json:"text"`
	Input []struct {
		Type    string  `json:"type"`
		Role    string  `json:"role"`
		Content content `json:"content"`
		Output  content `json:"output"`
	} `json:"input"`
}

func (req *responsesRequest) turn() turn {
	t := turn{API: "openai", Model: req.Model, aside: req.Text.Format != nil}
	for _, item := range req.Input {
		switch {
		case item.Role == "user":
			t.hear(item.Content)
		case strings.HasSuffix(item.Type, "_output"):
			t.Result = new(item.Output.String())
		}
	}
	return t
}

// execArguments are the arguments of codex's exec_command tool.
type execArguments struct {
	Cmd           string `json:"cmd"`
	Permissions   string `json:"sandbox_permissions,omitempty"`
	Justification string `json:"justification,omitempty"`
}

func (*responsesRequest) answer(w *response, r reply) {
	id := newID("resp")
	w.event("response.created", `"response": {"id": %s}`, id)
	if r.text != nil {
		outputText(w, r)
	} else {
		callExec(w, r)
	}
	w.event("response.completed", `"response": {"id": %s, "usage": %s}`, id, tokens)
}

func outputText(w *response, r reply) {
	const item = `"output_index": 0, "item": {"type": "message", "id": %s, "role": "assistant", "content": %s}`
	id := newID("msg")
	w.event("response.output_item.added", item, id, []textBlock{})
	w.stream(r, func(piece string) {
		w.event("response.output_text.delta", `"item_id": %s, "output_index": 0, "content_index": 0, "delta": %s`, id, piece)
	})
	w.event("response.output_item.done", item, id, []textBlock{{"output_text", strings.Join(r.text, "")}})
}

func callExec(w *response, r reply) {
	args := execArguments{Cmd: r.run}
	if r.write != "" {
		args.Cmd = "echo " + written + " >" + r.write
	}
	if r.ask {
		args.Permissions, args.Justification = "require_escalated", "Mock asks"
	}
	w.event("response.output_item.done",
		`"output_index": 0, "item": {"type": "function_call", "id": %s, "call_id": %s, "name": "exec_command", "arguments": %s}`,
		newID("fc"), newID("call"), marshal(args))
}
