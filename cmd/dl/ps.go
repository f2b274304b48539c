package main

import (
	"context"
	"strconv"

	"aid/launch"
)

type psVerb struct {
	WS   string `arg:"" optional:""`
	JSON bool   `help:"print JSON"`
	hopFlags
}

func (v *psVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	sessions, err := launch.Sessions(ctx, c, v.request(v.WS))
	if err != nil {
		return 0, err
	}
	if v.JSON {
		return 0, printJSON(out, sessions)
	}
	rows := [][]string{{"WORKSPACE", "NAME", "STATE", "STARTED", "DIRECTORY", "ATTACH WITH"}}
	for _, s := range sessions {
		state := s.State
		if s.Status != nil {
			state += " (" + strconv.Itoa(*s.Status) + ")"
		} else if s.Attached {
			state = "attached"
		}
		rows = append(rows, []string{s.Workspace, s.Name, state, ago(s.Created), s.Dir, s.Attach})
	}
	return 0, out.table(rows)
}
