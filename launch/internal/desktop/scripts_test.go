package desktop

import (
	"testing"

	"aid/launch/internal/cksum"
	"aid/launch/internal/desktop/channel"
	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	shtest.Check(t, map[string]string{
		"setup": setup(Features{Browser: true, Ports: true}, "place", func(tool) string { return "file" }), "enter": enterScript + "enter_folder",
		"open": channel.AskScript + openScript, "receive": receiveScript, "compare": cksum.Function + compareScript, "relay": channel.RelayScript,
	})
}
