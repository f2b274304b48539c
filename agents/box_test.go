package agents

import (
	"strings"
	"testing"
)

func TestShield(t *testing.T) {
	box := PromptBox{Draft: "(.*)", BangPrefix: "\u200b"}
	for text, want := range map[string]string{
		"fix it": "fix it", "日本語": "日本語", "see @a": "see @a ", `a \`: `a \ `, "/clear": "/clear ", "a $": "a $ ",
		"!rm it": "\u200b!rm it", "\n !rm it": "\u200b\n !rm it", "a !b c": "a !b c",
	} {
		if got := box.Shield(text); got != want || box.Shield(got) != got {
			t.Errorf("%q became %q and then %q, want %q", text, got, box.Shield(got), want)
		}
		if got := (PromptBox{}).Shield(text); got != text {
			t.Errorf("with no box, %q became %q", text, got)
		}
	}
}

func TestCustomBox(t *testing.T) {
	own := PromptBox{Draft: "> (.*)"}
	table, err := With(map[string]Custom{
		"same": {Like: "claude"}, "other": {Like: "claude", Activity: []Rule{}}, "own": {Like: "claude", Box: &own},
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]PromptBox{"same": claudeBox(), "other": {BangPrefix: " "}, "own": own} {
		if row, _ := table.Find(name); row.Box != want {
			t.Errorf("%s has the box %+v", name, row.Box)
		}
	}
	if _, err := With(map[string]Custom{"claude": {Box: &PromptBox{Draft: "> .*"}}}); err == nil || !strings.Contains(err.Error(), "needs a group") {
		t.Errorf("a draft with no group: %v", err)
	}
}
