package config

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"aid/agents"
	"aid/launch/internal/fault"
)

func TestActivityRules(t *testing.T) {
	own := []agents.Rule{
		{Is: agents.Blocked, Screen: `\[y/n\]\z`, Unless: "quoted", Asks: `(.*\?)`},
		{Is: agents.Working, Title: "^busy"},
	}
	claude, _ := agents.Builtin().Find("claude")
	for text, want := range map[string][]agents.Rule{
		`[[agents.x.activity]]
is = "blocked"
screen = '\[y/n\]\z'
unless = "quoted"
asks = '(.*\?)'
[[agents.x.activity]]
is = "working"
title = "^busy"`: own,
		`activity = [
  { is = "blocked", screen = '\[y/n\]\z', unless = "quoted", asks = '(.*\?)' },
  { is = "working", title = "^busy" },
]`: own,
		"":              claude.Activity,
		"activity = []": nil,
	} {
		config, err := load(t, "[agents.x]\nlike = 'claude'\n"+text, "")
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, _ := config.Agents.Find("x"); !slices.Equal(got.Activity, want) {
			t.Errorf("%s: got %q, want %q", text, got.Activity, want)
		}
	}
}

func TestPromptBox(t *testing.T) {
	for _, text := range []string{"[agents.x.box]\ndraft = '>(.*)'\nclear = 'C-u'", "box = { draft = '>(.*)', clear = 'C-u' }"} {
		config, err := load(t, "[agents.x]\nlike = 'claude'\n"+text, "")
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, _ := config.Agents.Find("x"); got.Box != (agents.PromptBox{Draft: ">(.*)", Clear: "C-u"}) {
			t.Errorf("%s: got %+v", text, got.Box)
		}
	}
}

func TestActivityRefusals(t *testing.T) {
	const row, table, good = "[agents.claude]\n", "[[agents.claude.activity]]\n", "{ is = 'idle', title = 'a' },"
	for _, c := range []struct{ text, msg, hint string }{
		{table + "is = 'idle'\nscren = 'a'", `:3: key "scren"`, "did you mean screen?"},
		{row + "activity = [" + good + "\n{ titel = 'a' }]", `:3: key "titel"`, "did you mean title?"},
		{table + "is = 'idle'\ntitle = 3", ":3: this key takes no integer", ""},
		{row + "activity = ['idle']", ":2: ", ""},
		{row + "activity = [" + good + "{ is = 'idle', screen = '(' }]", "activity rule 2: error parsing regexp", ""},
		{table + "is = 'idle'\ntitle = 'a'\nunless = '(?!a)'", "activity rule 1: error parsing regexp", ""},
		{table + "is = 'busy'\ntitle = 'a'", `is = "busy", but it takes working, blocked, idle or unknown`, ""},
		{row + "box = { draf = 'a' }", `:2: key "draf"`, "did you mean draft?"},
		{row + "box = { draft = 'a' }", "box: ", ""},
		{row + "box.editor = { left = 2 }", `wrap must be "wrap-spaces"`, ""},
		{row + "box.editor = { wrap = 'hide-spaces', left = -1 }", "from 0 to 100", ""},
		{row + "box.editor = { wrap = 'hide-spaces', unless = '(' }", "box: error parsing regexp", ""},
		{row + "box.editor = { wrp = 'a' }", `key "wrp"`, "did you mean wrap?"},
		{table + "title = 'a'", `is = ""`, ""},
		{table + "is = 'idle'\nunless = 'a'", "it needs a title or a screen", ""},
		{table + "is = 'idle'\ntitle = '" + strings.Repeat("a", 1001) + "'", "a pattern is over 1000 bytes", ""},
		{row + "activity = [" + strings.Repeat(good, 33) + "]", "33 activity rules, and the limit is 32", ""},
	} {
		_, err := load(t, c.text, "")
		got, ok := errors.AsType[*fault.Error](err)
		if !ok || got.Code != fault.Usage || !strings.Contains(got.Msg, c.msg) || !strings.Contains(got.Hint, c.hint) {
			t.Errorf("%.80q: got %#v, want %q and %q", c.text, err, c.msg, c.hint)
		}
	}

	longest := "{ is = 'idle', title = '" + strings.Repeat("a", 1000) + "' },"
	if _, err := load(t, row+"activity = ["+strings.Repeat(longest, 32)+"]", ""); err != nil {
		t.Errorf("at the limits: %v", err)
	}
}
