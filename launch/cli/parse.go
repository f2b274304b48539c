package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/alecthomas/kong"
)

// Parse fills the grammar's struct from a line's flags and words.
func (g *Grammar) Parse(line Line) error {
	// kong takes a list of words only in one run, so it gets the flags first.
	args := make([]string, 0, len(line.args)+1)
	for _, f := range line.Flags {
		if err := g.checkFlag(f); err != nil {
			return err
		}
		if f.hasValue {
			args = append(args, "--"+f.Name+"="+f.value)
		} else {
			args = append(args, "--"+f.Name)
		}
	}
	if err := g.checkWords(line.Words); err != nil {
		return err
	}
	// Kong.Parse would also search every field for hooks and defaults; there are none.
	ctx, err := kong.Trace(g.parser, slices.Concat(args, []string{"--"}, line.Words))
	if err == nil {
		err = ctx.Error
	}
	if err == nil {
		_, err = ctx.Apply()
	}
	switch {
	case errors.Is(err, errEmpty):
		return Usage(unsetHint, "%v", err)
	case err != nil:
		return Usage(g.helpHint(), "%v", err)
	}
	return nil
}

const unsetHint = "if it came from a shell variable, check that the variable is set"

func (g *Grammar) checkFlag(f Flag) error {
	switch {
	case f.model == nil:
		return Usage(Suggest(f.Spelt, g.longFlags(), g.helpHint()), "unknown flag %s", Shorten(f.Spelt))
	case f.lacksValue():
		return Usage(fmt.Sprintf("write --%s=%s", f.Name, placeholder(f.model.Value)), "%s needs a value", f.Spelt)
	case f.hasValue && f.model.IsBool():
		return Usage("write "+f.Spelt+" alone", "%s takes no value", f.Spelt)
	}
	return nil
}

func (g *Grammar) checkWords(words []string) error {
	for i, word := range words {
		switch arg := g.argument(i); {
		case arg == nil:
			return Usage("usage: "+g.Synopsis(), "unexpected argument %q", Shorten(word))
		case word == "" && !arg.IsSlice():
			return Usage(unsetHint, "the %s is empty", noun(arg))
		case !arg.IsSlice():
			if err := checkChoice(arg, word); err != nil {
				return Usage(Suggest(word, choices(placeholder(arg)), "usage: "+g.Synopsis()), "%v", err)
			}
		}
	}
	if next := g.argument(len(words)); next != nil && next.Required && next.Position == len(words) {
		return Usage("usage: "+g.Synopsis(), "the %s is missing", noun(next))
	}
	return nil
}

// noun is what a message calls a positional argument.
func noun(arg *kong.Positional) string {
	if placeholder(arg) == "WS" {
		return "workspace"
	}
	return arg.Name
}

func (g *Grammar) longFlags() []string {
	var names []string
	for _, flag := range g.flags() {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	}
	return names
}

func (g *Grammar) helpHint() string { return "see " + g.name + " --help" }
