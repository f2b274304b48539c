package herdr

import (
	"strings"
	"testing"
)

func TestNameOnMacOS(t *testing.T) {
	for line, want := range map[string]string{
		"":                          "",
		"/opt/bin/claude fix it":    "claude",
		"-zsh":                      "zsh",
		"/bin/sh /opt/bin/pi hello": "pi",
		"sh -i":                     "sh",
		"dl codex":                  "dl",
	} {
		if got := nameIn(strings.Fields(line)); got != want {
			t.Errorf("%q has the name %q, want %q", line, got, want)
		}
	}
}
