package testscripts

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport lists the module's parts, and the others that each may import.
var mayImport = map[string][]string{
	"cmd/aid":     {"agents", "launch"},
	"cmd/dl":      {"launch"},
	"agents":      {},
	"launch":      {"agents", "sshhop"},
	"sshhop":      {},
	"testscripts": {"agents", "launch", "sshhop"},
}

func TestImports(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "aid/...").Output()
	check(t, err)
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := partOf(paths[0])
		if from == "" {
			t.Errorf("%s is outside the module's layout", paths[0])
		}
		for _, path := range paths[1:] {
			if to := partOf(path); to != "" && to != from && !slices.Contains(mayImport[from], to) {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}

func partOf(importPath string) string {
	for part := range mayImport {
		if strings.HasPrefix(importPath+"/", "aid/"+part+"/") {
			return part
		}
	}
	return ""
}
