package git

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// git reads what quote writes, and unquote reads what git writes, for any bytes in a name.
func TestQuotingAtRandom(t *testing.T) {
	f := newFixture(t, "dash")
	random := rand.New(rand.NewPCG(1, 25))
	names, entries := map[string]bool{}, ""
	for range 2000 {
		name := []byte{"a\"'`"[random.IntN(4)]}
		for range random.IntN(8) {
			name = append(name, []byte{byte(1 + random.IntN(255)), '\\', '"', '`', '\''}[random.IntN(5)])
		}
		path := strings.ReplaceAll(string(name), "/", "-")
		names[path] = true
		entries += "100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391\t" + quote(path) + "\n"
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "entries"), []byte(entries), 0o600); err != nil {
		t.Fatal(err)
	}
	listed := f.run(dir, "git init -q && git -c core.protectNTFS=false update-index --index-info <entries && git ls-files")
	for line := range strings.Lines(listed) {
		name := unquote(strings.TrimSuffix(line, "\n"))
		if !names[name] {
			t.Errorf("%q was read as %q, which was never written", line, name)
		}
		delete(names, name)
	}
	if len(names) > 0 {
		t.Errorf("git did not list %v", names)
	}
}
