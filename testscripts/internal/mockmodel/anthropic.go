package mockmodel

import (
	"slices"
	"strings"
)

// messagesRequest is a request of the Anthropic Messages API.
type messagesRequest struct {
	Model    string `json:"model"`
	Stream   bool   `json:"stream"`
	Tools    []tool `json:"tools"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

type tool struct {
	Name string `json:"name"`
}

func (req *messagesRequest) turn() turn {
	t := turn{API: "anthropic", Model: req.Model, aside: len(req.Tools) == 0}
	for _, message := range req.Messages {
		if message.Role != "user" {
			continue
		}
		t.hear(message.Content)
		for _, b := range message.Content {
			// A result that comes with a new prompt is that of an interrupted turn.
			if b.Type == "tool_result" && len(message.Content.typed()) == 0 {
				t.Result = new(b.Content.String())
			}
		}
	}
	return t
}

type assistantMessage struct {
	ID         string      `json:"id"`
	Type       string      `json:"type"`
	Role       string      `json:"role"`
	Model      string      `json:"model"`
	Content    []textBlock `json:"content"`
	StopReason string      `json:"stop_reason,omitempty"`
	Usage      usage       `json:"usage"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// toolInput holds the arguments of the tool that runs a command, or of the one that writes a file.
type toolInput struct {
	Command  string `json:"command,omitempty"`
	FilePath string `json:"file_path,omitempty"`
	Path     string `json:"path,omitempty"`
	Content  string `json:"content,omitempty"`
}

func (req *messagesRequest) answer(w *response, r reply) {
	message := assistantMessage{ID: newID("msg"), Type: "message", Role: "assistant", Model: req.Model, Content: []textBlock{}, Usage: tokens}
	if !req.Stream {
		message.Content, message.StopReason = []textBlock{{"text", strings.Join(r.text, "")}}, "end_turn"
		w.json(message)
		return
	}
	w.event("message_start", `"message": %s`, message)
	stopReason := "tool_use"
	// claude's tools are Bash and Write, and pi's are bash and write.
	switch pi := slices.Contains(req.Tools, tool{"bash"}); {
	case r.run != "" && pi:
		useTool(w, "bash", toolInput{Command: r.run})
	case r.write != "" && pi:
		useTool(w, "write", toolInput{Path: r.write, Content: written + "\n"})
	case r.run != "":
		useTool(w, "Bash", toolInput{Command: r.run})
	case r.write != "":
		useTool(w, "Write", toolInput{FilePath: r.write, Content: written + "\n"})
	default:
		stopReason = "end_turn"
		w.event("content_block_start", `"index": 0, "content_block": %s`, textBlock{Type: "text"})
		w.stream(r, func(piece string) {
			w.event("content_block_delta", `"index": 0, "delta": %s`, textBlock{"text_delta", piece})
		})
	}
	w.event("content_block_stop", `"index": 0`)
	w.event("message_delta", `"delta": {"stop_reason": %s}, "usage": %s`, stopReason, tokens)
	w.event("message_stop", "")
}

func useTool(w *response, name string, input toolInput) {
	w.event("content_block_start", `"index": 0, "content_block": {"type": "tool_use", "id": %s, "name": %s, "input": {}}`, newID("toolu"), name)
	w.event("content_block_delta", `"index": 0, "delta": {"type": "input_json_delta", "partial_json": %s}`, marshal(input))
}
