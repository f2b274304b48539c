package launch

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// Flags are the launch flags, which both programs take. A nil pointer is a flag
// that was not given. Package cli explains the tags.
type Flags struct {
	Cwd          string  `group:"where" short:"C" placeholder:"DIR" help:"directory in the workspace"`
	Branch       *string `group:"where" short:"b" placeholder:"B" help:"work in a git worktree for B"`
	Devcontainer string  `group:"where" placeholder:"NAME|PATH" help:"which devcontainer file to use"`
	Rm           bool    `group:"where" help:"afterwards remove what this launch made"`

	Env         []string `group:"env" short:"e" placeholder:"K[=V]" help:"set a variable; a bare name copies yours"`
	EnvFile     []string `group:"env" placeholder:"FILE" help:"set variables from a dotenv file"`
	Credentials *bool    `group:"env" no:"" help:"send the agent's credential variables"`

	TTY     *bool   `group:"session" short:"t" no:"T" help:"give the command a pty"`
	Persist *bool   `group:"session" no:"" help:"outlive the connection"`
	Name    *string `group:"session" placeholder:"NAME" help:"name the persistent session"`
	Detach  bool    `group:"session" help:"start a persistent session without attaching"`

	SSHConfig     string   `group:"ssh" short:"F" placeholder:"FILE" help:"read this ssh config"`
	LocalForward  []string `group:"ssh" short:"L" placeholder:"SPEC" help:"forward a local port or socket, as ssh -L"`
	RemoteForward []string `group:"ssh" short:"R" placeholder:"SPEC" help:"forward a remote port or socket, as ssh -R"`
	NoShare       bool     `group:"ssh" help:"use a connection of its own"`
	Transport     string   `group:"ssh" placeholder:"auto|native|openssh" help:"how to speak SSH"`

	Batch     bool          `group:"scripts" help:"never prompt"`
	Timeout   time.Duration `group:"scripts" placeholder:"D" help:"end the command after this long"`
	MaxOutput Size          `group:"scripts" placeholder:"SIZE" help:"end the command after this much output"`

	Verbose bool `group:"show" short:"v" help:"show each step with its time"`
	DryRun  bool `group:"show" help:"show what would run, and run nothing"`
}

// Args spells the flags again, one word each, so that no value can be taken for a flag.
func (f Flags) Args() []string {
	var w flagWords
	w.each("--env", f.Env)
	w.each("--env-file", f.EnvFile)
	w.text("--cwd", f.Cwd)
	w.given("--branch", f.Branch)
	w.either("--tty", "--no-tty", f.TTY)
	w.each("--local-forward", f.LocalForward)
	w.each("--remote-forward", f.RemoteForward)
	w.either("--persist", "--no-persist", f.Persist)
	w.given("--name", f.Name)
	w.when("--detach", f.Detach)
	w.when("--batch", f.Batch)
	w.when("--timeout="+f.Timeout.String(), f.Timeout != 0)
	w.when("--max-output="+strconv.FormatInt(int64(f.MaxOutput), 10), f.MaxOutput != 0)
	w.text("--ssh-config", f.SSHConfig)
	w.text("--transport", f.Transport)
	w.when("--no-share", f.NoShare)
	w.either("--credentials", "--no-credentials", f.Credentials)
	w.when("--rm", f.Rm)
	w.text("--devcontainer", f.Devcontainer)
	w.when("--verbose", f.Verbose)
	w.when("--dry-run", f.DryRun)
	return w
}

// flagWords is a command line in the making.
type flagWords []string

func (w *flagWords) when(word string, on bool) {
	if on {
		*w = append(*w, word)
	}
}

func (w *flagWords) text(flag, value string) { w.when(flag+"="+value, value != "") }

func (w *flagWords) each(flag string, values []string) {
	for _, value := range values {
		w.given(flag, &value)
	}
}

func (w *flagWords) given(flag string, value *string) {
	if value != nil {
		*w = append(*w, flag+"="+*value)
	}
}

func (w *flagWords) either(yes, no string, value *bool) {
	if value != nil {
		w.when(yes, *value)
		w.when(no, !*value)
	}
}

// Size is a number of bytes, spelt as 4096, 64K, 1.5MB or 2GiB. Every unit is a power of 1024.
type Size int64

// UnmarshalText reads a size of at least one byte.
func (s *Size) UnmarshalText(text []byte) error {
	word := strings.ToLower(string(text))
	unit := strings.TrimLeft(word, "0123456789.")
	n, err := strconv.ParseFloat(strings.TrimSuffix(word, unit), 64)
	unit = strings.TrimSpace(unit)
	if unit != "" {
		if power := strings.IndexByte("kmgt", unit[0]); power >= 0 {
			n = math.Ldexp(n, 10*(power+1))
			unit = strings.TrimPrefix(unit[1:], "i")
		}
	}
	if err != nil || unit != "" && unit != "b" || n < 1 || n >= math.MaxInt64 {
		return errors.New("expected a size such as 4096, 64K or 10M, not " + strconv.Quote(string(text)))
	}
	*s = Size(n)
	return nil
}
