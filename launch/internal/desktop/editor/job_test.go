package editor

import (
	"testing"

	"aid/sshhop/shlib"
	"aid/sshhop/shlib/shtest"
)

func TestAnEditorThatStopsIsResumedUnderBash3(t *testing.T) {
	const editor = `kill -STOP $$; exit`
	if status := shtest.RunInBash3(t, t.TempDir(), "-c", shlib.JobControl()+jobScript, "dl-editor", editor, "7"); status != 7 {
		t.Errorf("the status is %d", status)
	}
}
