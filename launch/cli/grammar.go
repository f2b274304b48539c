// Package cli is what the command lines of aid and dl have in common: parsing,
// help, completion, the picker and error reports.
//
// Start with [New]. Help and completion are read off the kong model that parses
// the line, so they cannot drift from it. Two conventions extend kong's tags:
//
//   - no:"" adds --no-NAME, which sets a flag to false or empty, and no:"T" adds -T for that as well.
//   - A placeholder such as FILE says what completes a value, and a lower-case
//     one such as a|b lists the only values allowed.
//
// A command takes all the launch flags by embedding [launch.Flags], or some of
// them by naming each in a field of type [LaunchFlag].
package cli

import (
	"reflect"
	"slices"

	"github.com/alecthomas/kong"

	"aid/launch/internal/flagword"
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
	g := &Grammar{name: name, parser: newParser(target)}
	mappers := newMappers()
	for _, arg := range g.parser.Model.Positional {
		arg.Mapper = mappers.ForNamedValue(arg.Tag.Type, arg.Target)
	}
	for _, flag := range g.flags() {
		if flag.Target.Type() == reflect.TypeFor[LaunchFlag]() {
			g.bindLaunchFlag(flag, reflect.ValueOf(target).Elem())
		} else if flag.Tag.Has("no") {
			g.addOpposite(flag, flag.Tag.Get("no"))
		}
		flag.Mapper = mappers.ForNamedValue(flag.Tag.Type, flag.Target)
	}
	return g
}

// newParser has kong read target's tags. kong's last step searches every flag
// for ${variables}, which we do not use. That would be a tenth of the work, so
// the flags are taken out of the model until kong is done.
func newParser[T any](target *T) *kong.Kong {
	var flags []*kong.Flag
	parser := kong.Must(target,
		kong.FlagNamer(flagword.Name),
		kong.TypeMapper(reflect.TypeFor[LaunchFlag](), fixed{}), // kong wants one; New replaces it
		kong.PostBuild(func(parser *kong.Kong) error {
			flags, parser.Model.Flags = parser.Model.Flags, nil
			return nil
		}),
	)
	parser.Model.Flags = flags
	return parser
}

// addOpposite adds --no-NAME, which gives a flag its zero value, or a pointer to that. short is its one-letter form, or empty.
func (g *Grammar) addOpposite(flag *kong.Flag, short string) {
	zero := reflect.Zero(flag.Target.Type())
	if zero.Kind() == reflect.Pointer {
		zero = reflect.New(zero.Type().Elem())
	}
	g.preset("no-"+flag.Name, "do not "+flag.OrigHelp, flag, zero).Short = shortName(short)
}

// Opposite adds --no-NAME for a flag that has one only in this command.
func (g *Grammar) Opposite(name string) { g.addOpposite(g.lookup("--"+name), "") }

// shortName is the letter in a tag, or 0 if the tag is empty.
func shortName(tag string) rune {
	if tag == "" {
		return 0
	}
	return []rune(tag)[0]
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
