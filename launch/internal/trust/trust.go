// Package trust spares the user an agent's question whether a folder is to be trusted.
//
// An agent that has arguments for it is given those. For any other, dl adds the folder to the agent's own
// record. [agents.Trust] describes both. Start with [Grant.Need].
package trust

import (
	"context"
	_ "embed"
	"slices"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/fault"
	"aid/launch/internal/plan"
	"aid/launch/internal/remote"
	"aid/sshhop"
	"aid/sshhop/shellword"
	"aid/sshhop/shlib"
)

//go:embed check.sh
var checkScript string

// Grant is a launch's need that its agent trust one folder.
type Grant struct {
	Agent agents.Agent
	// Folder is empty for the one in which the agent starts. New means that it has just been made.
	Folder string
	New    bool
	// FirstRun is shell code that writes the agent's record if there is none, and so must come before an edit.
	FirstRun string

	Hop *sshhop.Hop
	// Label names the workspace to the user.
	Label string
	// OnFailure, if it is set, is given the error if the record cannot be changed, and the launch then goes on.
	OnFailure func(error)

	done bool
}

// escapeFolder escapes dl_trusted for a string in double quotes. As a rule it starts no process.
const escapeFolder = `case $dl_trusted in *[\"\\]*) dl_trusted=$(printf '%s\n' "$dl_trusted" | LC_ALL=C command -p sed 's/["\\]/\\&/g') ;; esac` + "\n"

// Need returns it for a launch of argv.
func (g *Grant) Need(argv []string) plan.Need {
	row, need := g.Agent.Trust, plan.Need{Kind: plan.Trust}
	if len(row.Args) > 0 {
		need.Setup = g.findFolder() + escapeFolder + plan.InsertArgs(argv, g.Agent.Command, row.Args, agents.FolderSlot, `"$dl_trusted"`)
	} else if !g.done {
		need.Unmet, need.Mend, need.Library = g.New, g.record, []string{shlib.Compact(checkScript)}
		// The launch has a dl_file of its own.
		need.Verify = "(" + g.findFolder() + escapeFolder + findFile(row) +
			`dl_is_trusted "$dl_file" "$dl_trusted" ` + shellword.Quote(row.Key) + ") || " + plan.Trust.Decline()
	}
	return need
}

// findFolder returns shell code that sets dl_trusted to the folder as the agent spells it, with no link in it.
// The dot keeps a line feed at the end of its name.
func (g *Grant) findFolder() string {
	find := agentpath.PrintReal
	if g.Folder != "" { // dl has spelt this one, so no process is needed
		find = "cd " + shellword.Quote(g.Folder) + " && pwd -P"
	}
	return "dl_trusted=$(" + find + " && echo .) || exit\ndl_trusted=${dl_trusted%??}\n"
}

// record adds the folder to the record that the plan's agent would read.
func (g *Grant) record(ctx context.Context, r plan.Refusal) error {
	cmd := r.Plan.Command()
	at := remote.Like(g.Hop, cmd)
	err := edit(ctx, at, g.Agent.Trust, g.FirstRun+g.findFolder(), withTrust)
	if fault.StageOf(err) != "" || ctx.Err() != nil {
		return err
	}
	if g.done = true; err == nil {
		return nil
	}
	err = fault.New(fault.NoLaunch, "cannot add the folder to %s's record of trust in %s: %w", g.Agent.Name, g.Label, err).
		WithHint("mend " + g.Agent.Trust.File[len(g.Agent.Trust.File)-1] + " there, or launch with --no-trust")
	if g.OnFailure == nil {
		return err
	}
	g.OnFailure(err)
	return nil
}

// Revoke takes a folder that was removed out of the agents' records, so that a new one in its place starts with no trust.
// It sends no record that does not mention the folder.
func Revoke(ctx context.Context, at remote.Runner, table agents.Table, folder string) error {
	assign := "dl_trusted=" + shellword.Quote(folder) + "\n"
	prelude := assign + escapeFolder + `grep -qsF -e "\"$dl_trusted" "$dl_file" || exit 0` + "\n" + assign
	var seen []string
	for _, agent := range table {
		if row := agent.Trust; agent.CanTrust() && len(row.Args) == 0 && !slices.Contains(seen, findFile(row)) {
			seen = append(seen, findFile(row))
			if err := edit(ctx, at, row, prelude, withoutTrust); err != nil {
				return fault.New(fault.Failed, "%s may still trust the removed folder, since its record cannot be changed: %w", agent.Name, err)
			}
		}
	}
	return nil
}
