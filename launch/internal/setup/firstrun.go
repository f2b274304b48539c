package setup

import (
	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/sshhop/shellword"
)

// SkipFirstRun returns shell code, for [sshhop.Command.Setup], that writes an agent's
// first-run file unless anything has that name. It starts no process if so. If the
// file cannot be written, the agent asks its questions.
func SkipFirstRun(first agents.FirstRun) string {
	if len(first.File) == 0 {
		return ""
	}
	return agentpath.Assign("dl_first", first.File) + `[ -e "$dl_first" ] || [ -L "$dl_first" ] || (
umask 077
set -C
[ -d "${dl_first%/*}" ] || command -p mkdir -p "${dl_first%/*}"
printf '%s\n' ` + shellword.Quote(first.Text) + ` >"$dl_first"
) 2>/dev/null
`
}
