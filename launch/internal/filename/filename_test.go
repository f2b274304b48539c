package filename

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestClash(t *testing.T) {
	apfs, exact := Folding{Case: true, Form: true}, Folding{Form: true}
	for _, c := range []struct {
		disk                         Folding
		kept, written, deleted, want string
	}{
		{apfs, "README", "readme", "", `"README" and "readme"`},
		{apfs, "", "a README readme", "", `"README" and "readme"`},
		{Folding{}, "README", "readme", "", ""},
		{exact, "README", "readme", "", ""},
		{exact, "\u00e9", "e\u0301", "", `"\u00e9" and "e\u0301"`},
		{Folding{Case: true}, "\u00e9", "e\u0301", "", ""},
		{apfs, "\u00c9", "e\u0301", "", "\"\u00c9\" and \"e\u0301\""},
		{apfs, "Straße", "STRASSE", "", `"Straße" and "STRASSE"`},
		{apfs, "a\xfe", "a\xff", "", ""},
		{apfs, "Docs/a", "docs/b", "", ""},
		{apfs, "Docs/a", "docs/a", "", `"Docs/a" and "docs/a"`},
		{apfs, "Docs/a/b", "docs", "", `"Docs" and "docs"`},
		{apfs, "link", "LINK/a/b", "", `"link" and "LINK"`},
		{apfs, "other", "readme", "README", ""},
		{apfs, "README", "", "readme", `"README" and "readme"`},
		{apfs, "README readme", "other", "", ""},
		{apfs, "README", "README", "", ""},
	} {
		got := ""
		if found := c.disk.Clash(Change{strings.Fields(c.kept), strings.Fields(c.written), strings.Fields(c.deleted)}); found != (Clash{}) {
			got = found.String()
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// This holds on any disk, and on a Mac's it shows the spelling being mended.
func TestRealAgreesWithProbe(t *testing.T) {
	top, err := Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	want, disk := filepath.Join(top, "src", "Re\u0301sume\u0301"), Probe(top)
	if err := os.MkdirAll(want, 0o700); err != nil {
		t.Fatal(err)
	}
	for typed, found := range map[string]bool{"src/Re\u0301sume\u0301": true, "Src/re\u0301sume\u0301": disk.Case, "src/R\u00e9sum\u00e9": disk.Form} {
		if got, err := Real(filepath.Join(top, typed)); (err == nil) != found || found && got != want {
			t.Errorf("%+q on %+v: got %+q, %v", typed, disk, got, err)
		}
	}
	if left, _ := os.ReadDir(top); len(left) != 1 {
		t.Errorf("the probe has left %v", left)
	}
}
