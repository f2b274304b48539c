package main

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"aid/agents"
	"aid/launch"
	"aid/launch/cli"
)

// request is the launch that the line asks for, with the defaults filled in. For a
// one-turn run, stdin is the text that the agent is to read.
func (o options) request(defaults launch.AgentDefaults, prompt string, args []string) (_ launch.Request, stdin string, _ error) {
	row, err := chooseAgent(o.Agent, defaults)
	if err != nil {
		return launch.Request{}, "", err
	}
	ask := agents.Ask{Prompt: prompt, Model: o.Model, Continue: o.Continue, Args: args, Print: o.Print, Yolo: defaults.Yolo && row.CanYolo()}
	if o.Yolo != nil {
		ask.Yolo = *o.Yolo
	}
	modelByConfig := o.Model == "" && defaults.Models[row.Name] != "" && row.TakesModelBeside(args)
	if modelByConfig && !o.noModel {
		ask.Model = defaults.Models[row.Name]
	}
	hereByConfig := defaults.Here && !o.Here && o.mayBeHere()
	o.Here = o.Here || hereByConfig && !o.noHere
	// Refuse a bad line before waiting for any input.
	if err := o.check(row, ask); err != nil {
		return launch.Request{}, "", err
	}
	if o.Print {
		if stdin, err = o.printStdin(row, &ask); err != nil {
			return launch.Request{}, "", err
		}
		if !o.wantsSession() {
			o.TTY = new(false) // which also rules out a configured persist
		}
	}
	argv, err := row.Argv(ask)
	return launch.Request{
		Workspace: o.WS,
		Argv:      argv,
		Flags:     withDefaults(o.Flags, defaults, row),
		Agent: &launch.Agent{
			Name:        row.Name,
			ID:          row.ID,
			Credentials: row.Credentials,
			Login:       row.Login,
			Installer:   row.Installer,
			Install:     o.Install,
			Env:         row.Env(ask),
			Model:       ask.Model,
			Yolo:        ask.Yolo || row.NeverAsks,
			YoloAsked:   o.Yolo != nil,
			HasPrompt:   prompt != "",
			Args:        args,
			Continue:    o.Continue,
			AttachOnly:  o.AttachOnly,
			CanContinue: len(row.Continue) > 0 && !o.Print, // a one-turn run leaves nothing to resume

			ModelByConfig: modelByConfig,
			HereByConfig:  hereByConfig,
		},
	}, stdin, err
}

// mayBeHere reports whether --here could be added to the line.
func (o options) mayBeHere() bool {
	o.Here = true
	return launch.Request{Workspace: o.WS, Flags: o.Flags}.CheckPlace() == nil
}

// check refuses a line that asks the agent for what it cannot do.
func (o options) check(row agents.Agent, ask agents.Ask) error {
	switch _, err := row.Argv(ask); {
	case errors.Is(err, agents.ErrContinueSubcommand):
		return cli.BadUsage("%w", err).WithHint("for one more turn, use -p --continue in place of the subcommand")
	case err != nil:
		return cli.BadUsage("%w", err).WithHint(listHint)
	case row.NeverAsks && o.Yolo != nil && !*o.Yolo:
		return cli.BadUsage("%s cannot ask for approval, as --no-yolo wants", row.Name).WithHint(listHint)
	case o.Trust != nil && *o.Trust && !row.CanTrust():
		return cli.BadUsage("no way is known to tell %s that a folder is trusted", row.Name).WithHint("leave out --trust, and answer if it asks")
	case o.Install && row.Installer == "":
		return cli.BadUsage("no installer is known for %s", row.Name).
			WithHint("install it in the workspace yourself, and leave out --install")
	}
	return nil
}

const listHint = "aid --list shows what each agent can do"

func chooseAgent(flag string, defaults launch.AgentDefaults) (agents.Agent, error) {
	name, source := cmp.Or(flag, defaults.Agent), ""
	if flag == "" && defaults.AgentSource != "" {
		source = " in " + defaults.AgentSource
	}
	row, ok := defaults.Table.Find(name)
	if !ok {
		return row, cli.BadUsage("unknown agent %q%s", cli.Shorten(name), source).
			WithHint(cli.Suggest(name, defaults.Table.Names(), "aid --list shows the agents"))
	}
	return row, nil
}

// withSession returns the defaults for a line that returns to a session. agent is the one that
// this machine last saw in it, or "". If that is wrong, dl runs the line again with the right one.
func withSession(defaults launch.AgentDefaults, agent string) launch.AgentDefaults {
	if _, known := defaults.Table.Find(agent); known {
		defaults.Agent = agent
	}
	return defaults
}

// withDefaults turns on --persist, --credentials and --setup where the config asks
// for them and the command line does not say. It skips a default that cannot work in
// this launch, such as persistence without a pty.
func withDefaults(flags launch.Flags, defaults launch.AgentDefaults, row agents.Agent) launch.Flags {
	if defaults.Persist && !flags.Rm && !flags.Batch && flags.Timeout == 0 && flags.MaxOutput == 0 && hasPty(flags) {
		flags.Persist = cmp.Or(flags.Persist, new(true))
	}
	if defaults.Credentials && slices.ContainsFunc(row.Credentials, func(name string) bool { return os.Getenv(name) != "" }) {
		flags.Credentials = cmp.Or(flags.Credentials, new(true))
	}
	if defaults.Setup && row.HasSetup() {
		flags.Setup = cmp.Or(flags.Setup, new(true))
	}
	return flags
}

func hasPty(flags launch.Flags) bool {
	if flags.TTY != nil {
		return *flags.TTY
	}
	return cli.IsTerminal(os.Stdin) && cli.IsTerminal(os.Stdout)
}
