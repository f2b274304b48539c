package testscripts

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/syntax"

	"aid/testscripts/internal/bsdhost"
)

// linuxScripts matches what only runs on Linux without saying so: the scripts for the real agents
// and for the imitation of a Mac, and the web server and client of scripts that do say so.
var linuxScripts = regexp.MustCompile(`^(agents|bsd)/|^links/(serve|fetch)\.sh$`)

// scriptFlags are those that scripts may use beyond commonFlags. GNU and macOS both have them.
var scriptFlags = []string{"cat -v", "du -c", "find -empty", "find -user", "grep -A", "grep -D", "grep -r", "ps -e", "sh -e", "sort -z", "xargs -P"}

func TestScriptsSuitAMac(t *testing.T) {
	t.Parallel()
	testdata, scripts := os.DirFS("testdata"), 0
	check(t, fs.WalkDir(testdata, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || linuxScripts.MatchString(name) {
			return err
		}
		scripts++
		text, err := fs.ReadFile(testdata, name)
		archive := txtar.Parse(text)
		if path.Ext(name) != ".txtar" {
			archive = &txtar.Archive{Files: []txtar.File{{Name: name, Data: text}}}
		}
		for _, f := range needsOfLinux(archive) {
			t.Errorf("testdata/%s: %s, in: %.100s\nmake it portable, or say that it needs Linux, as docs/dev/test-scripts.md shows", name, f.what, f.where)
		}
		return err
	}))
	if scripts == 0 {
		t.Error("found no script")
	}
}

