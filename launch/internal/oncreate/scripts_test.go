package oncreate

import (
	"testing"

	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	shtest.Check(t, map[string]string{"run": new(Hook).argv("")[2], "follow": followScript}, "row") // of shlib's
}
