package holder

import (
	_ "embed"

	"aid/sshhop"
)

//go:embed lend.sh
var lendScript string

// LendCommand is the command for [sshhop.Hop.LendAgent] that serves every session which Borrows.
func (st *Store) LendCommand(holders Set) sshhop.Command {
	call := st.CommandWith(attachScript+lendScript, holders, "lend")
	return sshhop.Command{Argv: call.Argv, Env: append(call.Env, "DL_CLIENT="+st.Client)}
}
