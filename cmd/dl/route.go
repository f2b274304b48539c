package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"aid/launch"
	"aid/launch/cli"
)

// command is a scanned command line, with the action that will run it.
type command struct {
	verb    *verb // nil for a launch
	action  action
	grammar *cli.Grammar
	line    cli.Line
	// verbSecond marks the order dl WS VERB.
	verbSecond bool
}

// route finds the verb, as the first word or the second. A line with none is a launch.
func route(args []string) command {
	if len(args) > 0 {
		if v := findVerb(args[0]); v != nil && !slices.ContainsFunc(args, isFromAid) {
			return v.command(args[1:], false)
		}
	}
	launcher := new(launchLine)
	grammar := cli.New("dl", launcher)
	line := grammar.Scan(args)
	if !line.Has("aid") {
		for i, word := range line.Words[:min(2, len(line.Words))] {
			if v := findVerb(word); v != nil && (i == 0 || !v.onlyFirst) {
				return v.command(line.Without(i), i == 1)
			}
		}
		if i := slices.Index(args, "--ls"); line.Has("ls") && i >= 0 {
			return findVerb("ls").command(slices.Concat(args[:i], args[i+1:]), false)
		}
	}
	launcher.args, launcher.argv = args, line.Rest
	return command{action: launcher, grammar: grammar, line: line}
}

// plainLaunch is a fast path for the commonest line: WS -- CMD..., with no flag
// but aid's hidden one. It returns nil for any other line. It skips building the grammar.
func plainLaunch(args []string) *launchLine {
	end := slices.Index(args, "--")
	if end < 1 || args[0] == "" || args[0][0] == '-' || findVerb(args[0]) != nil {
		return nil
	}
	line := &launchLine{WS: args[0], args: args, argv: args[end+1:]}
	for _, arg := range args[1:end] {
		if !isFromAid(arg) || arg == "--aid=" {
			return nil
		}
		line.Aid = append(line.Aid, strings.TrimPrefix(arg, "--aid="))
	}
	return line
}

// isFromAid reports whether arg is aid's hidden flag. aid has no verbs, so its line is
// always a launch, and a workspace of the config that is named like a verb still works there.
func isFromAid(arg string) bool { return strings.HasPrefix(arg, "--aid=") }

func findVerb(name string) *verb {
	for _, v := range verbs() {
		if v.name == name {
			return &v
		}
	}
	return nil
}

func verbNames() []string {
	var names []string
	for _, v := range verbs() {
		names = append(names, v.name)
	}
	return names
}

func (v *verb) command(args []string, second bool) command {
	action, grammar := v.build()
	return command{verb: v, action: action, grammar: grammar, line: grammar.Scan(args), verbSecond: second}
}

// parse fills the action from the line.
func (c command) parse() error {
	err := c.grammar.Parse(c.line)
	if c.verb == nil {
		return err
	}
	if taker, ok := c.action.(restTaker); ok {
		taker.takeRest(c.line.Rest)
	} else if err == nil && c.line.Rest != nil {
		err = cli.BadUsage("%s takes no command after --", c.verb.name).WithHint("usage: " + c.grammar.Synopsis())
	}
	// A line such as "dl box rm build" was probably meant as a command for the host.
	if rm, ok := c.action.(*rmVerb); ok && err == nil && c.verbSecond && rm.Name != "" {
		err = cli.BadUsage("unexpected argument %q", cli.Shorten(rm.Name)).WithHint("with a NAME the verb goes first: " + c.grammar.Synopsis())
	}
	if failure, ok := errors.AsType[*launch.Error](err); ok && c.verbSecond && len(c.line.Words) > 0 {
		failure.Hint += fmt.Sprintf("; to run a command there: dl %s -- %s", cli.Shorten(c.line.Words[0]), c.verb.name)
	}
	return err
}

// strayWords is the error for a second word that is not a verb: either a mistyped
// verb, or a command without its "--".
func strayWords(words []string) error {
	ws, second := cli.Shorten(words[0]), cli.Shorten(words[1])
	hint := fmt.Sprintf("a command goes after --, as in: dl %s -- %s", ws, second)
	if findVerb(second) != nil {
		return cli.BadUsage("%s goes before the workspace", second).WithHint("write dl " + second + " " + ws + "; " + hint)
	}
	// A verb that stands first only is no likelier than a command, as diff is than df.
	if name := cli.Nearest(second, verbNames()); name != "" && !findVerb(name).onlyFirst {
		return cli.BadUsage("unknown verb %q", second).WithHint("did you mean " + name + "? If not, " + hint)
	}
	if name := cli.Nearest(ws, verbNames()); name != "" {
		return cli.BadUsage("unknown verb %q", ws).WithHint("did you mean " + name + "? If not, " + hint)
	}
	return cli.BadUsage("unexpected argument %q", second).WithHint(hint)
}

// complete answers a Tab on the word typed after args.
func complete(args []string, typed string) *cli.Tab {
	cmd := route(args)
	tab := cmd.grammar.Complete(cmd.line, typed)
	if cmd.verb != nil || len(cmd.line.Words) > 1 || !cmd.line.AtWord(typed) {
		return tab
	}
	for _, v := range verbs() {
		if len(cmd.line.Words) == 0 || !v.onlyFirst && v.takesWorkspace() {
			tab.Offer(v.name, v.summary)
		}
	}
	return tab
}

func (v *verb) takesWorkspace() bool {
	_, grammar := v.build()
	return strings.Contains(grammar.Synopsis(), "WS")
}
