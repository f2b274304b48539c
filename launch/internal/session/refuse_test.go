package session

import (
	"errors"
	"testing"

	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
)

func TestRefuseIfRunning(t *testing.T) {
	var s Session
	s.Name = "claude"
	for _, tc := range []struct {
		running []Session
		err     error
		want    string
	}{
		{nil, nil, ""},
		{[]Session{s}, nil, "cannot stop api while a session runs there: claude; end it with dl end ./api claude, or add --force"},
		{nil, errors.New("no link"), "cannot tell whether a session runs in api: no link; add --force to stop it all the same"},
	} {
		got := ""
		if failure := fault.From(RefuseIfRunning(guard.Stop, "api", "./api", tc.running, tc.err)); failure != nil {
			got = failure.Msg + "; " + failure.Hint
		}
		if got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
}
