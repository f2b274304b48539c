package remote

import (
	"cmp"
	"context"
	"slices"
	"time"

	"aid/launch/internal/program"
	"aid/sshhop"
)

// HopRunner is a Runner at the far end of a hop. Its other fields are as for an
// [sshhop.Command], so that a script can see what a launch would.
type HopRunner struct {
	Hop                       *sshhop.Hop
	Dirs, Library, Env, Unset []string
	Enter                     string
	Timeout                   time.Duration
	Resumable                 bool
}

// Like is the HopRunner whose scripts start in the directory, and with the variables, that cmd would have.
func Like(hop *sshhop.Hop, cmd sshhop.Command) HopRunner {
	return HopRunner{Hop: hop, Dirs: cmd.Dirs, Enter: cmd.Enter, Library: cmd.Library, Env: cmd.Env, Unset: cmd.Unset}
}

// Limited is the HopRunner in dirs for commands that move little data, and so can have a time limit.
// The limit has room for a checkout.
func Limited(hop *sshhop.Hop, dirs []string) HopRunner {
	return HopRunner{Hop: hop, Dirs: dirs, Timeout: 10 * time.Minute}
}

// Run implements [Runner].
func (p HopRunner) Run(ctx context.Context, cmd Command) error {
	var stderr excerpt
	process, err := p.Hop.Start(ctx, sshhop.Command{
		Argv: cmd.Argv, Dirs: p.Dirs, Enter: p.Enter, Library: p.Library, Env: slices.Concat(p.Env, cmd.Env), Unset: p.Unset,
		Timeout: cmp.Or(cmd.Timeout, p.Timeout), Resumable: p.Resumable,
	}, sshhop.Streams{Stdin: cmd.Stdin, Stdout: cmd.Stdout, Stderr: &stderr})
	if err != nil {
		return err
	}
	switch status, err := process.Wait(); {
	case err != nil:
		return err
	case status != 0:
		return program.Exited(status, string(stderr))
	}
	return nil
}

// excerpt is a writer that keeps the start and the end of what it is given. The
// cause of a failure may come first, and the line of fail comes last.
type excerpt []byte

func (e *excerpt) Write(p []byte) (int, error) {
	const kept = 16 << 10 // at each end
	if *e = append(*e, p...); len(*e) > 4*kept {
		*e = slices.Delete(*e, kept, len(*e)-kept)
	}
	return len(p), nil
}
