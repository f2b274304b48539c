package conversation

import (
	"testing"

	"aid/agents"
	"aid/launch/internal/remote"
	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	p, _, _ := newPair(t)
	joined := func(text string) string { return remote.FileScript(text).Argv[2] }
	scripts := map[string]string{"archive": joined(Archive{}.script(agents.Builtin()))}
	for _, agent := range []string{"claude", "codex"} {
		row, _ := agents.Builtin().Find(agent)
		must(t, p.withStore(row, func(s store) error {
			scripts[agent] = joined(s.script(query{below: true}))
			return nil
		}))
	}
	shtest.Check(t, scripts)
}
