package launch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"aid/launch/internal/fault"
	"aid/launch/internal/shellword"
	"aid/sshhop/environ"
	"aid/sshhop/terminal"
)

// Linux refuses an argument or a variable of 128 KiB, and macOS 1 MiB in all.
const (
	maxWord   = 120 << 10
	maxLaunch = 1 << 20
	// maxRowWord leaves an agent's row the room to add a flag or padding to a
	// prompt of maxWord. aid has held the prompt itself to that.
	maxRowWord = 128<<10 - 1
)

// plan is what runs on the hop, where, and with which environment.
type plan struct {
	// argv is empty for the user's shell.
	argv  []string
	dirs  []string
	env   variables
	unset []string
	tty   bool
	// asked is the part of env that the line itself asked for.
	asked variables
	// freshLogin is set after an install, which may have changed the PATH.
	freshLogin bool
}

// readLine returns as much of the plan as the command line alone decides.
func (j *job) readLine() (plan, error) {
	n := slices.IndexFunc(j.Argv, func(word string) bool {
		name, _, found := strings.Cut(word, "=")
		return !found || !environ.IsName(name)
	})
	if n < 0 {
		n = len(j.Argv)
	}
	p := plan{argv: j.Argv[n:], tty: j.wantsPty() || j.Flags.Detach}
	var absent []string
	var err error
	if p.asked, absent, err = j.askedVariables(j.Argv[:n]); err != nil {
		return p, err
	}
	for _, name := range absent {
		j.UI.Warn(name + " is not set here, so it is not passed on")
	}
	if err := checkWords(p.argv, j.Agent); err != nil {
		return p, err
	}
	return p, checkLimits(p.argv, p.asked)
}

func (j *job) wantsPty() bool {
	if j.Flags.TTY != nil {
		return *j.Flags.TTY
	}
	return term.IsTerminal(int(j.Stdin.Fd())) && term.IsTerminal(int(j.Stdout.Fd()))
}

// plan completes what readLine began, once the workspace is known.
func (j *job) plan(ctx context.Context, p plan) (plan, error) {
	p.dirs = j.worktree
	if p.dirs == nil {
		p.dirs = j.startDirs()
	}
	var err error
	if p.env, p.unset, err = j.environment(ctx, p); err != nil {
		return p, err
	}
	return p, checkLimits(p.argv, p.env)
}

// startDirs lead to where a launch with no --branch starts.
func (j *job) startDirs() []string { return append(j.dirs(j.ws.Dir), nonEmpty(j.Flags.Cwd)...) }

const limitHint = "put it in a file in the workspace, and name the file instead"

// checkWords refuses an argument that is too long. agent is nil for a plain command.
func checkWords(argv []string, agent *Agent) error {
	for i, word := range argv {
		if len(word) > maxWord && (len(word) > maxRowWord || !agent.mayHoldPrompt(word)) {
			return fault.New(fault.Usage, "argument %d is %d bytes, over the limit of 120 KiB", i, len(word)).WithHint(limitHint)
		}
	}
	return nil
}

// checkLimits refuses a value that is too long, or a launch that is too long in all.
func checkLimits(argv []string, env variables) error {
	total := 0
	for _, word := range argv {
		total += len(word) + 1
	}
	for _, v := range env {
		if len(v.value) > maxWord {
			return fault.New(fault.Usage, "the value of %s is %d bytes, over the limit of 120 KiB", v.name, len(v.value)).
				WithHint(limitHint)
		}
		total += len(v.name) + len(v.value) + 2
	}
	if total > maxLaunch {
		return fault.New(fault.Usage, "the arguments and variables are %d bytes in all, over the limit of 1 MiB", total).
			WithHint(limitHint)
	}
	return nil
}

// describe prints the plan for --dry-run, with no variable's value.
func (j *job) describe(p plan) error {
	var out strings.Builder
	row := func(key, text string) {
		if text != "" {
			fmt.Fprintf(&out, "%-10s %s\n", key, text)
		}
	}
	row("workspace", j.label())
	if j.ws.pod != nil {
		row("route", j.ws.pod.describe())
	} else {
		row("route", j.hop.Route())
	}
	row("directory", strings.Join(quoted(p.dirs), ", then "))
	row("worktree", j.branch())
	row("command", cmp.Or(strings.Join(quoted(p.argv), " "), "(a login shell)"))
	row("pty", map[bool]string{true: "yes", false: "no"}[p.tty])
	if j.persistent() {
		row("session", cmp.Or(j.sessionName(), "persistent"))
	}
	for _, spec := range j.Flags.LocalForward {
		row("forward", "-L "+spec)
	}
	for _, spec := range j.Flags.RemoteForward {
		row("forward", "-R "+spec)
	}
	for _, v := range p.env {
		row("variable", v.name+" ("+cmp.Or(v.source.name, v.source.file)+")")
	}
	_, err := io.WriteString(terminal.Writer(j.Stdout), out.String())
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
