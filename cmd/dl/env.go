package main

import (
	"context"
	"strings"

	"aid/launch"
	"aid/launch/cli"
)

type envVerb struct {
	WS      string         `arg:""`
	Action  string         `arg:"" optional:"" placeholder:"set|unset"`
	Words   []string       `arg:"" optional:"" placeholder:"K[=V]"`
	Branch  cli.LaunchFlag `help:"the variables of the worktree for B"`
	EnvFile cli.LaunchFlag `help:"with set: save the variables of a dotenv file"`
	JSON    bool           `help:"print JSON"`
	hopFlags
}

func (v *envVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	const usage = "usage: dl env WS [--json], dl env WS set K=V..., dl env WS unset K..."
	req := v.request(v.WS)
	switch {
	case v.Flags.EnvFile != nil && v.Action != "set":
		return 0, cli.BadUsage("--env-file goes only with set").WithHint(usage)
	case v.Action == "":
		return 0, v.show(ctx, c, out, req)
	case v.JSON:
		return 0, cli.BadUsage("--json does not go with %s", v.Action).WithHint(usage)
	case len(v.Words)+len(v.Flags.EnvFile) == 0:
		return 0, cli.BadUsage("no variable to %s", v.Action).WithHint(usage)
	case v.Action == "set":
		return 0, launch.SetEnv(ctx, c, req, v.Words)
	}
	return 0, launch.UnsetEnv(ctx, c, req, v.Words)
}

func (v *envVerb) show(ctx context.Context, c launch.Caller, out *output, req launch.Request) error {
	saved, err := launch.SavedEnv(ctx, c, req)
	if err != nil {
		return err
	}
	if v.JSON {
		return printJSON(out, saved)
	}
	var b strings.Builder
	for _, variable := range saved {
		b.WriteString(variable.Name + "=" + cli.ShellLine([]string{variable.Value}))
		if variable.Branch != "" {
			b.WriteString(" # branch " + variable.Branch)
		}
		b.WriteString("\n")
	}
	return out.print(cli.Printable(b.String()))
}
