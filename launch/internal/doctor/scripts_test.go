package doctor

import (
	"testing"

	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	shtest.Check(t, map[string]string{"locate": locateScript, "identity": identityScript})
}
