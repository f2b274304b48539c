// Package pane connects a launch to the session manager's pane that it runs in. The launch
// posts what it does to a status board, and package herdr passes that on.
package pane

import (
	"cmp"
	"os"
	"strings"

	"aid/agents"
	"aid/launch/internal/console"
	"aid/launch/internal/herdr"
	"aid/launch/internal/localhost"
	"aid/launch/internal/request"
	"aid/launch/internal/session"
	"aid/launch/internal/spelling"
	"aid/launch/internal/status"
)

// Pane is a launch's own pane. The methods of a nil Pane do nothing.
type Pane struct {
	Board    *status.Board
	own      herdr.Pane
	follower *herdr.Follower // nil until Follow
	machine  localhost.Machine
	request  request.Request
	// agent is the row of the pane's agent. It has no name if there is none.
	agent agents.Agent
}

// Options is the launch that a pane is to show.
type Options struct {
	Machine               localhost.Machine
	Stdin, Stdout, Stderr *os.File
	Request               request.Request
	Agents                agents.Table
	Console               *console.Console
}

// Labels name where a launch runs: Title in full, Workspace without the branch.
type Labels struct{ Title, Workspace, Branch string }

// Find returns nil unless the caller has a pane of its own. The session manager hears nothing of it yet.
func Find(o Options) *Pane {
	own, ok := herdr.OwnPane(o.Machine.Getenv, o.Stdin, o.Stdout, o.Stderr)
	if !ok {
		return nil
	}
	asked := cmp.Or(o.Request.Agent, &request.Agent{})
	own.Hint = cmp.Or(own.Hint, asked.ID)
	p, name := &Pane{own: own, machine: o.Machine, request: o.Request}, cmp.Or(asked.Name, own.Hint)
	p.agent, _ = o.Agents.Find(name)
	if p.agent.Name = name; name == "" {
		p.Board = status.NewBoard(o.Console)
	} else {
		p.Board = status.NewAgentBoard(o.Console, p.agent.Activity)
	}
	return p
}

// Follow starts to tell the session manager of the launch. The caller must then call Leave.
func (p *Pane) Follow(at Labels, pty bool) {
	if p != nil {
		prompted := p.request.Agent != nil && p.request.Agent.HasPrompt
		p.follower = p.own.Follow(p.Board, herdr.Launch{Subject: p.subject(at), Relays: p.agent.RelayActivity, Prompted: prompted, NoPty: !pty})
	}
}

// Step posts a step that shows no progress of its own, until done is called.
func (p *Pane) Step(what string) (done func()) {
	if p == nil {
		return func() {}
	}
	return p.Board.Step(what)
}

// Started is called as a command that is not persistent starts.
func (p *Pane) Started(at Labels) {
	if p != nil {
		p.follower.Started(p.subject(at), p.request.ResumeLine(p.machine, ""))
	}
}

// Attaching is called before a session is shown. line is the command line that returns to it.
func (p *Pane) Attaching(at Labels, s session.Session, line string, note func(string)) {
	if p == nil {
		return
	}
	req := p.request
	if req.Agent != nil {
		// The line that resumes the session must ask for its model and approval mode.
		agent := *req.Agent
		agent.Model, agent.Yolo = s.Model, s.Yolo
		req.Agent = &agent
	}
	subject := p.subject(at)
	subject.Session, subject.Branch = s.Name, cmp.Or(subject.Branch, s.Branch)
	p.follower.Started(subject, req.ResumeLine(p.machine, s.Name))
	if text := p.follower.Unseen(line); text != "" && s.Agent != "" {
		note(text)
	}
}

// Leave withdraws all that the pane shows of the launch. It may be called more than once.
func (p *Pane) Leave() {
	if p != nil && p.follower != nil {
		p.follower.Close()
	}
}

func (p *Pane) subject(at Labels) herdr.Subject {
	subject := herdr.Subject{Title: at.Title, Agent: p.agent.Name, Host: at.Workspace, Branch: at.Branch}
	switch spelt, _ := spelling.Parse(at.Workspace); spelt := spelt.(type) {
	case spelling.Host:
		subject.Host, subject.Dir = spelt.Name, cmp.Or(spelt.Dir, spelt.User)
	case spelling.Repo:
		_, subject.Host, _ = strings.Cut(at.Workspace, "/") // many repositories have one owner
	case spelling.Local:
		subject.Dir = p.machine.Dir
	}
	subject.Dir = cmp.Or(p.request.Flags.Cwd, subject.Dir)
	return subject
}
