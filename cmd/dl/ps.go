package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"aid/launch"
	"aid/launch/cli"
)

type psVerb struct {
	WS   string `arg:"" optional:""`
	JSON bool   `help:"print JSON"`
	hopFlags
}

func (v *psVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	// If some places did not answer, the sessions of the others are printed before the error.
	sessions, incomplete := launch.Sessions(ctx, c, v.request(v.WS))
	if incomplete != nil && len(sessions) == 0 {
		return 0, incomplete
	}
	if v.JSON {
		return 0, cmp.Or(printJSON(out, sessions), incomplete)
	}
	slices.SortStableFunc(sessions, byUrgency)
	if err := out.table(sessionTable(sessions, psWidth, roughly)); err != nil {
		return 0, err
	}
	for _, s := range sessions {
		if s.NotifyError != "" {
			out.Warn(notifyWarning(s))
		}
	}
	if cli.IsTerminal(c.Stdout) {
		noteNextStep(out, sessions)
	}
	return 0, incomplete
}

func notifyWarning(s launch.Session) string {
	return "the notify line of " + s.Name + " on " + s.Workspace + " failed (" + s.NotifyError + "); run it there by hand to see its output"
}

// sessionTable returns a heading and a row for each session, cut to a width. spell words how long an activity has lasted.
func sessionTable(sessions []launch.Session, width int, spell func(time.Duration) string) [][]string {
	rows := [][]string{{"WORKSPACE", "NAME", "STATE", "ACTIVITY", "FOR", "DIRECTORY", "BRANCH", "ASKS"}}
	for _, s := range sessions {
		activity, lasted := s.Activity, "-"
		if s.State != "running" {
			activity = "-"
		}
		if s.Since != nil {
			lasted = spell(time.Since(*s.Since))
		}
		rows = append(rows, []string{
			s.Workspace, s.Name, stateCell(s), activity, lasted,
			cmp.Or(s.Checkout.Repository, s.Dir, "-"), cmp.Or(s.Checkout.Branch, s.Branch, "-"), asksCell(s),
		})
	}
	fit(rows, width, psCuts())
	return rows
}

// noteNextStep tells a person what to do about the first session that runs, or how to start one.
func noteNextStep(out *output, sessions []launch.Session) {
	if len(sessions) == 0 {
		out.Note(noSessions)
	}
	i := slices.IndexFunc(sessions, func(s launch.Session) bool { return s.State == "running" })
	if i < 0 {
		return
	}
	first := sessions[i]
	if first.Activity == "blocked" {
		out.Note(first.Name + " is waiting for an answer; dl peek shows its screen, and dl send --key answers")
	}
	out.Note("to attach to " + first.Name + ": " + first.Attach)
}

const (
	psWidth    = 100
	noSessions = "found no sessions; --persist or --detach on a launch starts one"
)

// psCuts make the table fit. What a command line needs, the workspace and the name, is cut last.
func psCuts() []cut {
	const workspace, name, directory, branch, asks = 0, 1, 5, 6, 7
	return []cut{
		{column: directory, width: 12, fromStart: true},
		{column: asks, width: 30},
		{column: branch, width: 16},
		{column: asks, width: 12},
		{column: directory, width: 9, fromStart: true},
		{column: branch, width: 9},
		{column: workspace, width: 16, fromStart: true},
		{column: name, width: 16},
		{column: asks, width: 4},
	}
}

// byUrgency puts the blocked sessions first.
func byUrgency(a, b launch.Session) int { return urgency(b) - urgency(a) }

func urgency(s launch.Session) int {
	if s.Activity == "blocked" {
		return 1
	}
	return 0
}

// asksCell is the agent's question, after any failure of the notify line.
func asksCell(s launch.Session) string {
	switch {
	case s.NotifyError == "":
		return s.Message
	case s.Message == "":
		return "notify failed: " + s.NotifyError
	}
	return "notify failed; " + s.Message
}

func stateCell(s launch.Session) string {
	switch {
	case s.Status != nil:
		return fmt.Sprintf("%s (%d)", s.State, *s.Status)
	case s.Attached:
		return "attached"
	}
	return s.State
}
