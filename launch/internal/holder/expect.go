package holder

import (
	"context"
	"slices"
	"strings"

	"aid/launch/internal/remote"
)

// CodeUnexpected is the failure of a command that did not run, because its Expected was wrong.
const CodeUnexpected remote.Code = "unexpected"

// Expected is a session that dl has chosen from an earlier listing. The check that the choice
// still holds travels with the command that acts on it, and so takes no round trip.
type Expected struct {
	Session Session
	// Among is that listing. A session that it lacks might have been the better choice.
	Among []Session
}

// args are those of expect, in store.sh.
func (e Expected) args() []string { return []string{e.Session.ID, e.Session.Name, nameList(e.Among)} }

// nameList is the argument of has_stranger.
func nameList(sessions []Session) string {
	var names strings.Builder
	for _, s := range sessions {
		names.WriteString(" " + s.Name + " ")
	}
	return names.String()
}

// Check returns a Runner like r, whose commands run only if e holds.
func (st *Store) Check(e Expected, r remote.Runner) remote.Runner {
	return remote.RunnerFunc(func(ctx context.Context, cmd remote.Command) error {
		outer := st.Command(nil, "expect", slices.Concat(e.args(), []string{"exec"}, cmd.Argv)...)
		cmd.Argv, cmd.Env = outer.Argv, slices.Concat(cmd.Env, outer.Env)
		return r.Run(ctx, cmd)
	})
}
