package request

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"aid/launch/internal/flagword"
)

// Flags are the launch flags, which both programs take. A nil pointer is a flag
// that was not given, and one to an empty text is its --no- form.
//
// A field here is a flag's only declaration: parsing, help, completion and
// [Flags.Args] all follow from it. The order tag fixes the flag's place in Args,
// which scripts see in the output of aid --dry-run. A new flag can leave it out.
// Package cli explains the other tags.
type Flags struct {
	Cwd          string   `group:"where" short:"C" placeholder:"DIR" help:"directory in the workspace" order:"3"`
	Branch       *string  `group:"where" short:"b" placeholder:"B" help:"work in a git worktree for B" order:"4"`
	Here         bool     `group:"where" help:"work in a copy of the repository that you are in"`
	NoPush       bool     `group:"where" help:"with --here: run in the copy as it is"`
	Carry        []string `group:"where" placeholder:"PATH" help:"take these ignored files along"`
	OnCreate     *string  `group:"where" no:"" placeholder:"CMD" help:"run a shell line once in a new copy or worktree"`
	Trust        *bool    `group:"where" no:"" help:"tell the agent that you trust the folder"`
	Devcontainer string   `group:"where" placeholder:"NAME|PATH" help:"which devcontainer file to use" order:"19"`
	Rm           bool     `group:"where" help:"afterwards remove what this launch made" order:"18"`

	Env         []string `group:"env" short:"e" placeholder:"K[=V]" help:"set a variable; a bare name copies yours" order:"1"`
	EnvFile     []string `group:"env" placeholder:"FILE" help:"set variables from a dotenv file" order:"2"`
	Credentials *bool    `group:"env" no:"" help:"send the agent's credential variables" order:"17"`
	Setup       *bool    `group:"env" no:"" help:"send your instructions, skills and commands for the agent"`

	TTY     *bool   `group:"session" short:"t" no:"T" help:"give the command a pty" order:"5"`
	Persist *bool   `group:"session" no:"" help:"outlive the connection" order:"8"`
	Name    *string `group:"session" placeholder:"NAME" help:"name the persistent session" order:"9"`
	Detach  bool    `group:"session" help:"start a persistent session without attaching" order:"10"`
	Notify  *string `group:"session" no:"" placeholder:"CMD" help:"run a shell line there when a detached agent needs you"`

	Paste          *bool    `group:"desktop" no:"" help:"send an image that you paste, or a file that you drop"`
	Browser        *bool    `group:"desktop" no:"" help:"open the workspace's links here"`
	Ports          *bool    `group:"desktop" no:"" help:"forward the ports that the launch listens on"`
	Editor         *bool    `group:"desktop" no:"" help:"open your editor here for $VISUAL and $EDITOR there"`
	GitCredentials []string `group:"desktop" placeholder:"HOST" help:"let git there ask your credential helper for HOST"`
	Predict        *bool    `group:"desktop" no:"" help:"on a slow link, show what you type at once"`

	SSHConfig     string   `group:"ssh" short:"F" placeholder:"FILE" help:"read this ssh config" order:"14"`
	LocalForward  []string `group:"ssh" short:"L" placeholder:"SPEC" help:"forward a local port or socket, as ssh -L" order:"6"`
	RemoteForward []string `group:"ssh" short:"R" placeholder:"SPEC" help:"forward a remote port or socket, as ssh -R" order:"7"`
	NoShare       bool     `group:"ssh" help:"use a connection of its own" order:"16"`
	Transport     string   `group:"ssh" placeholder:"auto|native|openssh" help:"how to speak SSH" order:"15"`

	Batch     bool          `group:"scripts" help:"never prompt" order:"11"`
	Timeout   time.Duration `group:"scripts" placeholder:"D" help:"end the command after this long" order:"12"`
	MaxOutput Size          `group:"scripts" placeholder:"SIZE" help:"end the command after this much output" order:"13"`

	Verbose bool `group:"show" short:"v" help:"show each step with its time" order:"20"`
	DryRun  bool `group:"show" help:"show what would run, and run nothing" order:"21"`
}

// Args turns the flags that were given back into command-line arguments. Each is
// one word, as in --cwd=DIR, so that no value can be taken for a flag.
func (f Flags) Args() []string { return flagword.Of(f) }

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
