package env

import (
	"slices"
	"strings"

	"aid/launch/internal/env/envfile"
	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/textfile"
	"aid/sshhop/environ"
)

// Asked is what a command line asks for.
type Asked struct {
	Variables Variables
	// Absent are the bare names for which the caller has no value.
	Absent []string
	// Warnings are about what an env file may not have meant.
	Warnings []string
}

// SplitCommand parts the NAME=value words at the start of argv from the command.
func SplitCommand(argv []string) (assignments, command []string) {
	n := slices.IndexFunc(argv, func(word string) bool {
		name, _, found := strings.Cut(word, "=")
		return !found || !environ.IsName(name)
	})
	if n < 0 {
		n = len(argv)
	}
	return argv[:n], argv[n:]
}

// ReadAsked reads env files, and then words. Each word is NAME=value, or a bare
// name whose value is the caller's.
func ReadAsked(machine localhost.Machine, files, words []string) (Asked, error) {
	var asked Asked
	for _, file := range files {
		if err := asked.addFile(file, machine.Abs(machine.Dir, file)); err != nil {
			return Asked{}, err
		}
	}
	for _, word := range words {
		if err := asked.addWord(word, machine.Environ); err != nil {
			return Asked{}, err
		}
	}
	asked.Variables = asked.Variables.winners()
	return asked, nil
}

// addFile reads the env file at path, which the user spelt as file.
func (a *Asked) addFile(file, path string) error {
	text, err := textfile.Read(path)
	if err != nil {
		return fault.New(fault.Usage, "cannot read %s: %w", file, err).WithHint("--env-file takes a file of NAME=value lines")
	}
	parsed, err := envfile.Parse(text)
	if err != nil {
		return fault.New(fault.Usage, "%s:%w", file, err).WithHint(`write NAME=value, NAME="value" or NAME='value'`)
	}
	for _, v := range parsed {
		a.Variables = append(a.Variables, Variable{Name: v.Name, Value: v.Value, Layer: File, File: file})
		if v.Escape != "" {
			a.Warnings = append(a.Warnings, file+": "+v.Name+" keeps "+v.Escape+
				" as two characters; write the character itself, or use single quotes if that is what you mean")
		}
	}
	return nil
}

func (a *Asked) addWord(word string, caller []string) error {
	const hint = "write NAME=value; a name takes letters, digits and _, and does not start with a digit"
	name, value, found := strings.Cut(word, "=")
	switch {
	case !environ.IsName(name) && found:
		return fault.New(fault.Usage, "%q is not a variable's name", name).WithHint(hint)
	case !environ.IsName(name):
		// The word is not repeated, since it may be a value that lost its name.
		return fault.New(fault.Usage, "a word with no = is not a variable's name").WithHint(hint)
	case !found:
		value, found = environ.Lookup(caller, name)
	}
	if found {
		a.Variables = append(a.Variables, Variable{Name: name, Value: value, Layer: CommandLine})
	} else {
		a.Absent = append(a.Absent, name)
	}
	return nil
}
