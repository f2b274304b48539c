package desktop

import (
	"testing"

	"aid/launch/internal/cksum"
	"aid/launch/internal/desktop/channel"
	"aid/launch/internal/desktop/credentials"
	"aid/launch/internal/desktop/editor"
	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	shtest.Check(t, map[string]string{
		"setup": whole(setup(Features{Browser: true, Ports: true, Editor: true, GitHosts: []string{"git.test"}}, "place", func(tool) string { return "file" })), "enter": enterScript + "enter_folder",
		"edit": channel.AskScript + editor.Script,
		"git":  channel.AskScript + credentials.HelperScript,
		"open": channel.AskScript + openScript, "receive": receiveScript, "compare": cksum.Function + compareScript, "relay": channel.RelayScript,
	})
}
