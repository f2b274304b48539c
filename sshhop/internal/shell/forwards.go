package shell

import (
	"fmt"

	"aid/sshhop/shellword"
	"aid/sshhop/shlib"
)

// ClearForwards is the script that makes room for remote forwards. If the
// connection that ran stale has died in silence, it ends the sshd process that still
// listens for it. It also removes each of the sockets that nothing listens on.
func ClearForwards(stale Process, sockets []string) string {
	code := shlib.Compact(shlib.Process()) + source("forwards.sh")
	if stale.Server > 1 {
		// $1 is the server of this very session.
		code += fmt.Sprintf("end_server %d %d \"$1\" %d\n", stale.Supervisor, stale.Server, serverExitWait/tick)
	}
	if len(sockets) > 0 {
		code += "remove_sockets " + shellword.Line(sockets) + "\n"
	}
	return compound(code + "exit 0\n")
}
