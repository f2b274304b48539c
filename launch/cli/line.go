package cli

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"aid/launch"
	"aid/sshhop/shellword"
)

// Line is a command line sorted into flags and words, in their order. Scanning never
// fails, so help and completion can work on a line that is wrong or half typed.
type Line struct {
	Flags []Flag
	// Words are the arguments that are neither flags nor their values.
	Words []string
	// Rest is what follows "--". It is nil only if there is no "--".
	Rest []string

	args   []string
	wordAt []int // each word's index in args
}

// Flag is one use of a flag.
type Flag struct {
	// Spelt is the flag as it was typed, without its value.
	Spelt string
	// Name is its long name, or empty if the grammar has no such flag.
	Name string
	// After counts the words before it.
	After int

	model    *kong.Flag
	value    string
	hasValue bool
}

func (f Flag) lacksValue() bool { return f.model != nil && !f.model.IsBool() && !f.hasValue }

// Has reports whether the line holds the flag with that long name.
func (l Line) Has(name string) bool {
	return slices.ContainsFunc(l.Flags, func(f Flag) bool { return f.Name == name })
}

// Without returns the arguments with the nth word left out.
func (l Line) Without(n int) []string {
	return slices.Concat(l.args[:l.wordAt[n]], l.args[l.wordAt[n]+1:])
}

// withWords returns the arguments with words in place of the first n words.
func (l Line) withWords(n int, words []string) []string {
	args := slices.Clone(words)
	for i, arg := range l.args {
		if !slices.Contains(l.wordAt[:min(n, len(l.wordAt))], i) {
			args = append(args, arg)
		}
	}
	return args
}

// OfferChoices gives an error that has Choices the whole line for each as its hint. command is what comes before l.
func (l Line) OfferChoices(command string, err error) error {
	failure, ok := errors.AsType[*launch.Error](err)
	if !ok || len(failure.Choices) == 0 {
		return err
	}
	var hint strings.Builder
	for _, words := range failure.Choices {
		hint.WriteString("\n  " + command + " " + shellword.Line(l.withWords(2, words)))
	}
	return failure.WithHint("run one of:" + hint.String())
}

// Scan sorts args into flags, words and what follows "--".
func (g *Grammar) Scan(args []string) Line {
	line := Line{args: args}
	for i, arg := range args {
		last := len(line.Flags) - 1
		switch {
		case arg == "--":
			line.Rest = args[i+1:]
			return line
		case len(arg) > 1 && arg[0] == '-':
			line.Flags = append(line.Flags, g.scanFlags(arg, len(line.Words))...)
		case last >= 0 && line.Flags[last].lacksValue():
			line.Flags[last].value, line.Flags[last].hasValue = arg, true
		default:
			line.Words, line.wordAt = append(line.Words, arg), append(line.wordAt, i)
		}
	}
	return line
}

// scanFlags reads --name, --name=value, or a cluster such as -vbmain.
func (g *Grammar) scanFlags(arg string, after int) []Flag {
	use := func(spelt string) Flag {
		f := Flag{Spelt: spelt, After: after, model: g.lookup(spelt)}
		if f.model != nil {
			f.Name = f.model.Name
		}
		return f
	}
	if strings.HasPrefix(arg, "--") {
		spelt, value, hasValue := strings.Cut(arg, "=")
		f := use(spelt)
		f.value, f.hasValue = value, hasValue
		return []Flag{f}
	}
	// Read as a cluster, -verbose would be -v -e rbose.
	if long, _, _ := strings.Cut(arg, "="); len(long) > 2 && g.lookup("-"+long) != nil {
		return []Flag{{Spelt: long, After: after}}
	}
	var flags []Flag
	for tail := arg[1:]; tail != ""; {
		_, size := utf8.DecodeRuneInString(tail)
		f := use("-" + tail[:size])
		tail = tail[size:]
		if f.lacksValue() && tail != "" {
			f.value, f.hasValue = tail, true
		}
		flags = append(flags, f)
		if f.model == nil || f.hasValue {
			break
		}
	}
	return flags
}
