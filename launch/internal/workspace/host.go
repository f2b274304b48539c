package workspace

import (
	"cmp"
	"context"
	"errors"
	"time"

	"aid/launch/internal/env"
	"aid/launch/internal/remote"
	"aid/launch/internal/spelling"
	"aid/sshhop"
)

// hostIdle is how long a shared connection to a host outlives its last command.
const hostIdle = 10 * time.Minute

// host is an account on an SSH host, and perhaps a directory there.
type host struct {
	named
	target spelling.Host
	guess  string // see Info
}

func (h host) Info() Info {
	info := h.named.Info()
	info.guess = h.guess
	return info
}

func (h host) Address() string {
	if len(h.Dirs(h.config.Dir)) == 0 {
		return h.name
	}
	account := h.target
	account.Dir = ""
	// The bare name is the one that the user knows, so use it if it means the same.
	ws, _ := h.resolver.Resolve(account.Name)
	if bare, ok := ws.(host); ok && bare.target == account && bare.config.Dir == "" {
		return account.Name
	}
	return account.String()
}

func (h host) Dirs(dir string) []string { return nonEmpty(h.target.Dir, dir) }

func (h host) Scope(hop *sshhop.Hop, cwd, branch string) env.Scope {
	dirs := h.Dirs(h.config.OwnDir)
	scope := env.Scope{Account: hop.Account(), Dir: env.Dir(dirs...), BranchDir: env.Dir(dirs...), Branch: branch}
	if len(dirs) == 0 && cwd != "" {
		// A bare host has many repositories, and --cwd says which one the branch is of.
		scope.BranchDir = env.Dir(cwd)
	}
	scope.AskHome = func(ctx context.Context) (string, error) {
		return remote.Output(ctx, remote.Limited(hop, nil), remote.Program("sh", "-c", `printf %s "$HOME"`))
	}
	return scope
}

func (h host) Open(ctx context.Context) (*sshhop.Hop, error) {
	dest := sshhop.Destination{Host: h.target.Name, User: h.target.User, Port: h.target.Port, ConfigFile: h.resolver.SSHConfig}
	limited, err := h.limitLending()
	if err != nil {
		return nil, err
	}
	return limited.open(ctx, dest, hostIdle)
}

func (h host) Login(ctx context.Context, hop *sshhop.Hop, pty bool) error {
	err := h.login(ctx, hop, h.name, pty)
	if failure, ok := errors.AsType[*sshhop.Error](err); ok && h.guess != "" && failure.Stage == sshhop.StageNetwork {
		failure.Hint = cmp.Or(h.resolver.didYouMean(h.guess), failure.Hint)
	}
	return err
}
