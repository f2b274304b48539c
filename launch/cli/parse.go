package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/alecthomas/kong"
)

// Parse fills the grammar's struct from a line's flags and words.
func (g *Grammar) Parse(line Line) error {
	// Put the flags first, since kong fills a list only from words that stand together.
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
		return BadUsage("%w", err).WithHint(unsetHint)
	case err != nil:
		return BadUsage("%w", err).WithHint(g.helpHint())
	}
	return nil
}

const unsetHint = "if it came from a shell variable, check that the variable is set"

func (g *Grammar) checkFlag(f Flag) error {
	switch {
	case f.model == nil:
		return BadUsage("unknown flag %s", Shorten(f.Spelt)).WithHint(Suggest(f.Spelt, g.longFlags(), g.helpHint()))
	case f.lacksValue():
		return BadUsage("%s needs a value", f.Spelt).WithHint(fmt.Sprintf("write --%s=%s", f.Name, placeholder(f.model.Value)))
	case f.hasValue && f.model.IsBool():
		return BadUsage("%s takes no value", f.Spelt).WithHint("write " + f.Spelt + " alone")
	}
	return nil
}

func (g *Grammar) checkWords(words []string) error {
	for i, word := range words {
		switch arg := g.argument(i); {
		case arg == nil:
			return BadUsage("unexpected argument %q", Shorten(word)).WithHint("usage: " + g.Synopsis())
		case word == "" && !arg.IsSlice():
			return BadUsage("the %s is empty", noun(arg)).WithHint(unsetHint)
		case !arg.IsSlice():
			if err := checkChoice(arg, word); err != nil {
				return BadUsage("%w", err).WithHint(Suggest(word, choices(placeholder(arg)), "usage: "+g.Synopsis()))
			}
		}
	}
	if next := g.argument(len(words)); next != nil && next.Required && next.Position == len(words) {
		return BadUsage("the %s is missing", noun(next)).WithHint("usage: " + g.Synopsis())
	}
	return nil
}

// noun is what a message calls a positional argument.
func noun(arg *kong.Positional) string {
	switch placeholder(arg) {
	case "WS":
		return "workspace"
	case "NAME":
		return "session's name"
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
