package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"aid/launch/internal/env"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/sshhop"
)

// local is this machine.
type local struct{ named }

func (l local) Info() Info {
	info := l.named.Info()
	info.Local = true
	return info
}

func (l local) Address() string { return "local" }

// Dirs takes dir from the home directory. Without one, a launch stays where the caller is.
func (l local) Dirs(dir string) []string {
	machine := l.resolver.Machine
	if dir == "" {
		return nonEmpty(machine.Dir)
	}
	return []string{machine.Abs(machine.Home(), dir)}
}

func (l local) Scope(_ *sshhop.Hop, cwd, branch string) env.Scope {
	scope := env.Scope{Account: "local", Dir: ".", BranchDir: ".", Branch: branch}
	switch {
	case l.config.OwnDir != "":
		scope.Dir = env.Dir(l.Dirs(l.config.OwnDir)...)
		scope.BranchDir = scope.Dir
	case branch != "":
		// Plain local is one workspace, but its worktrees belong to many repositories.
		start := env.Dir(append(l.Dirs(l.config.Dir), cwd)...)
		scope.BranchDir = mainCheckout(start, l.resolver.Machine.Home())
	}
	return scope
}

func (l local) Open(ctx context.Context) (*sshhop.Hop, error) {
	return l.open(ctx, sshhop.Destination{Local: true}, 0)
}

func (l local) Login(ctx context.Context, hop *sshhop.Hop, pty bool) error {
	return l.login(ctx, hop, l.name, pty)
}

// mainCheckout is the main checkout of the repository around dir, or else dir.
func mainCheckout(dir, home string) string {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(home, dir)
	}
	if resolved, err := filename.Real(dir); err == nil {
		dir = resolved
	}
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if dotGit := filepath.Join(at, ".git"); localhost.Exists(dotGit) {
			link, _ := os.ReadFile(dotGit)
			if main, _, ok := strings.Cut(strings.TrimPrefix(string(link), "gitdir: "), "/.git/worktrees/"); ok {
				return env.Dir(at, main)
			}
			return at
		}
	}
	return dir
}
