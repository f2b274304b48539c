package session

import (
	"testing"

	"aid/launch/internal/holder"
)

func TestFitting(t *testing.T) {
	of := func(name, branch, on string, state holder.State) Session {
		return Session{Record: holder.Record{Name: name, Branch: branch}, Checkout: holder.Checkout{Branch: on}, State: state}
	}
	sessions := []Session{
		of("a", "fix", "renamed", holder.Running), of("b", "fix", "fix", holder.Ended), of("c", "", "fix", holder.Running),
		of("d", "twice", "", holder.Running), of("e", "twice", "", holder.Running), of("f", "a", "", holder.Running), of("g", "done", "", holder.Ended),
	}
	for name, want := range map[string]string{"a": "a", "fix": "a", "renamed": "a", "twice": "d, e", "done": "g", "none": ""} {
		wantEqual(t, name, Names(fitting(sessions, name)), want)
	}
}
