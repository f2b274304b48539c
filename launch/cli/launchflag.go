package cli

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"aid/launch"
)

// LaunchFlag is the type of a field that names one of [launch.Flags], for a
// command that takes only some of them. The flag is spelt and parsed as it is
// declared there, and a help tag here replaces its help text. The field holds
// nothing: the value goes to the command's Flags field.
//
//	type command struct {
//		Cwd    cli.LaunchFlag
//		Branch cli.LaunchFlag `help:"remove the worktree for B"`
//		Flags  launch.Flags   `kong:"-"`
//	}
type LaunchFlag struct{}

// bindLaunchFlag completes a flag that kong made from a LaunchFlag field of
// command, and points it at the command's Flags.
func (g *Grammar) bindLaunchFlag(flag *kong.Flag, command reflect.Value) {
	field := launchField(flag.Name)
	flag.Target = command.FieldByName("Flags").FieldByIndex(field.Index)
	flag.Short = shortName(field.Tag.Get("short"))
	flag.Tag.PlaceHolder = field.Tag.Get("placeholder")
	flag.OrigHelp = cmp.Or(flag.OrigHelp, field.Tag.Get("help"))
	if short, ok := field.Tag.Lookup("no"); ok {
		g.addOpposite(flag, short)
	}
}

// launchField finds the declaration of the launch flag with that long name.
func launchField(name string) reflect.StructField {
	bare := strings.ReplaceAll(name, "-", "")
	field, ok := reflect.TypeFor[launch.Flags]().FieldByNameFunc(func(field string) bool { return strings.EqualFold(field, bare) })
	if !ok {
		panic("cli: --" + name + " is not a launch flag")
	}
	return field
}
