package launch

import (
	"slices"
	"strconv"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/session"
	"aid/launch/internal/setup"
)

// maxRowWord is the limit for an argument that holds an agent's prompt. aid limits
// the prompt to env.MaxWord, but the agent's row may add a flag or padding to it.
const maxRowWord = 128<<10 - 1

// line is as much of a launch as its command line alone decides.
type line struct {
	request Request
	// argv is empty for the user's shell.
	argv  []string
	asked env.Variables
	tty   bool
	// setup is nil unless the user's instructions are to be sent.
	setup *setup.Set
}

// readLine checks a launch's flags and words, and reads the files that they name.
func readLine(t target, req Request) (line, error) {
	if err := checkFlags(t, req); err != nil {
		return line{}, err
	}
	if err := checkHereFlags(t, req.Workspace); err != nil {
		return line{}, err
	}
	c, flags := t.caller, req.Flags
	assignments, argv := env.SplitCommand(req.Argv)
	asked, err := t.readAsked(assignments)
	if err != nil {
		return line{}, err
	}
	c.warnAll(asked.Warnings)
	for _, name := range asked.Absent {
		c.UI.Warn(name + " is not set here, so it is not passed on")
	}
	for i, word := range argv {
		if len(word) > env.MaxWord && (len(word) > maxRowWord || !req.Agent.mayHoldPrompt(word)) {
			return line{}, env.TooLong("argument "+strconv.Itoa(i), len(word))
		}
	}
	files, err := collectSetup(t, req.Agent)
	if err != nil {
		return line{}, err
	}
	return line{request: req, argv: argv, asked: asked.Variables, tty: c.wantsPty(flags) || flags.Detach, setup: files}, env.CheckSize(argv, asked.Variables)
}

// readAsked reads the variables of --env-file and --env, and then those of words.
func (t target) readAsked(words []string) (env.Asked, error) {
	machine := t.caller.machine()
	for _, file := range t.flags.EnvFile {
		if err := local.CheckLinks(machine, machine.Abs(machine.Dir, file)); err != nil {
			return env.Asked{}, fault.New(fault.Usage, "cannot read %s: %w", file, err).WithHint("nothing was sent")
		}
	}
	return env.ReadAsked(machine, t.flags.EnvFile, slices.Concat(t.flags.Env, words))
}

func (f Flags) persistent() bool { return valueOf(f.Persist) || f.Name != nil || f.Detach }

// checkFlags refuses flags that cannot go together, or with this workspace.
func checkFlags(t target, req Request) error {
	f := req.Flags
	switch {
	case f.Rm && f.persistent():
		return refuse("--rm cannot go with a persistent session", "add --no-persist, or leave out --rm and use dl rm later")
	case f.Rm && f.Branch == nil && !f.Here && !isContainer(t.ws):
		return refuse("--rm removes a container, a worktree or a copy, and "+req.Workspace+" is none of them", "add --branch or --here, or leave out --rm")
	case valueOf(f.Credentials) && req.Agent == nil:
		return refuse("--credentials needs an agent, and dl never guesses one", "launch with aid, or pass a variable with -e NAME")
	case valueOf(f.Setup) && req.Agent == nil:
		return refuse("--setup needs an agent, and dl never guesses one", "launch with aid, or leave out --setup")
	case f.persistent():
		return checkSessionFlags(t.caller, f)
	}
	return nil
}

// checkSessionFlags refuses flags that cannot go with a persistent session.
func checkSessionFlags(c Caller, f Flags) error {
	if f.Persist != nil && !*f.Persist {
		return refuse("--name and --detach cannot go with --no-persist", "leave out one of them")
	}
	if f.Name != nil {
		if err := session.CheckName(*f.Name); err != nil {
			return err
		}
	}
	switch {
	case f.Timeout != 0 || f.MaxOutput != 0:
		return refuse("--timeout and --max-output cannot go with a persistent session", "add --no-persist, or end it later with dl end")
	case f.Detach && len(f.LocalForward)+len(f.RemoteForward) > 0:
		return refuse("-L and -R end with dl, so they cannot go with --detach", "give them to the line that attaches")
	case !f.Detach && !f.DryRun && !c.wantsPty(f):
		return refuse("a persistent session needs a pty", "run it in a terminal, or add --detach")
	}
	return nil
}

func refuse(msg, hint string) error { return fault.New(fault.Usage, "%s", msg).WithHint(hint) }
