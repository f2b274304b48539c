package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"aid/sshhop/shellword"
)

// Setting is what --dry-run shows around a plan. An empty field is left out.
type Setting struct {
	Workspace, Route, Branch, Session, Desktop string
	LocalForwards, RemoteForwards, Setup       []string
	Copy                                       Checkout
}

// Checkout is the one that --here would send.
type Checkout struct {
	Top string
	// Untracked and Carried files go, and Held ones stay though git does not ignore them.
	Untracked, Carried, Held []string
}

// Describe shows the plan for --dry-run. It has each variable's name and source, and no value.
func (p Plan) Describe(s Setting) string {
	var out strings.Builder
	row := func(key, text string) {
		if text != "" {
			fmt.Fprintf(&out, "%-10s %s\n", key, text)
		}
	}
	row("workspace", s.Workspace)
	row("route", s.Route)
	row("directory", strings.Join(quoted(p.Dirs), ", then "))
	if s.Copy.Top == "" {
		row("worktree", s.Branch)
	} else {
		row("copy", "of "+quoted([]string{s.Copy.Top})[0])
		row("branch", s.Branch)
	}
	rows := func(key string, files []string) {
		for _, file := range quoted(files) {
			row(key, file)
		}
	}
	rows("carry", s.Copy.Carried)
	rows("untracked", s.Copy.Untracked)
	rows("stays", s.Copy.Held)
	row("command", cmp.Or(strings.Join(quoted(p.Argv), " "), "(a login shell)"))
	row("pty", map[bool]string{true: "yes", false: "no"}[p.TTY])
	row("session", s.Session)
	row("desktop", s.Desktop)
	for _, spec := range s.LocalForwards {
		row("forward", "-L "+spec)
	}
	for _, spec := range s.RemoteForwards {
		row("forward", "-R "+spec)
	}
	for _, line := range s.Setup {
		row("setup", line)
	}
	for _, v := range p.Env.Set {
		row("variable", v.Name+" ("+v.Source()+")")
	}
	return out.String()
}

// quoted shows where each word ends, and keeps control characters off the terminal.
func quoted(words []string) []string {
	shown := make([]string, len(words))
	for i, word := range words {
		shown[i] = shellword.Quote(word)
		if !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl) {
			shown[i] = strconv.Quote(word)
		}
	}
	return shown
}
