package testscripts

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// TestWorkspaces runs every script on one host, and the worktree's on the others
// too. One transport is enough, since it does not change what git does.
func TestWorkspaces(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		if !runsAll(hop) && (hop.Is(sandbox.OpenSSH) || hop == sandbox.InProcess) {
			t.Skip("this hop has the same shell and git as the usual one")
		}
		testscript.Run(t, only(t, gitParamsOver(t, hop, "workspaces"), hop, func(name string) bool {
			return runsAll(hop) || strings.HasPrefix(name, "worktree")
		}))
	})
}

// gitParams is for scripts that use git. GitHub is the folder $WORK/github.
func gitParams(t *testing.T, folder string) testscript.Params {
	return gitParamsOver(t, usualHop, folder)
}

func gitParamsOver(t *testing.T, hop sandbox.Hop, folder string) testscript.Params {
	need(t, "git")
	p := scriptParams(t, hop, folder)
	p.Cmds["capture"] = plain(1, cmdCapture)
	p.Cmds["commit"] = plain(2, cmdCommit)
	andSetUp(&p, func(env *testscript.Env, s *script) error {
		env.Vars = append(env.Vars, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_NOSYSTEM=1")
		return configureGit(s.Sandbox)
	})
	return p
}

// capture VAR puts the latest output in a variable.
func cmdCapture(ts *testscript.TestScript, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// configureGit gives both homes a git config. To save time, git copies no sample hooks,
// starts no maintenance and does not wait for the disk.
func configureGit(s *sandbox.Sandbox) error {
	config := fmt.Appendf(nil, `[user]
name = dev
email = dev@example.com
[init]
defaultBranch = main
templateDir = %q
[maintenance]
auto = false
[core]
fsync = none
[url %q]
insteadOf = git@github.com:
insteadOf = https://github.com/
`, s.GitTemplate(), s.Work+"/github/")
	return errors.Join(os.WriteFile(s.Home+"/.gitconfig", config, 0o600), os.WriteFile(s.Remote+"/.gitconfig", config, 0o600))
}

func andSetUp(p *testscript.Params, more func(*testscript.Env, *script) error) {
	first := p.Setup
	p.Setup = func(env *testscript.Env) error {
		if err := first(env); err != nil {
			return err
		}
		return more(env, env.Values[scriptKey{}].(*script))
	}
}

// commit DIR MESSAGE commits all of a folder, which it makes a repository if need be.
func cmdCommit(ts *testscript.TestScript, args []string) {
	dir := ts.MkAbs(args[0])
	if _, err := os.Stat(dir + "/.git"); err != nil {
		ts.Check(ts.Exec("git", "init", "--quiet", dir))
	}
	ts.Check(ts.Exec("git", "-C", dir, "add", "--all"))
	ts.Check(ts.Exec("git", "-C", dir, "commit", "--quiet", "--allow-empty", "--message", args[1]))
}
