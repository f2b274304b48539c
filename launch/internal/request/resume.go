package request

import (
	"cmp"
	"path/filepath"
	"strings"

	"aid/launch/internal/flagword"
	"aid/launch/internal/localhost"
	"aid/launch/internal/spelling"
)

// ResumeLine is the aid line that returns to a launch from a fresh shell, or nil
// if none would bring it back the same. session is "" for a launch that has none.
func (r Request) ResumeLine(m localhost.Machine, session string) []string {
	agent, flags := r.Agent, r.Flags
	if agent == nil {
		return nil
	}
	// Variables and the agent's own arguments may hold a secret or a prompt, so
	// they are never repeated. Only a session that still runs has them.
	if session == "" && (!agent.CanContinue || len(flags.Env)+len(flags.EnvFile)+len(agent.Args) > 0) {
		return nil
	}
	if spelling.Redact(r.Workspace) != r.Workspace {
		return nil
	}
	flags.Env, flags.EnvFile, flags.Rm, flags.Detach, flags.Verbose = nil, nil, false, false, false
	if flags.OnCreate != nil && *flags.OnCreate != "" {
		flags.OnCreate = nil
	}
	flags.Notify = nil // it may hold a secret, and a session keeps its own
	flags.Transport = cmp.Or(flags.Transport, m.Getenv("DL_TRANSPORT"))
	flags.SSHConfig = cmp.Or(flags.SSHConfig, m.Getenv("DL_SSH_CONFIG"))
	if file := flags.SSHConfig; file != "" && file != "none" && !strings.ContainsAny(file[:1], "/~") {
		flags.SSHConfig = filepath.Join(m.Dir, file)
	}
	if session != "" {
		flags.Persist, flags.Name = nil, &session
	}
	workspace := r.Workspace
	if first, _, _ := strings.Cut(workspace, "/"); first == "." || first == ".." {
		workspace = filepath.Join(m.Dir, workspace)
	}

	words := flagword.Words{"aid", workspace, "--agent=" + agent.Name}
	words.Text("--model", agent.AskedModel())
	words.When("--no-model", agent.ModelByConfig && agent.Model == "")
	words.When("--no-here", agent.HereByConfig && !flags.Here)
	words.Either("--yolo", "--no-yolo", &agent.Yolo)
	words.When("--continue", agent.CanContinue)
	return append(words, flags.Args()...)
}
