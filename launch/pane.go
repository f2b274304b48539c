package launch

import (
	"cmp"
	"path/filepath"
	"strings"

	"aid/launch/internal/flagword"
	"aid/launch/internal/herdr"
	"aid/launch/internal/spelling"
)

// announce labels the caller's herdr pane, and tells herdr how to bring the
// agent back, until done is called. session names the persistent session, if
// any; req.Agent must then hold that session's model and approval mode.
func announce(c Caller, req Request, label, session string) (done func()) {
	pane, ok := herdr.OwnPane(c.machine().Getenv, c.Stdin, c.Stdout, c.Stderr)
	if !ok {
		return func() {}
	}
	unlabel := pane.Label(label)
	if req.Agent == nil {
		return unlabel
	}
	stop := pane.OfferResume(req.Agent.ID, resumeArgv(c, req, session))
	return func() {
		stop()
		unlabel()
	}
}

// resumeArgv is the aid line that returns to a launch from a fresh shell, or nil
// if none would bring it back the same.
func resumeArgv(c Caller, req Request, session string) []string {
	agent, flags := req.Agent, req.Flags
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
