package launch

import (
	"cmp"
	"context"
	"slices"

	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/session"
	"aid/launch/internal/setup"
	"aid/launch/internal/setup/preferences"
	"aid/launch/internal/workspace"
)

// line is as much of a launch as its command line alone decides.
type line struct {
	request Request
	// argv is empty for the user's shell.
	argv  []string
	asked env.Variables
	tty   bool
	// These are nil unless the user's instructions and preferences are to be sent.
	setup       *setup.Set
	preferences *preferences.Set
}

// readLine checks a launch's flags and words, and reads the files that they name.
func readLine(ctx context.Context, t target, req Request) (line, error) {
	c, flags := t.caller, req.Flags
	if err := cmp.Or(req.CheckLaunch(workspace.IsContainer(t.ws), c.wantsPty(flags)), req.CheckPlace()); err != nil {
		return line{}, err
	}
	if flags.Name != nil {
		if err := session.CheckName(*flags.Name); err != nil {
			return line{}, err
		}
	}
	if size := len(t.notify().Line); size > env.MaxWord {
		return line{}, env.TooLong("the notify line", size)
	}
	assignments, argv := env.SplitCommand(req.Argv)
	asked, err := t.readAsked(assignments)
	if err != nil {
		return line{}, err
	}
	fault.WarnAll(c.UI, asked.Warnings)
	for _, name := range asked.Absent {
		c.UI.Warn(name + " is not set here, so it is not passed on")
	}
	if err := env.CheckWords(argv, req.Agent.MayHoldPrompt); err != nil {
		return line{}, err
	}
	files, prefs, err := collectSetup(ctx, t, req.Agent, argv)
	if err != nil {
		return line{}, err
	}
	l := line{request: req, argv: argv, asked: asked.Variables, tty: c.wantsPty(flags) || flags.Detach, setup: files, preferences: prefs}
	return l, env.CheckSize(argv, asked.Variables)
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
