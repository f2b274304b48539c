package local

import (
	"strings"
	"testing"
)

func TestPullStyle(t *testing.T) {
	for config, want := range map[string]PullStyle{
		"":                                   ByMerge,
		"pull.rebase=true":                   ByRebase,
		"pull.rebase":                        ByRebase,
		"pull.rebase=merges":                 ByRebase,
		"pull.rebase=true pull.rebase=Off":   ByMerge,
		"pull.rebase=1 branch.fix.rebase=no": ByMerge,
		"branch.fix.rebase=true":             ByRebase,
		"branch.other.rebase=true":           ByMerge,
		"pull.ff=only pull.rebase=true":      OnlyForward,
		"pull.ff=only pull.ff=true":          ByMerge,
	} {
		var c PullConfig
		for entry := range strings.FieldsSeq(config) {
			c.entries = append(c.entries, strings.Replace(entry, "=", "\n", 1))
		}
		if got := c.Style("fix"); got != want {
			t.Errorf("%q: got %d, want %d", config, got, want)
		}
	}
}
