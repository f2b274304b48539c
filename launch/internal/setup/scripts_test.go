package setup

import (
	"testing"

	"aid/agents"
	"aid/launch/internal/remote"
	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	row, _ := agents.Builtin().Find("claude")
	prelude := Sender{Set: &Set{row: row}}.prelude()
	shtest.Check(t, map[string]string{"check": prelude + "dl_is_current", "sync": remote.FileScript(prelude + syncScript).Argv[2]})
}
