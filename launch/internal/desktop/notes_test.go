package desktop

import (
	"strings"
	"testing"

	"aid/launch/internal/desktop/drop"
)

func TestOfferText(t *testing.T) {
	named := func(path string, s standing) *item {
		return &item{File: drop.File{Path: "/link", Real: path}, standing: s}
	}
	for want, items := range map[string][]*item{
		"a.log from /logs":                             {named("/logs/a.log", outside)},
		"a?[2J?gol.exe from /x?y":                      {named("/x\ny/a\x1b[2J\u202egol.exe", outside)},
		"a (differs in the copy), b (not in the copy)": {named("/a", differs), named("/b", missing)},
		strings.Repeat("図", 11) + "..." + strings.Repeat("図", 7) + ".log from /": {named("/"+strings.Repeat("図", 60)+".log", outside)},
	} {
		if got := offerText(items, 0, 71); got != offerStart+want {
			t.Errorf("got %q, want %q", got, offerStart+want)
		}
	}
}
