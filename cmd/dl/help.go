package main

import (
	"fmt"
	"slices"
	"strings"

	"aid/launch/cli"
)

const usage = `Examples:
  dl box                                   a login shell on an SSH host
  dl box:src/api -b feat/x -- make test    a command, in a git worktree there
  dl owner/repo@feat/x                     a shell in a container

Usage: dl [WS] [FLAGS] [-- [K=V...] CMD [ARG...]]      dl VERB --help
` + cli.Workspaces + `Ctrl-\ detaches from a persistent session.

`

func (c command) help() string {
	if c.verb != nil {
		text := fmt.Sprintf("Example:\n  %s\n\nUsage: %s\n%s%s.\n\n%s",
			c.verb.example, c.grammar.Synopsis(), strings.ToUpper(c.verb.summary[:1]), c.verb.summary[1:], c.grammar.FlagTable())
		return strings.TrimSpace(text) + "\n"
	}
	// Verbs that take the same words share them, as in stop|restart WS.
	var synopses, taken []string
	for _, v := range verbs() {
		_, grammar := v.build()
		words := strings.TrimPrefix(grammar.Synopsis(), "dl "+v.name)
		if i := slices.Index(taken, words); i >= 0 {
			synopses[i] = strings.TrimSuffix(synopses[i], words) + "|" + v.name + words
		} else {
			synopses, taken = append(synopses, v.name+words), append(taken, words)
		}
	}
	return usage + cli.Wrap("verbs", synopses) + c.grammar.FlagHelp(c.line)
}
