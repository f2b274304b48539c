package main

import (
	"cmp"
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type lsVerb struct {
	JSON      bool `help:"print JSON"`
	SSHConfig cli.LaunchFlag
	launchFlags
}

func (v *lsVerb) run(_ context.Context, c launch.Caller, out *output) (int, error) {
	listed := launch.List(c, v.Flags.SSHConfig)
	if v.JSON {
		return 0, printJSON(out, listed)
	}
	rows := [][]string{{"NAME", "KIND", "USED", "TARGET"}}
	for _, ws := range listed {
		rows = append(rows, []string{ws.Name, ws.Kind, ago(ws.LastUsed), cmp.Or(ws.Repo, ws.Target, "-")})
	}
	return 0, out.table(rows)
}
