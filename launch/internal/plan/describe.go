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
	Workspace, Route, Session, Notify, Desktop string
	LocalForwards, RemoteForwards, Setup       []string
	// Place describes the worktree or the copy.
	Place []Row
}

// Row is one line of a description. It is left out if Text is empty.
type Row struct{ Key, Text string }

// FileRows has a row for each of files.
func FileRows(key string, files []string) (rows []Row) {
	for _, file := range files {
		rows = append(rows, Row{key, Quote(file)})
	}
	return rows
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
	for _, r := range s.Place {
		row(r.Key, r.Text)
	}
	row("command", cmp.Or(strings.Join(quoted(p.Argv), " "), "(a login shell)"))
	row("pty", map[bool]string{true: "yes", false: "no"}[p.TTY])
	row("session", s.Session)
	row("notify", s.Notify)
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

// Quote shows where a word ends, and keeps control characters off the terminal.
func Quote(word string) string {
	if !utf8.ValidString(word) || strings.ContainsFunc(word, unicode.IsControl) {
		return strconv.Quote(word)
	}
	return shellword.Quote(word)
}

func quoted(words []string) (shown []string) {
	for _, word := range words {
		shown = append(shown, Quote(word))
	}
	return shown
}
