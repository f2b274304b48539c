package setup

import (
	"context"
	"fmt"
	"slices"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/plan"
	"aid/sshhop/shellword"
)

// Files is a launch's need that the workspace have the user's files.
type Files struct {
	sender Sender
	// told is what the user has heard of this very set, and presumed means that it was the last to be sent.
	told     memory
	presumed bool
	// done means that this launch has sent it, or has given up.
	done bool

	// OnFailure, if it is set, is given the error if they cannot be written there, and the launch then goes on.
	OnFailure func(error)
}

// Begin looks up what the account was last sent, and reminds the user of the files that will not apply there.
func (s Sender) Begin() *Files {
	s.tellTooLarge()
	last, unchanged := s.recall()
	if !unchanged {
		return &Files{sender: s}
	}
	s.tell(last.outcome)
	return &Files{sender: s, told: last, presumed: true}
}

// Need returns it for a launch of argv. A set that has changed here is sent first. An
// unchanged one is checked by the launch, and sent again if the workspace has lost it.
func (f *Files) Need(argv []string) plan.Need {
	s, need := f.sender, plan.Need{Kind: plan.Files}
	if addText := s.addText(argv); addText != "" {
		need.Setup = s.prelude() + addText
	}
	if !f.done {
		need.Unmet, need.Mend = !f.presumed, f.send
		need.Verify = s.prelude() + "dl_is_current " + s.Set.digest + " || " + plan.Files.Decline()
	}
	return need
}

func (f *Files) send(ctx context.Context, r plan.Refusal) error {
	s := f.sender
	done := s.UI.Progress("sending your instructions to " + s.Label)
	d, err := s.sync(ctx, r.Plan.Command())
	done()
	switch {
	case err == nil:
		// The check also fails while another launch is sending the same files.
		if f.presumed && slices.ContainsFunc(d.actions, func(a action) bool { return a.verb == "put" }) {
			s.UI.Note("your instructions were no longer in place on " + s.Label + ", so they are sent again")
		}
		s.conclude(ctx, d, f.told)
	case f.OnFailure != nil && fault.StageOf(err) == "" && ctx.Err() == nil:
		f.OnFailure(err)
	default:
		return err
	}
	f.done = true
	return nil
}

// addText returns shell code that puts the user's instructions among the arguments,
// if they are in a file that the agent does not read by itself.
func (s Sender) addText(argv []string) string {
	row := s.Set.row
	name, words, value := row.Setup.Beside, row.Setup.BesideArgs, `"$(command -p cat "$dl_at")"`
	if flag := row.Setup.BesideFlag; flag != "" && len(words) == 0 {
		name, value = flagged, `"$dl_folder"`
		words = []string{flag, agents.TextSlot + "/" + row.Setup.Beside, flag, agents.TextSlot + "/" + flagged}
	}
	insert := plan.InsertArgs(argv, row.Command, words, agents.TextSlot, value)
	if insert == "" {
		return ""
	}
	return fmt.Sprintf("dl_locate %s\n[ ! -f \"$dl_at\" ] || %s\n", shellword.Quote(name), insert)
}
