package launch

import (
	"cmp"
	"strings"

	"aid/agents"
	"aid/launch/internal/console"
	"aid/launch/internal/herdr"
	"aid/launch/internal/session"
	"aid/launch/internal/spelling"
	"aid/launch/internal/status"
)

// pane connects a launch to the session manager's pane that it runs in. The launch
// posts what it does to board, and follower passes that on. The methods of a nil pane do nothing.
type pane struct {
	own      herdr.Pane
	board    *status.Board
	follower *herdr.Follower // nil until follow
	request  Request
	// agent is the row of the pane's agent. It has no name if there is none.
	agent agents.Agent
}

// findPane returns nil unless the caller has a pane of its own. The session manager hears nothing of it yet.
func findPane(c Caller, req Request, table agents.Table, shown *console.Console) *pane {
	own, ok := herdr.OwnPane(c.machine().Getenv, c.Stdin, c.Stdout, c.Stderr)
	if !ok {
		return nil
	}
	asked := cmp.Or(req.Agent, &Agent{})
	own.Hint = cmp.Or(own.Hint, asked.ID)
	p, name := &pane{own: own, request: req}, cmp.Or(asked.Name, own.Hint)
	p.agent, _ = table.Find(name)
	if p.agent.Name = name; name == "" {
		p.board = status.NewBoard(shown)
	} else {
		p.board = status.NewAgentBoard(shown, p.agent.Activity)
	}
	return p
}

// follow starts to tell the session manager of the launch. The caller must then call leave.
func (p *pane) follow(t target) {
	if p != nil {
		prompted := p.request.Agent != nil && p.request.Agent.HasPrompt
		p.follower = p.own.Follow(p.board, herdr.Launch{
			Subject: p.subject(t), Relays: p.agent.RelayActivity, Prompted: prompted, NoPty: !t.caller.wantsPty(t.flags),
		})
	}
}

// step posts a step that shows no progress of its own, until done is called.
func (p *pane) step(what string) (done func()) {
	if p == nil {
		return func() {}
	}
	return p.board.Step(what)
}

// postingUI also posts each step that shows progress to a board.
type postingUI struct {
	UI
	board *status.Board
}

func (ui postingUI) Progress(msg string) (done func()) {
	hide, unpost := ui.UI.Progress(msg), ui.board.Step(msg)
	return func() {
		hide()
		unpost()
	}
}

// started is called as a command that is not persistent starts.
func (p *pane) started(t target) {
	if p != nil {
		p.follower.Started(p.subject(t), p.request.ResumeLine(t.caller.machine(), ""))
	}
}

// attaching is called before a session is shown. line is the command line that returns to it.
func (p *pane) attaching(t target, s session.Session, line string) {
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
	subject := p.subject(t)
	subject.Session, subject.Branch = s.Name, cmp.Or(subject.Branch, s.Branch)
	p.follower.Started(subject, req.ResumeLine(t.caller.machine(), s.Name))
	if note := p.follower.Unseen(line); note != "" && s.Agent != "" {
		t.caller.UI.Note(note)
	}
}

// leave withdraws all that the pane shows of the launch. It may be called more than once.
func (p *pane) leave() {
	if p != nil && p.follower != nil {
		p.follower.Close()
	}
}

func (p *pane) subject(t target) herdr.Subject {
	info := t.ws.Info()
	subject := herdr.Subject{Title: t.label(), Agent: p.agent.Name, Host: info.Label, Branch: t.branch()}
	switch spelt, _ := spelling.Parse(info.Label); spelt := spelt.(type) {
	case spelling.Host:
		subject.Host, subject.Dir = spelt.Name, cmp.Or(spelt.Dir, spelt.User)
	case spelling.Repo:
		_, subject.Host, _ = strings.Cut(info.Label, "/") // many repositories have one owner
	case spelling.Local:
		subject.Dir = t.caller.Dir
	}
	subject.Dir = cmp.Or(t.flags.Cwd, subject.Dir)
	return subject
}
