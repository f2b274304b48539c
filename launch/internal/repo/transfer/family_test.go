package transfer

import (
	"errors"
	"slices"
	"testing"
)

func TestCarryReachesIntoASubmoduleOnlyByItsPath(t *testing.T) {
	for pattern, want := range map[string][]string{
		".env":                 nil,
		"**/.env":              nil,
		"vendor/lib/":          nil,
		"vendor/library/.env":  nil,
		"vendor/lib/.env":      {"/.env"},
		"/vendor/lib/**/*.pem": {"/**/*.pem"},
		"!vendor/lib/a.pem":    {"!/a.pem"},
	} {
		if got := (Checkout{Path: "vendor/lib"}).Carry([]string{pattern}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

func TestNoMemberWritesIfAnyRefuses(t *testing.T) {
	const size = 3
	// In the last round none refuses.
	for refuser := range size + 1 {
		f := &family{}
		for range size {
			new(member).join(f)
		}
		f.run(func(m *member) error {
			if slices.Index(f.members, m) == refuser {
				return errors.New("a conflict")
			}
			return m.agree()
		})
		for i, m := range f.members {
			if i != refuser && errors.Is(m.err, errHeldBack) != (refuser < size) {
				t.Errorf("member %d refuses, and member %d gets %v", refuser, i, m.err)
			}
		}
	}
}
