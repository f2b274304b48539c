package desktop

import (
	"testing"

	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	shtest.Check(t, map[string]string{
		"setup": setup(Features{Browser: true, Ports: true}, "opener", "place"), "enter": enterScript + "enter_folder",
		"open": openScript, "receive": receiveScript, "relay": relayScript,
	})
}
