package testscripts

import (
	"os"
	"os/exec"
	"regexp"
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

// roomMayImport lists the rooms under launch/internal, and the others that each may
// import. Any other package there is a helper, which may import no room.
var roomMayImport = map[string][]string{
	"env":          {},
	"activity":     {},
	"typing":       {"activity"},
	"place":        {"env", "plan", "repo", "workspace"},
	"job":          {"holder", "repo", "session"},
	"holder":       {"plan", "activity", "console", "screen", "typing"},
	"screen":       {},
	"console":      {"screen"},
	"predict":      {"activity", "console", "screen"},
	"repo":         {},
	"plan":         {"env"},
	"workspace":    {"env", "repo"},
	"status":       {"activity", "console"},
	"herdr":        {"status"},
	"session":      {"plan", "repo", "screen", "activity", "console", "env", "holder", "typing"},
	"pane":         {"console", "herdr", "session", "status"},
	"doctor":       {"workspace", "session", "desktop"},
	"guard":        {"repo"}, // for the type of what git finds
	"desktop":      {"console", "plan", "screen"},
	"conversation": {"env"},
	"setup":        {"plan", "repo"},
	"oncreate":     {"activity", "desktop", "holder", "plan", "repo"},
	"filecopy":     {},
	"trust":        {"plan"},
	"mirror":       {"holder", "repo", "session"},
}

// eachImport calls visit for each import of each package in the module.
func eachImport(t *testing.T, visit func(from, to string)) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "aid/...").Output()
	check(t, err)
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		for _, path := range paths[1:] {
			visit(paths[0], path)
		}
	}
}

func TestImports(t *testing.T) {
	t.Parallel()
	eachImport(t, func(importer, imported string) {
		from, to := partOf(importer), partOf(imported)
		if from == "" {
			t.Errorf("%s is outside the module's layout", importer)
		}
		if to != "" && to != from && !slices.Contains(mayImport[from], to) {
			t.Errorf("%s imports %s", importer, imported)
		}
	})
}

func TestRoomImports(t *testing.T) {
	t.Parallel()
	eachImport(t, func(importer, imported string) {
		from, to := roomOf(importer), roomOf(imported)
		_, toRoom := roomMayImport[to]
		allowed := to == from || to == "guard" || slices.Contains(roomMayImport[from], to)
		if from != "" && (toRoom && !allowed || imported == "aid/launch" || imported == "aid/launch/cli") {
			t.Errorf("%s imports %s", importer, imported)
		}
	})
}

// The console scans the output once for all its subscribers, and the holder once in the workspace.
func TestOnlyTheConsoleAndTheHolderScanOutput(t *testing.T) {
	t.Parallel()
	scans := regexp.MustCompile(`terminal\.(Scanner|Tail)\b|screen\.(New|Follow)\(`)
	// dl peek and dl send read a captured screen, which is no running command's output.
	allowed := regexp.MustCompile(`/launch/internal/(console/|screen/|holder/own/daemon/|session/(peek|submit)\.go)`)
	out, err := exec.Command("go", "list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`,
		"aid/cmd/...", "aid/launch/...", "aid/sshhop/...").Output()
	check(t, err)
	for line := range strings.Lines(string(out)) {
		file := strings.TrimSpace(line)
		source, err := os.ReadFile(file)
		check(t, err)
		if use := scans.Find(source); use != nil && !allowed.MatchString(file) {
			t.Errorf("%s uses %s; subscribe to the console instead", file, use)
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

// roomOf is the folder under launch/internal that holds a package, or "".
func roomOf(importPath string) string {
	rest, ok := strings.CutPrefix(importPath, "aid/launch/internal/")
	if !ok {
		return ""
	}
	room, _, _ := strings.Cut(rest, "/")
	return room
}
