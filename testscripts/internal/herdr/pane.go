// Package herdr gives a test one pane of the session manager herdr, or of a
// stand-in for it. Both are driven through herdr's socket, so one test serves both.
//
// Start with [StartStandIn] or [StartReal].
package herdr

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"sync"
)

// Commander prepares a program to run in a test's environment.
type Commander func(name string, args ...string) *exec.Cmd

// Pane is a pane with a shell in it.
type Pane struct {
	// Socket is herdr's, and ID names the pane there.
	Socket, ID string
	stop       func() error
	events     net.Conn

	mu      sync.Mutex // guards the two below
	state   string
	changes []string
}

// Params has the fields of every request that the tests or dl make.
type Params struct {
	PaneID string `json:"pane_id,omitempty"`
	Target string `json:"target,omitempty"`
	Text   string `json:"text,omitempty"`
	Name   string `json:"name,omitempty"`
	Label  string `json:"label,omitempty"`
	Source string `json:"source,omitempty"`

	Seq          int64             `json:"seq,omitempty"`
	Agent        string            `json:"agent,omitempty"`
	State        string            `json:"state,omitempty"`
	Title        string            `json:"title,omitempty"`
	DisplayAgent string            `json:"display_agent,omitempty"`
	StateLabels  map[string]string `json:"state_labels,omitempty"`
	TTL          int64             `json:"ttl_ms,omitempty"`

	Subscriptions []subscription `json:"subscriptions,omitempty"`
}

type subscription struct {
	Type   string `json:"type"`
	PaneID string `json:"pane_id"`
}

type request struct {
	ID     string `json:"id"`
	Method string `json:"method"`
	Params Params `json:"params"`
}

// Info is what herdr says of a pane or of its agent.
type Info struct {
	PaneID       string            `json:"pane_id"`
	Agent        string            `json:"agent,omitempty"`
	Status       string            `json:"agent_status"`
	Name         string            `json:"name,omitempty"`
	Label        string            `json:"label,omitempty"`
	Title        string            `json:"title,omitempty"`
	DisplayAgent string            `json:"display_agent,omitempty"`
	StateLabels  map[string]string `json:"state_labels,omitempty"`
}

// State is the Status, with a finished turn that nobody has looked at counted as idle.
func (i Info) State() string {
	if i.Status == "done" {
		return "idle"
	}
	return i.Status
}

// Result has the fields of every answer.
type Result struct {
	Pane     Info `json:"pane,omitzero"`
	RootPane Info `json:"root_pane,omitzero"`
	Agent    Info `json:"agent,omitzero"`
	Read     struct {
		Text string `json:"text"`
	} `json:"read,omitzero"`
	Processes struct {
		Foreground int `json:"foreground_process_group_id"`
	} `json:"process_info,omitzero"`
}

// RefusedError is herdr's answer to a request that it does not carry out.
type RefusedError struct {
	Code string `json:"code"`
}

func (r *RefusedError) Error() string { return "herdr answers " + r.Code }

type answer struct {
	ID     string        `json:"id"`
	Result *Result       `json:"result,omitempty"`
	Error  *RefusedError `json:"error,omitempty"`
}

type event struct {
	Data Info `json:"data"`
}

// Call makes a request about the pane.
func (p *Pane) Call(method string, with Params) (Result, error) {
	with.PaneID, with.Target = p.ID, p.ID
	conn, _, result, err := p.open(method, with)
	if err == nil {
		conn.Close()
	}
	return result, err
}

// open makes a request, and returns its connection with a reader of what follows the answer.
func (p *Pane) open(method string, with Params) (net.Conn, *json.Decoder, Result, error) {
	conn, err := net.Dial("unix", p.Socket)
	if err != nil {
		return nil, nil, Result{}, err
	}
	var a answer
	rest := json.NewDecoder(bufio.NewReader(conn))
	if err = json.NewEncoder(conn).Encode(request{"test", method, with}); err == nil {
		err = rest.Decode(&a)
	}
	if a.Error != nil {
		err = a.Error
	}
	if err != nil {
		conn.Close()
		return nil, nil, Result{}, fmt.Errorf("%s: %w", method, err)
	}
	return conn, rest, *a.Result, nil
}

// watch records each change of state from now on, however short, as `herdr agent wait` would see it.
func (p *Pane) watch() error {
	conn, events, _, err := p.open("events.subscribe", Params{Subscriptions: []subscription{{"pane.agent_status_changed", p.ID}}})
	if err != nil {
		return err
	}
	p.events, p.state = conn, "unknown"
	go func() {
		for e := (event{}); events.Decode(&e) == nil; e = (event{}) {
			p.mu.Lock()
			if state := e.Data.State(); state != p.state {
				p.state, p.changes = state, append(p.changes, state)
			}
			p.mu.Unlock()
		}
	}()
	return nil
}

// Changes returns the states that the pane has gone through, less those that were forgotten.
func (p *Pane) Changes() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.changes)
}

// Forget drops the first n of the Changes.
func (p *Pane) Forget(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changes = p.changes[n:]
}

// Close ends herdr, and so hangs up on the pane.
func (p *Pane) Close() error {
	var err error
	if p.events != nil {
		err = p.events.Close()
	}
	return errors.Join(err, p.stop())
}
