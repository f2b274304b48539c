package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"aid/launch"
)

type lsVerb struct {
	WS   string `arg:"" optional:""`
	JSON bool   `help:"print JSON"`
	hopFlags
}

func (v *lsVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	if v.WS != "" {
		return 0, v.listMade(ctx, c, out)
	}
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

func (v *lsVerb) listMade(ctx context.Context, c launch.Caller, out *output) error {
	made, err := launch.ListMade(ctx, c, v.request(v.WS))
	if err != nil {
		return err
	} else if v.JSON {
		return printJSON(out, made)
	}
	rows := [][]string{{"KIND", "REPO", "BRANCH", "SIZE", "USED", "WORK", "SESSIONS", "DIRECTORY"}}
	for _, m := range made {
		work := "saved"
		if m.Unsaved {
			work = "unsaved"
		}
		rows = append(rows, []string{
			string(m.Kind), m.Repo, cmp.Or(m.Branch, "-"), size(m.Bytes), ago(m.LastUsed), work, cmp.Or(strings.Join(m.Sessions, ","), "-"), m.Dir,
		})
	}
	return out.table(rows)
}

// size gives a count of bytes as du -h would.
func size(bytes int64) string {
	value, units := float64(bytes)/1024, "KMGT"
	for ; value >= 1024 && len(units) > 1; units = units[1:] {
		value /= 1024
	}
	if value < 10 && units[0] != 'K' {
		return fmt.Sprintf("%.1f%c", value, units[0])
	}
	return fmt.Sprintf("%.0f%c", value, units[0])
}
