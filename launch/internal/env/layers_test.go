package env

import (
	"slices"
	"strings"
	"testing"
)

func describe(vars Variables) string {
	var words []string
	for _, v := range vars {
		words = append(words, v.Name+"="+v.Value+"("+v.Source()+")")
	}
	return strings.Join(words, " ")
}

func TestALaterLayerBeatsAnEarlierOne(t *testing.T) {
	// Each layer sets the variable of its own number, and all the higher ones.
	from := func(layer Layer, first int) (entries []string) {
		for _, name := range []string{"V1", "V2", "V3", "V4", "V5", "V6", "V7"}[first-1:] {
			entries = append(entries, name+"="+layerNames[layer][:2])
		}
		return entries
	}
	got, warnings := Layers{
		Rules:       Rules{Caller: append(from(ForwardEnv, 2), "TERM=xterm", "HERDR_PANE_ID=p1")},
		TTY:         true,
		SSHConfig:   from(SSHConfig, 1),
		Forwards:    func(name string) bool { return name[0] == 'V' },
		Credentials: []string{"V3", "V4"},
		AgentRow:    from(AgentRow, 4),
		Config:      map[string]string{"V5": "co", "V6": "co"},
		Saved:       SavedForWorkspace.fromEntries(from(SavedForWorkspace, 6)),
		Asked:       Variables{{Name: "V7", Value: "fi", Layer: File, File: "credentials"}},
	}.Merge()
	const want = "HERDR_PANE_ID=p1(pane) TERM=xterm(terminal) V1=ss(ssh config) V2=fo(forward_env) V3=fo(credentials) " +
		"V4=ag(agent) V5=co(config) V6=sa(saved) V7=fi(credentials)"
	if describe(got.Set) != want || warnings != nil {
		t.Errorf("got  %s\nwant %s\nwarnings: %q", describe(got.Set), want, warnings)
	}
	if !slices.Contains(got.Unset, "HERDR_TAB_ID") || !slices.Contains(got.Unset, "CLAUDECODE") || slices.Contains(got.Unset, "HERDR_PANE_ID") {
		t.Errorf("unset are %q, want the markers and the pane's missing variables", got.Unset)
	}
}

func TestOnlyWhatWasSetOnPurposeEarnsAWarning(t *testing.T) {
	caller := []string{"CLAUDECODE=1", "HERDR_PANE_ID=p1", "HERDR_SOCKET_PATH=/s"}
	for _, c := range []struct {
		asked      string
		local      bool
		set, warns string
	}{
		{asked: "A=1", set: "A=1 HERDR_PANE_ID=p1"},
		{asked: "HERDR_PANE_ID=p1", set: "HERDR_PANE_ID=p1"},
		{asked: "HERDR_PANE_ID=p2", set: "HERDR_PANE_ID=p1", warns: "HERDR_PANE_ID is left out"},
		{asked: "CLAUDECODE=1", set: "HERDR_PANE_ID=p1", warns: "CLAUDECODE is left out"},
		{asked: "HERDR_SOCKET_PATH=/t", set: "HERDR_PANE_ID=p1", warns: "it stays on this machine"},
		{asked: "HERDR_SOCKET_PATH=/t", local: true, set: "HERDR_PANE_ID=p1 HERDR_SOCKET_PATH=/t"},
	} {
		got, warnings := Layers{
			Rules:    Rules{Caller: caller, Local: c.local},
			Forwards: func(string) bool { return true },
			Asked:    CommandLine.fromEntries([]string{c.asked}),
		}.Merge()
		set, warned := strings.Join(got.Set.Entries(), " "), strings.Join(warnings, "; ")
		if set != c.set || !strings.Contains(warned, c.warns) || c.warns == "" && warned != "" {
			t.Errorf("%+v: got %q, and the warnings %q", c, set, warned)
		}
	}
}
