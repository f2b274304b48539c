package local

import "testing"

func TestRulesCover(t *testing.T) {
	older := rules{".gitignore": {"*.log", "!keep.log", "data/"}, "web/.gitignore": {"dist"}}
	for _, test := range []struct {
		name     string
		top, web []string
		other    []string
		want     bool
	}{
		{"the same", []string{"*.log", "!keep.log", "data/"}, []string{"dist"}, nil, true},
		{"more patterns", []string{"a", "*.log", "b", "!keep.log", "data/", "c"}, []string{"dist"}, []string{"tmp"}, true},
		{"a pattern less", []string{"*.log", "!keep.log"}, []string{"dist"}, nil, false},
		{"a file less", []string{"*.log", "!keep.log", "data/"}, nil, nil, false},
		{"another order", []string{"*.log", "data/", "!keep.log"}, []string{"dist"}, nil, false},
		{"a new exception", []string{"*.log", "!keep.log", "data/", "!b.log"}, []string{"dist"}, nil, false},
		{"an exception in a new file", []string{"*.log", "!keep.log", "data/"}, []string{"dist"}, []string{"!*.log"}, false},
	} {
		now := rules{".gitignore": test.top, "web/.gitignore": test.web, "api/.gitignore": test.other}
		if got := now.covers(older); got != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}
