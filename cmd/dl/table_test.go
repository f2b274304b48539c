package main

import (
	"strings"
	"testing"

	"aid/launch/cli"
)

func TestPsFitsItsWidth(t *testing.T) {
	rows := [][]string{
		{"WORKSPACE", "NAME", "STATE", "ACTIVITY", "FOR", "DIRECTORY", "BRANCH", "ASKS"},
		{"box", "claude", "attached", "blocked", "12m", "/home/dev/src/services/api", "feat/the-new-login-page", strings.Repeat("実行しますか", 30)},
		{"ssh://dev@build.example.com:2222", strings.Repeat("n", 48), "ended (130)", "unknown", "-", "/srv", "-", ""},
	}
	for count, want := range map[int]string{
		2: "box        claude  attached  blocked   12m  …ervices/api  feat/the-new-lo…  実行しますか実行します…",
		3: "",
	} {
		var table [][]string
		for _, row := range rows[:count] {
			table = append(table, append([]string{}, row...))
		}
		fit(table, psWidth, psCuts())
		var printed strings.Builder
		if err := (&output{stdout: &printed}).table(table); err != nil || !strings.Contains(printed.String(), want) {
			t.Errorf("got\n%swant a row\n%s", &printed, want)
		}
		for line := range strings.SplitSeq(printed.String(), "\n") {
			if cli.Width(line) > psWidth {
				t.Errorf("%d columns: %s", cli.Width(line), line)
			}
		}
	}
}
