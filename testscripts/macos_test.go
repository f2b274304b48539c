package testscripts

// These keep the tests able to run on a Mac, for a developer who has none.

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	linuxPath = regexp.MustCompile(`(^|[^\w./])/(proc/[^"\s]|sys/\w|dev/(shm|full)\b|bin/(true|false)\b)`)
	// leavesMac matches a line past which no Mac gets. There the hop is inprocess.
	leavesMac = regexp.MustCompile(`^\[(!linux|!netns|!userns|darwin|inprocess)\] (skip|stop)\b|^need .*(` + strings.Join(linuxTools, "|") + `)\b`)
)

// linuxInGo returns the strings that name a path of Linux's, in declarations that do not ask for the system.
// It leaves out the arguments of package strings, with which a test hides /proc from a script.
func linuxInGo(t *testing.T, text string) (found []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	check(t, err)
	for _, decl := range file.Decls {
		if source := text[decl.Pos()-1 : decl.End()-1]; strings.Contains(source, "needs.Linux(") || strings.Contains(source, "runtime.GOOS") {
			continue
		}
		ast.Inspect(decl, func(node ast.Node) bool {
			if literal, ok := node.(*ast.BasicLit); ok && linuxPath.MatchString(literal.Value) {
				found = append(found, literal.Value)
			}
			call, ok := node.(*ast.CallExpr)
			return !ok || !strings.HasPrefix(text[call.Pos()-1:], "strings.")
		})
	}
	return found
}

// eachSource calls visit with the path of each file in the module, from its root.
func eachSource(t *testing.T, visit func(path string)) {
	check(t, fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "dist"}, path):
			return fs.SkipDir
		case !entry.IsDir():
			visit(path)
		}
		return nil
	}))
}

func readSource(t *testing.T, path string) string {
	text, err := os.ReadFile("../" + path)
	check(t, err)
	return string(text)
}

func TestTestsSayWhenTheyNeedLinux(t *testing.T) {
	t.Parallel()
	// These run only on Linux, or hold the examples for this test and for TestScriptsSuitAMac.
	exempt := regexp.MustCompile(`_linux_test\.go$|^testscripts/macos(_scripts)?_test\.go`)
	eachSource(t, func(path string) {
		if !strings.HasSuffix(path, "_test.go") || exempt.MatchString(path) {
			return
		}
		for _, use := range linuxInGo(t, readSource(t, path)) {
			t.Errorf("%s: a Mac cannot run %.200s\nSee \"Linux and macOS\" in docs/dev/test-scripts.md.", path, use)
		}
	})
}

func TestFindingWhatNeedsLinux(t *testing.T) {
	for body, want := range map[string]int{
		`os.Stat("/proc/self")`:                      1,
		`needs.Linux(t, "x"); os.Stat("/proc/self")`: 0,
		`strings.ReplaceAll(s, "/proc/self", "/no")`: 0,
	} {
		if got := linuxInGo(t, "package p\nfunc a() { needs.Linux(t, ``) }\nfunc b() {"+body+"}"); len(got) != want {
			t.Errorf("found %q in %q, want %d strings", got, body, want)
		}
	}
}

// A Mac's disk would make one file of two whose names differ only by case, in a checkout and in a script's folder.
func TestSourcesSuitADiskThatFoldsCase(t *testing.T) {
	t.Parallel()
	seen := map[string]string{}
	add := func(path string) {
		for ; path != "."; path = filepath.Dir(path) {
			if other, ok := seen[strings.ToLower(path)]; ok && other != path {
				t.Errorf("%s and %s are one name on a Mac", other, path)
			}
			seen[strings.ToLower(path)] = path
		}
	}
	eachSource(t, func(path string) {
		if add(path); filepath.Ext(path) != ".txtar" {
			return
		}
		script := txtar.Parse([]byte(readSource(t, path)))
		if !slices.ContainsFunc(strings.Split(string(script.Comment), "\n"), leavesMac.MatchString) {
			for _, file := range script.Files {
				add(path + "/" + file.Name)
			}
		}
	})
}
