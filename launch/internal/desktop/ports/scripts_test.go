package ports

import (
	"testing"

	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	shtest.Check(t, map[string]string{"baseline": Baseline(), "watch": listenersScript + watchScript})
}
