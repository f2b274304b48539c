package herdr

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"time"

	"aid/agents"
)

// source is the name under which herdr keeps all that dl has told it.
const source = "dl"

type request struct {
	ID     string `json:"id"`
	Method string `json:"method"`
	Params params `json:"params"`
}

// params has the fields of every method that is called.
type params struct {
	PaneID string `json:"pane_id,omitempty"`
	Target string `json:"target,omitempty"`
	Source string `json:"source,omitempty"`
	// Seq makes herdr ignore a report that a later one has overtaken.
	Seq   int64           `json:"seq,omitempty"`
	Agent string          `json:"agent,omitempty"`
	State agents.Activity `json:"state,omitempty"`

	Title             string                     `json:"title,omitempty"`
	DisplayAgent      string                     `json:"display_agent,omitempty"`
	StateLabels       map[agents.Activity]string `json:"state_labels,omitempty"`
	TTL               int64                      `json:"ttl_ms,omitempty"`
	ClearTitle        bool                       `json:"clear_title,omitempty"`
	ClearDisplayAgent bool                       `json:"clear_display_agent,omitempty"`
	ClearStateLabels  bool                       `json:"clear_state_labels,omitempty"`

	ResumeArgv []string `json:"resume_argv,omitempty"`
}

// answer has the fields that are read of any answer.
type answer struct {
	Error  struct{ Code string }
	Result struct {
		Pane struct {
			Agent, Label string
			Status       string `json:"agent_status"`
		}
		Agent struct{ Name string }
	}
}

// errNotSent means that a request has surely had no effect.
var errNotSent = errors.New("herdr cannot be reached")

// call sends one request, on a connection of its own. If ctx is done, or once it is,
// it does not wait for the answer. A refusal is an answer, and no error.
func (p Pane) call(ctx context.Context, method string, with params) (a answer, err error) {
	// herdr sleeps for 100 ms if it accepts a connection with nothing to read yet, so
	// the line is made first.
	line, err := json.Marshal(request{ID: source + ":" + method, Method: method, Params: with})
	if err != nil {
		return a, errNotSent
	}
	conn, err := net.DialTimeout("unix", p.socket, sendTime)
	if err != nil {
		return a, errNotSent
	}
	defer conn.Close()
	_ = conn.SetWriteDeadline(time.Now().Add(sendTime)) // the write reports a broken connection
	if _, err := conn.Write(append(line, '\n')); err != nil {
		return a, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	err = json.NewDecoder(conn).Decode(&a)
	return a, err
}

// paneInfo is what herdr says of the pane.
type paneInfo struct {
	// agent is the pane's hint if herdr has detected that agent, and otherwise "".
	agent string
	state agents.Activity
	// name and agentName are what the user has called the pane and its agent.
	name, agentName string
}

// look asks herdr about the pane.
func (p Pane) look(ctx context.Context) (paneInfo, error) {
	a, err := p.call(ctx, "pane.get", params{PaneID: p.id})
	pane := a.Result.Pane
	info := paneInfo{name: pane.Label, state: agents.Unknown}
	if err != nil || p.Hint == "" || pane.Agent != p.Hint {
		return info, err
	}
	switch pane.Status {
	case "idle", "done":
		info.state = agents.Idle
	case "working", "blocked":
		info.state = agents.Activity(pane.Status)
	}
	a, err = p.call(ctx, "agent.get", params{Target: p.id})
	info.agent, info.agentName = p.Hint, a.Result.Agent.Name
	return info, err
}
