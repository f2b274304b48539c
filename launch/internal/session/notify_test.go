package session

import (
	"strings"
	"testing"
)

func TestANotifyLineIsNeverIgnoredInSilence(t *testing.T) {
	flag, config, off := Notify{"secret", true}, Notify{"secret", false}, Notify{"", true}
	for _, c := range []struct {
		asked             Notify
		started, notifies bool
		want              string
	}{
		{flag, true, true, ""},
		{flag, true, false, "needs dl's own holder"},
		{config, true, false, "needs dl's own holder"},
		{off, true, false, ""},
		{flag, false, true, "keeps the notify line"},
		{off, false, true, "keeps the notify line"},
		{config, false, true, ""},
		{Notify{}, false, true, ""},
		{flag, false, false, "only a new session"},
		{config, false, false, "only a new session"},
		{Notify{}, false, false, ""},
	} {
		var s Session
		s.Notifies = c.notifies
		if got := c.asked.caveat(s, c.started); !strings.Contains(got, c.want) || (got == "") != (c.want == "") || strings.Contains(got, "secret") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
