// Package cli is what the command lines of aid and dl have in common: parsing,
// help, completion, the picker and error reports.
//
// Start with [New]. Help and completion are read off the kong model that parses
// the line, so they cannot drift from it. Two conventions extend kong's tags:
//
//   - no:"" adds --no-NAME to a switch, and no:"T" adds -T for that as well.
//   - A placeholder such as FILE says what completes a value, and a lower-case
//     one such as a|b lists the only values allowed.
package cli

import (
	"reflect"
	"slices"
	"time"

	"github.com/alecthomas/kong"
)

// Grammar is one command's flags and arguments.
type Grammar struct {
	// name is the command as the user types it, such as "dl rm".
	name   string
	parser *kong.Kong
}

// New builds the grammar of the named command from a pointer to a struct with
// kong tags, which Parse then fills. It panics if the tags are wrong.
func New[T any](name string, target *T) *Grammar {
	g := &Grammar{name: name}
	g.parser = kong.Must(target,
		kong.KindMapper(reflect.String, kong.MapperFunc(decodeString)),
		kong.TypeMapper(reflect.TypeFor[[]string](), kong.MapperFunc(decodeStrings)),
		kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeDuration)),
		kong.PostBuild(skipInterpolation),
	)
	for _, flag := range g.flags() {
		if flag.Tag.Has("no") {
			no := g.preset("no-"+flag.Name, "do not "+flag.OrigHelp, flag, reflect.ValueOf(new(false)))
			for _, short := range flag.Tag.Get("no") {
				no.Short = short
			}
		}
	}
	return g
}

// skipInterpolation spares each start a regular expression over every help
// text. The text stays in OrigHelp.
func skipInterpolation(parser *kong.Kong) error {
	for _, flag := range parser.Model.Flags {
		flag.Help = ""
	}
	return nil
}

// Shorthands adds --VALUE as a short way to say --FLAG=VALUE, for each value.
func (g *Grammar) Shorthands(flag string, values []string) {
	of := g.lookup("--" + flag)
	for _, value := range values {
		g.preset(value, "the same as --"+flag+" "+value, of, reflect.ValueOf(value))
	}
}

// preset adds a switch that gives another flag a fixed value. The two share a
// target, so the last one on the line wins.
func (g *Grammar) preset(name, help string, of *kong.Flag, value reflect.Value) *kong.Flag {
	flag := &kong.Flag{Value: &kong.Value{
		Name: name, OrigHelp: help, Target: of.Target, Tag: &kong.Tag{}, Mapper: fixed{value},
	}}
	flag.Flag = flag
	g.parser.Model.Flags = append(g.parser.Model.Flags, flag)
	return flag
}

func (g *Grammar) flags() []*kong.Flag { return g.parser.Model.Flags }

// lookup finds a flag spelt as --name or -n.
func (g *Grammar) lookup(spelt string) *kong.Flag {
	i := slices.IndexFunc(g.flags(), func(flag *kong.Flag) bool {
		if spelt[1] == '-' {
			return spelt[2:] == flag.Name
		}
		return flag.Short != 0 && spelt[1:] == string(flag.Short)
	})
	if i < 0 {
		return nil
	}
	return g.flags()[i]
}

// argument is the positional argument that takes the nth word, if any does.
func (g *Grammar) argument(n int) *kong.Positional {
	args := g.parser.Model.Positional
	if n < len(args) {
		return args[n]
	}
	if len(args) > 0 && args[len(args)-1].IsSlice() {
		return args[len(args)-1]
	}
	return nil
}
