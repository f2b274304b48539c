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
	// linuxCommand is for scripts only, since a table in Go may have such words as data.
	linuxCommand = regexp.MustCompile(`(^|[\s;|&('"])((busybox|flock|getent|nproc|setsid|sha256sum|tac|unshare) |timeout \d|stat -c|sed -i |stty -F)`)
	// leavesMac matches a line past which no Mac gets.
	leavesMac = regexp.MustCompile(`^\[(!linux|!netns|!userns|darwin)\] (skip|stop)\b|^need .*(` + strings.Join(linuxTools, "|") + `)\b`)
)

// linuxInScript returns the lines of a script that only Linux can run, and a Mac would reach.
func linuxInScript(text string) (found []string) {
	guarded := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case leavesMac.MatchString(line):
			return found
		case strings.HasPrefix(line, "[linux]"):
			guarded = true
		case strings.HasPrefix(line, "-- ") && guarded:
			return found // such a line may be the one that runs a file
		case !strings.HasPrefix(line, "#") && (linuxPath.MatchString(line) || linuxCommand.MatchString(line)):
			found = append(found, line)
		}
	}
	return found
}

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
	// These run only on Linux, or hold the examples for this test.
	exempt := regexp.MustCompile(`_linux_test\.go$|^testscripts/(macos_test\.go|testdata/(agents|bsd)/|testdata/links/(serve|fetch)\.sh)`)
	eachSource(t, func(path string) {
		var found []string
		switch ext := filepath.Ext(path); {
		case exempt.MatchString(path):
		case strings.HasSuffix(path, "_test.go"):
			found = linuxInGo(t, readSource(t, path))
		case strings.HasPrefix(path, "testscripts/testdata/") && (ext == ".txtar" || ext == ".sh"):
			found = linuxInScript(readSource(t, path))
		}
		for _, use := range found {
			t.Errorf("%s: a Mac cannot run %.200s\nSee \"Linux and macOS\" in docs/dev/test-scripts.md.", path, use)
		}
	})
}

func TestFindingWhatNeedsLinux(t *testing.T) {
	for script, want := range map[string]int{
		"exec cat /proc/$PID/stat\nexec /bin/true":      2,
		"exec sh -c 'setsid sleep 1'":                   1,
		"exec sh f\n-- f --\nstat -c %a x":              1,
		"exists /proc/1\n[!linux] stop\nexists /proc/2": 1,
		"[linux] exists /proc/1\nexists /proc/2":        1,
		"[linux] exec sh f\n-- f --\ncat /proc/1":       0,
		"need tmux unshare\nexec unshare -U true":       0,
		"# no /proc/1\nexec /usr/bin/true":              0,
		"exec dl box --timeout 1s -- standins/proc/x":   0,
	} {
		if got := linuxInScript(script); len(got) != want {
			t.Errorf("found %q in %q, want %d lines", got, script, want)
		}
	}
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
