package desktop

import (
	"strings"
	"testing"
)

func TestChoice(t *testing.T) {
	on, off := new(true), new(false)
	for name, tc := range map[string]struct {
		choice    Choice
		variables []string
		want      string
	}{
		"defaults":           {Choice{AttendedAgent: true}, nil, "paste, browser, editor"},
		"config":             {Choice{AttendedAgent: true, Config: Switches{Paste: off, Ports: on}}, nil, "browser, ports, editor"},
		"flags over config":  {Choice{AttendedAgent: true, Flags: Switches{on, off, off, off, nil}, Config: Switches{off, on, on, on, nil}}, nil, "paste"},
		"command":            {Choice{Config: Switches{on, on, on, on, []string{"a.test"}}}, nil, ""},
		"command with flags": {Choice{Flags: Switches{Paste: off, Ports: on}}, nil, "ports"},
		"this machine":       {Choice{Local: true, AttendedAgent: true, Flags: Switches{on, on, on, on, []string{"a.test"}}}, nil, ""},
		"no editor here":     {Choice{NoEditor: true, Flags: Switches{Editor: on}}, nil, ""},
		"own VISUAL":         {Choice{AttendedAgent: true}, []string{"VISUAL"}, "paste, browser"},
		"own EDITOR":         {Choice{AttendedAgent: true}, []string{"EDITOR"}, "paste, browser"},
		"own browser":        {Choice{AttendedAgent: true}, []string{"BROWSER"}, "paste, editor"},
	} {
		if got := tc.choice.Features().ToSetUp(tc.variables).String(); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestGitHostsComeOnlyFromThisMachine(t *testing.T) {
	flags, config := Switches{GitHosts: []string{"B.test:443", "b.test"}}, Switches{GitHosts: []string{"c.test", "A.test"}}
	for want, choice := range map[string]Choice{
		"a.test b.test c.test": {Flags: flags, Config: config, LendsByConfig: true},
		"b.test":               {Flags: flags, Config: config},
		"a.test":               {Config: config, SessionGitHosts: []string{"a.test", "forged.test"}},
		"":                     {Flags: flags, Config: config, LendsByConfig: true, Local: true},
	} {
		if got := strings.Join(choice.Features().GitHosts, " "); got != want {
			t.Errorf("%+v: got %q, want %q", choice, got, want)
		}
	}
}
