package testscripts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// TestWorkspaces runs every script on one host, and the worktree's on the others
// too. One sshd and one transport are enough, since neither changes what git does.
func TestWorkspaces(t *testing.T) {
	overEveryHost(t, func(t *testing.T, hop sandbox.Hop) {
		if hop.Is(sandbox.OpenSSH) || hop == sandbox.Native {
			return
		}
		testscript.Run(t, only(t, gitParamsOver(t, hop, "workspaces"), hop, func(name string) bool {
			return hop == sandbox.InProcess || strings.HasPrefix(name, "worktree")
		}))
	})
}

func TestDevpod(t *testing.T) {
	t.Parallel()
	testscript.Run(t, devpodParams(t, "devpod"))
}

// devpodParams is for scripts that use devpod: the stand-in, or with DL_TEST_DEVPOD=real
// the one on PATH and the Docker engine that DOCKER_HOST names.
func devpodParams(t *testing.T, folder string) testscript.Params {
	devpod, docker := programs.StandIn("devpod"), programs.Dir+"/system/false"
	var image, dockerHost string
	if os.Getenv("DL_TEST_DEVPOD") == "real" {
		var err1, err2 error
		devpod, err1 = exec.LookPath("devpod")
		docker, err2 = exec.LookPath("docker")
		check(t, errors.Join(err1, err2))
		if image, dockerHost = os.Getenv("DL_TEST_IMAGE"), os.Getenv("DOCKER_HOST"); image == "" {
			t.Fatal("set DL_TEST_IMAGE to an image that has git, ssh-add and a user named vscode")
		}
	}
	p := gitParams(t, folder)
	p.Cmds["devcontainer"] = plain(1, func(ts *testscript.TestScript, args []string) { writeDevcontainer(ts, image, args[0], args[1:]) })
	p.Cmds["standin"] = plain(0, func(ts *testscript.TestScript, _ []string) {
		if image != "" {
			scriptOf(ts).t.Skip("this script needs the stand-in for devpod")
		}
	})
	p.Cmds["calls"] = plain(0, cmdCalls)
	andSetUp(&p, func(env *testscript.Env, s *script) error {
		s.Env = append(s.Env, "DOCKER_HOST="+dockerHost, "DEVPOD_SSH_CONFIG="+s.Home+"/.ssh/devpod",
			"DEVPOD_DISABLE_TELEMETRY=true", "DEVPOD_AGENT_PREFER_DOWNLOAD=false")
		env.Vars = append(env.Vars, s.Env...)
		// The wrapper notes each call.
		wrapper := fmt.Sprintf("#!/bin/sh\necho \"$1\" >>'%s/calls'\nexec '%s' \"$@\"\n", s.Work, devpod)
		err := errors.Join(os.WriteFile(s.Work+"/bin/devpod", []byte(wrapper), 0o700), os.Symlink(docker, s.Work+"/bin/docker"))
		env.Defer(func() {
			left, _ := os.ReadDir(s.Home + "/.devpod/contexts/default/workspaces")
			for _, workspace := range left {
				_ = s.Command(devpod, "delete", "--force", workspace.Name()).Run()
			}
		})
		return cmp.Or(err, s.Command(devpod, "provider", "add", "docker", "-o", "DOCKER_HOST="+dockerHost).Run())
	})
	return p
}

// gitParams is for scripts that use git. GitHub is the folder $WORK/github.
func gitParams(t *testing.T, folder string) testscript.Params {
	return gitParamsOver(t, sandbox.InProcess, folder)
}

func gitParamsOver(t *testing.T, hop sandbox.Hop, folder string) testscript.Params {
	need(t, "git")
	p := scriptParams(t, hop, folder)
	p.Cmds["capture"] = plain(1, func(ts *testscript.TestScript, args []string) {
		ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
	})
	p.Cmds["commit"] = plain(2, cmdCommit)
	andSetUp(&p, func(env *testscript.Env, s *script) error {
		env.Vars = append(env.Vars, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_NOSYSTEM=1")
		config := fmt.Appendf(nil, "[user]\nname = dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"+
			"[url %q]\ninsteadOf = git@github.com:\ninsteadOf = https://github.com/\n", s.Work+"/github/")
		return errors.Join(os.WriteFile(s.Home+"/.gitconfig", config, 0o600), os.WriteFile(s.Remote+"/.gitconfig", config, 0o600))
	})
	return p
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

// devcontainer DIR|FILE.json [MEMBER...] writes a devcontainer file with more JSON members.
func writeDevcontainer(ts *testscript.TestScript, image, path string, members []string) {
	if path = ts.MkAbs(path); filepath.Ext(path) != ".json" {
		path += "/.devcontainer/devcontainer.json"
	}
	members = append(members, fmt.Sprintf(`"image": %q, "runArgs": ["--network=none"]`, image))
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte("{"+strings.Join(members, ", ")+"}\n"), 0o644))
}

// calls prints the devpod commands run since it was last used, on one line.
func cmdCalls(ts *testscript.TestScript, _ []string) {
	calls, _ := os.ReadFile(scriptOf(ts).Work + "/calls")
	fmt.Fprintln(ts.Stdout(), strings.Join(strings.Fields(string(calls)), " "))
	ts.Check(os.RemoveAll(scriptOf(ts).Work + "/calls"))
}
