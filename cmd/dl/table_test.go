package main

import (
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"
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
			if displaywidth.String(line) > psWidth {
				t.Errorf("%d columns: %s", displaywidth.String(line), line)
			}
		}
	}
}

func TestAnEmojiIsTwoColumnsAndIsNeverSplit(t *testing.T) {
	const heart, thumb = "❤\ufe0f", "👍\U0001F3FD"
	var printed strings.Builder
	err := (&output{stdout: &printed}).table([][]string{{heart, "x"}, {thumb, "x"}, {"abc", "x"}})
	if want := heart + "   x\n" + thumb + "   x\nabc  x\n"; err != nil || printed.String() != want {
		t.Errorf("got\n%swant\n%s", &printed, want)
	}
	for c, want := range map[cut]string{{width: 4}: heart + "…", {width: 4, fromStart: true}: "…" + thumb} {
		if got := c.apply(heart + thumb + heart + thumb); got != want {
			t.Errorf("%+v: got %q, want %q", c, got, want)
		}
	}
}
