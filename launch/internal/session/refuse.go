package session

import (
	"cmp"

	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
)

// RefuseIfRunning refuses verb if sessions run in the place named label, or if listing them failed with err.
// address spells the workspace for dl end.
func RefuseIfRunning(verb guard.Verb, label, address string, running []Session, err error) error {
	switch {
	case err != nil:
		return fault.New(fault.Failed, "cannot tell whether a session runs in %s: %s", label, cmp.Or(err.Error(), "interrupted")).
			WithHint("add --force to " + string(verb) + " it all the same")
	case len(running) > 0:
		return fault.New(fault.Failed, "cannot %s %s while a session runs there: %s", verb, label, Names(running)).
			WithHint("end it with dl end " + address + " " + running[0].Name + ", or add --force")
	}
	return nil
}
