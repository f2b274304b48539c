package conversation

import "testing"

func TestEachAgentSpellsAFolderItsOwnWay(t *testing.T) {
	const decomposed, composed = "/Re\u0301sume\u0301", "/R\u00e9sum\u00e9"
	for _, c := range []struct {
		layout               layout
		system, want, folder string
	}{
		{projects{}, "darwin", composed, "-R-sum-"},
		{projects{}, "Darwin", composed, "-R-sum-"},
		{projects{}, "Linux", decomposed, "-Re-sume-"},
		{rollouts{}, "Darwin", decomposed, ""},
	} {
		if got := c.layout.recorded(decomposed, c.system); got != c.want || c.layout.folder(got) != c.folder {
			t.Errorf("%T on %s: got %+q in %q", c.layout, c.system, got, c.layout.folder(got))
		}
	}
}
