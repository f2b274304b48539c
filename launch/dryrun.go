package launch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"aid/launch/internal/shellword"
	"aid/launch/internal/workspace"
	"aid/sshhop/terminal"
)

// dryRun prints the plan for a line, with no variable's value. It makes nothing
// and connects to nothing.
func dryRun(ctx context.Context, t target, l line) error {
	hop, err := t.ws.Open(ctx)
	if err != nil {
		return err
	}
	defer hop.Close()
	p, err := makePlan(ctx, entered{target: t, Entry: workspace.Entry{Hop: hop}}, l)
	if err != nil {
		return err
	}

	var out strings.Builder
	row := func(key, text string) {
		if text != "" {
			fmt.Fprintf(&out, "%-10s %s\n", key, text)
		}
	}
	row("workspace", t.label())
	row("route", cmp.Or(t.ws.Info().Origin, hop.Route()))
	row("directory", strings.Join(quoted(p.dirs), ", then "))
	row("worktree", t.branch())
	row("command", cmp.Or(strings.Join(quoted(p.argv), " "), "(a login shell)"))
	row("pty", map[bool]string{true: "yes", false: "no"}[p.tty])
	if t.flags.persistent() {
		row("session", cmp.Or(valueOf(t.flags.Name), "persistent"))
	}
	for _, spec := range t.flags.LocalForward {
		row("forward", "-L "+spec)
	}
	for _, spec := range t.flags.RemoteForward {
		row("forward", "-R "+spec)
	}
	for _, v := range p.env.Set {
		row("variable", v.Name+" ("+v.Source()+")")
	}
	_, err = io.WriteString(terminal.Writer(t.caller.Stdout), out.String())
	return err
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
