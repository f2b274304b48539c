// Package request is a parsed command line, and the checks that need nothing else.
// Package launch exports its types to the two programs.
package request

import (
	"path"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/spelling"
)

// Request is a command line, parsed.
type Request struct {
	Workspace string
	// Job is the NAME of a verb that acts on a copy or a worktree, or "".
	Job string
	// Argv may start with NAME=value words. With no command it means a shell.
	Argv  []string
	Flags Flags
	// Agent is nil unless aid made the line.
	Agent *Agent
}

// Persistent reports whether the flags ask for a session.
func (f Flags) Persistent() bool { return isOn(f.Persist) || f.Name != nil || f.Detach }

// HasDirectory reports whether the workspace was typed with a directory, as box:src/api is.
func (r Request) HasDirectory() bool {
	spelt, _ := spelling.Parse(r.Workspace)
	host, _ := spelt.(spelling.Host)
	return host.Dir != ""
}

// NamesPlace reports whether the line itself says where in the workspace to run.
func (r Request) NamesPlace() bool {
	return r.HasDirectory() || r.Flags.Cwd != "" || r.Flags.Branch != nil || r.Flags.Here && (r.Agent == nil || !r.Agent.HereByConfig)
}

// CheckLaunch refuses flags that cannot go together. inContainer describes the workspace, and hasPty the caller.
func (r Request) CheckLaunch(inContainer, hasPty bool) error {
	switch f := r.Flags; {
	case f.Rm && f.Persistent():
		return refuse("--rm cannot go with a persistent session", "add --no-persist, or leave out --rm and use dl rm later")
	case f.Rm && f.Branch == nil && !f.Here && !inContainer:
		return refuse("--rm removes a container, a worktree or a copy, and "+r.Workspace+" is none of them", "add --branch or --here, or leave out --rm")
	case isOn(f.Credentials) && r.Agent == nil:
		return refuse("--credentials needs an agent, and dl never guesses one", "launch with aid, or pass a variable with -e NAME")
	case isOn(f.Setup) && r.Agent == nil:
		return refuse("--setup needs an agent, and dl never guesses one", "launch with aid, or leave out --setup")
	case isOn(f.Trust) && r.Agent == nil:
		return refuse("--trust needs an agent, and dl never guesses one", "launch with aid, or leave out --trust")
	case f.Notify != nil && *f.Notify != "" && !f.Persistent():
		return refuse("--notify needs a persistent session, whose holder runs the line", "add --persist or --detach")
	case !f.Persistent():
	case f.Persist != nil && !*f.Persist:
		return refuse("--name and --detach cannot go with --no-persist", "leave out one of them")
	case f.Timeout != 0 || f.MaxOutput != 0:
		return refuse("--timeout and --max-output cannot go with a persistent session", "add --no-persist, or end it later with dl end")
	case f.Detach && len(f.LocalForward)+len(f.RemoteForward) > 0:
		return refuse("-L and -R end with dl, so they cannot go with --detach", "give them to the line that attaches")
	case !f.Detach && !f.DryRun && !hasPty:
		return refuse("a persistent session needs a pty", "run it in a terminal, or add --detach")
	}
	return nil
}

// CheckPlace refuses what cannot go with --here, --carry and --on-create.
func (r Request) CheckPlace() error {
	switch f := r.Flags; {
	case slices.Contains(f.Carry, ""):
		return refuse("--carry has an empty path", "is a shell variable unset?")
	case len(f.Carry) > 0 && !f.Here && f.Branch == nil:
		return refuse("--carry takes files to a copy or a worktree", "add --here or --branch")
	case f.NoPush && !f.Here:
		return refuse("--no-push runs in a copy as it is", "add --here")
	case f.NoPush && len(f.Carry) > 0:
		return refuse("--no-push sends nothing, so it cannot go with --carry", "leave out one of them")
	case f.OnCreate != nil && *f.OnCreate != "" && !f.Here && f.Branch == nil:
		return refuse("--on-create runs in a new copy or worktree", "add --here or --branch")
	case !f.Here:
	case r.HasDirectory():
		return refuse("--here chooses the directory itself", "leave the directory out of "+r.Workspace)
	case path.IsAbs(f.Cwd) || strings.HasPrefix(f.Cwd, "~"):
		return refuse("--here chooses the directory itself", "give --cwd a relative path, or leave it out")
	}
	return nil
}

// CheckJob refuses a NAME that could mean nothing, or that the flags contradict.
func (r Request) CheckJob() error {
	switch {
	case r.Job == "":
		return nil
	case r.Flags.Branch != nil:
		return refuse("--branch does not go with a NAME", "leave out one of them")
	case path.IsAbs(r.Job):
		return nil
	}
	return spelling.CheckJob(r.Job)
}

func refuse(msg, hint string) error { return fault.New(fault.Usage, "%s", msg).WithHint(hint) }

func isOn(flag *bool) bool { return flag != nil && *flag }
