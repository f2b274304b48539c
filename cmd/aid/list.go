package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"aid/launch"
	"aid/launch/cli"
)

// list prints the agent table, with the user's rows.
func list() error {
	defaults, err := launch.Defaults(cli.Caller(cli.Silent{}), "")
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cli.Writer(os.Stdout), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "AGENT\tCOMMAND\tPROMPT\tMODEL\tCONTINUE\tYOLO\tINSTALL\tPRINT")
	for _, row := range defaults.Table {
		yolo := can(row.CanYolo())
		if row.NeverAsks {
			yolo = "always"
		}
		fmt.Fprintln(table, strings.Join([]string{
			row.Name, cli.Printable(cli.ShellLine(row.Command)),
			can(len(row.Prompt) > 0), can(len(row.Model) > 0), can(len(row.Continue) > 0), yolo, can(row.Installer != ""),
			can(row.CanPrint()),
		}, "\t"))
	}
	return table.Flush()
}

func can(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
