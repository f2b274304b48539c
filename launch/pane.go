package launch

import (
	"cmp"
	"path/filepath"
	"strings"

	"aid/launch/internal/flagword"
	"aid/launch/internal/herdr"
	"aid/launch/internal/session"
	"aid/launch/internal/spelling"
	"aid/launch/internal/status"
)

// pane connects a launch to the session manager's pane that it runs in. The launch
// posts what it does to board, and follower passes that on. With the zero value,
// nobody follows the launch, and the methods do nothing.
type pane struct {
	board    *status.Board
	follower *herdr.Follower
	request  Request
	// agent names the row of the pane's agent, or is "".
	agent string
}

// withConsole returns t with its console, and with its pane if the caller has one of its own. It must come
// before t's first hop is opened. The caller must call the pane's leave method.
func withConsole(t target, req Request) target {
	c := t.caller
	t.console = newConsole(c, req.Flags)
	own, ok := herdr.OwnPane(c.machine().Getenv, c.Stdin, c.Stdout, c.Stderr)
	if !ok {
		return t
	}
	asked := cmp.Or(req.Agent, &Agent{})
	own.Hint = cmp.Or(own.Hint, asked.ID)
	p := pane{request: req, agent: cmp.Or(asked.Name, own.Hint)}
	row, _ := t.resolver.Config.Agents.Find(p.agent)
	if p.agent == "" {
		p.board = status.NewBoard(t.console)
	} else {
		p.board = status.NewAgentBoard(t.console, row.Activity)
	}
	p.follower = own.Follow(p.board, herdr.Launch{
		Place: p.place(t), Relays: row.RelayActivity, Prompted: asked.HasPrompt, NoPty: !c.wantsPty(req.Flags),
	})

	t.pane, t.caller.UI = p, postingUI{c.UI, p.board}
	t.resolver.UI, t.resolver.Hop.Progress = t.caller.UI, t.caller.UI.Progress
	t.resolver.Hop.Question, t.resolver.Hop.InputDropped = p.board.Ask, p.board.InputDropped
	return t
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
func (p pane) started(t target) {
	if p.follower != nil {
		p.follower.Started(p.place(t), resumeArgv(t.caller, p.request, ""))
	}
}

// attaching is called before a session is shown. line is the command line that returns to it.
func (p pane) attaching(t target, s session.Session, line string) {
	if p.follower == nil {
		return
	}
	req := p.request
	if req.Agent != nil {
		// The line that resumes the session must ask for its model and approval mode.
		agent := *req.Agent
		agent.Model, agent.Yolo = s.Model, s.Yolo
		req.Agent = &agent
	}
	place := p.place(t)
	place.Session, place.Branch = s.Name, cmp.Or(place.Branch, s.Branch)
	p.follower.Started(place, resumeArgv(t.caller, req, s.Name))
	if note := p.follower.Unseen(line); note != "" && s.Agent != "" {
		t.caller.UI.Note(note)
	}
}

// leave withdraws all that the pane shows of the launch. It may be called more than once.
func (p pane) leave() {
	if p.follower != nil {
		p.follower.Close()
	}
}

func (p pane) place(t target) herdr.Place {
	info := t.ws.Info()
	place := herdr.Place{Title: t.label(), Agent: p.agent, Host: info.Label, Branch: t.branch()}
	switch spelt, _ := spelling.Parse(info.Label); spelt := spelt.(type) {
	case spelling.Host:
		place.Host, place.Dir = spelt.Name, cmp.Or(spelt.Dir, spelt.User)
	case spelling.Repo:
		_, place.Host, _ = strings.Cut(info.Label, "/") // many repositories have one owner
	case spelling.Local:
		place.Dir = t.caller.Dir
	}
	place.Dir = cmp.Or(t.flags.Cwd, place.Dir)
	return place
}

// resumeArgv is the aid line that returns to a launch from a fresh shell, or nil
// if none would bring it back the same.
func resumeArgv(c Caller, req Request, session string) []string {
	agent, flags := req.Agent, req.Flags
	if agent == nil {
		return nil
	}
	// Variables and the agent's own arguments may hold a secret or a prompt, so
	// they are never repeated. Only a session that still runs has them.
	if session == "" && (!agent.CanContinue || len(flags.Env)+len(flags.EnvFile)+len(agent.Args) > 0) {
		return nil
	}
	if spelling.Redact(req.Workspace) != req.Workspace {
		return nil
	}
	flags.Env, flags.EnvFile, flags.Rm, flags.Detach, flags.Verbose = nil, nil, false, false, false
	flags.Transport = cmp.Or(flags.Transport, c.machine().Getenv("DL_TRANSPORT"))
	flags.SSHConfig = cmp.Or(flags.SSHConfig, c.machine().Getenv("DL_SSH_CONFIG"))
	if file := flags.SSHConfig; file != "" && file != "none" && !strings.ContainsAny(file[:1], "/~") {
		flags.SSHConfig = filepath.Join(c.Dir, file)
	}
	if session != "" {
		flags.Persist, flags.Name = nil, &session
	}
	workspace := req.Workspace
	if first, _, _ := strings.Cut(workspace, "/"); first == "." || first == ".." {
		workspace = filepath.Join(c.Dir, workspace)
	}

	words := flagword.Words{"aid", workspace, "--agent=" + agent.Name}
	words.Text("--model", agent.Model)
	words.Either("--yolo", "--no-yolo", &agent.Yolo)
	words.When("--continue", agent.CanContinue)
	return append(words, flags.Args()...)
}