func TestNeedsOfLinux(t *testing.T) {
	for script, want := range map[string]string{
		"exec dl box --timeout 1 -- sh -ec 'grep -rq a b' # timeout, /proc/1\nstdout 'sed -i'": "",

		"exec sed -i s/a/b/ f":                          "sed -i is not everywhere",
		"[own] ! eventually env A=b timeout 1 true":     "timeout is not on a Mac",
		"exits 1 dl box -- A=b sh -ec 'x=$(tac f)'":     "tac is not on a Mac",
		"term -b start bash -c 'exec stat -c %s f' &b&": "stat has other flags on a Mac",
		"herdr line 'a=''b''; head -n -1 f'":            "head -n refuses a count of 0",
		"exec printenv A B":                             "printenv takes one name on a Mac",
		"exec seq -s , 3":                               "seq -s ends with the separator on a Mac",
		"exec sh -c 'echo -n a'":                        "echo has an option",
		"exists /proc/1":                                "a Mac has no such path",
		"symlink a -> /bin/false":                       "a Mac has no such path",
		"host restart 'MaxSessions 1'":                  "only sshd has a config, and a Mac has the Go server",
		"-- a.sh --\nsetsid true":                       "setsid is not on a Mac",
		"-- a --\n#!/bin/sh\ncat /dev/full":             "a Mac has no such path",

		"[linux] exec sh a.sh\n-- a.sh --\ntac":                        "",
		"[!linux] skip 'why'\nexec sh a.sh\n-- a.sh --\ntac":           "",
		"exec sh a.sh\n[!linux] stop 'why'\nexec tac\n-- a.sh --\ntac": "tac is not on a Mac",
		"[inprocess] stop\nhost restart 'MaxSessions 1'":               "",
		"need tmux unshare\nexec unshare -U true":                      "",
		"[!linux] skip": "it does not say why it needs Linux",
	} {
		var got []string
		for _, f := range needsOfLinux(txtar.Parse([]byte(script))) {
			got = append(got, f.what)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

var (
	notOnAMac = regexp.MustCompile(`^(\[\S+\] )*\[(linux|!inprocess)\] `)
	// scriptWord matches a word of a script's line, or its comment.
	scriptWord = regexp.MustCompile(`#.*|('[^']*'|[^\s'#])+`)
	quotedPart = regexp.MustCompile(`'(''|[^'])*'`)
	// beforeProgram and beforeShell match the words of a line before a program, and before a line for a shell.
	beforeProgram = regexp.MustCompile(`^(\[\S+\] |! )*(exec|eventually|exits \S+|(term|screen)( -\S+)? start) `)
	beforeShell   = regexp.MustCompile(`^(\[\S+\] )*(term( -\S+)?|herdr) line `)
	shellComment  = regexp.MustCompile(`(?m)(^|\s)#.*`)
)

// needsOfLinux returns what would fail on a Mac, in the part of a script that runs there.
func needsOfLinux(script *txtar.Archive) []finding {
	var c macCheck
	var run strings.Builder
	runsWhole := true
	for line := range strings.Lines(string(script.Comment)) {
		c.line = strings.TrimSpace(line)
		if leavesMac.MatchString(line) {
			c.reportIf(strings.HasPrefix(line, "[!linux]") && len(scriptWords(line)) < 3, "it does not say why it needs Linux")
			runsWhole = false
			break
		} else if notOnAMac.MatchString(line) {
			runsWhole = false
			continue
		}
		run.WriteString(line)
		c.scriptLine()
	}
	for _, file := range script.Files {
		c.line = file.Name
		if runsWhole || strings.Contains(run.String(), path.Base(file.Name)) {
			c.paths(shellComment.ReplaceAllString(string(file.Data), ""))
			c.shell(string(file.Data))
		}
	}
	return c.found
}

// scriptWords splits a line as testscript does, but leaves its variables.
func scriptWords(line string) (words []string) {
	for _, word := range scriptWord.FindAllString(line, -1) {
		if word[0] != '#' {
			words = append(words, quotedPart.ReplaceAllStringFunc(word, func(part string) string {
				return strings.ReplaceAll(part[1:len(part)-1], "''", "'")
			}))
		}
	}
	return words
}

// macCheck looks through one script.
type macCheck struct{ userlandCheck }

func (c *macCheck) scriptLine() {
	words := scriptWords(c.line)
	c.paths(strings.Join(words, " "))
	c.reportIf(strings.HasPrefix(c.line, "host restart '"), "only sshd has a config, and a Mac has the Go server")
	if before := beforeProgram.FindString(c.line); before != "" {
		c.call(words[len(strings.Fields(before)):])
	} else if before := beforeShell.FindString(c.line); before != "" {
		c.shell(strings.Join(words[len(strings.Fields(before)):], " "))
	}
}

func (c *macCheck) paths(text string) {
	c.reportIf(linuxPath.MatchString(text), "a Mac has no such path")
	c.reportIf(strings.Contains(text, "127.0.0.2"), "a Mac has only 127.0.0.1")
}

// shell checks each command of a text. What does not parse is taken for data.
func (c *macCheck) shell(text string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok {
			c.call(wordsOf(call))
		}
	}
}

// call checks a command, and any other that it runs.
func (c *macCheck) call(words []string) {
	if len(words) == 0 {
		return
	}
	switch name, args := words[0], words[1:]; {
	case name == "exec", name == "env", name == "nohup", strings.Contains(name, "="):
		c.call(args)
	case name == "-u" && len(args) > 0: // of env
		c.call(args[1:])
	case path.Base(name) == "dl":
		if dashes := slices.Index(args, "--"); dashes >= 0 {
			c.call(args[dashes+1:])
		}
	case path.Base(name) == "sh" || name == "bash":
		if len(args) > 1 && strings.HasPrefix(args[0], "-") && strings.HasSuffix(args[0], "c") {
			c.shell(args[1])
		}
	case name == "echo": // dash too reads backslashes, so a Linux run shows those
		c.reportIf(len(args) > 0 && (args[0] == "-n" || args[0] == "-e"), "echo has an option")
	case name == "printenv":
		c.reportIf(len(args) > 1, "printenv takes one name on a Mac")
	case name == "seq":
		c.reportIf(slices.Contains(args, "-s"), "seq -s ends with the separator on a Mac")
	case name == "stat":
		c.reportIf(true, "stat has other flags on a Mac")
	case slices.Contains(strings.Fields(bsdhost.LinuxOnly), name):
		c.reportIf(true, name+" is not on a Mac")
	default:
		c.flags(words)
	}
}

// flags holds a command to the product's rules for flags. A script may run any program, and has the C locale.
func (c *macCheck) flags(words []string) {
	strict := userlandCheck{inCLocale: true, line: c.line}
	strict.command(words)
	for _, f := range strict.found {
		subject, _ := strings.CutSuffix(f.what, " is not everywhere")
		isProgram := subject == words[0] || !strings.Contains(subject, " ")
		if !isProgram && !slices.Contains(scriptFlags, subject) && !strings.HasPrefix(subject, "tar needs") {
			c.found = append(c.found, f)
		}
	}
}
