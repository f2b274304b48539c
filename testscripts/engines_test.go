package testscripts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// engine is a program that builds containers, as the scripts see it.
type engine struct {
	name, title string
	// group comes before the verbs for workspaces.
	group string
	// resultFlag chooses the format of status, and setOptions changes a provider's options.
	resultFlag, setOptions string
}

var (
	devpod = engine{name: "devpod", title: "devpod", resultFlag: "--output", setOptions: "set-options"}
	devsy  = engine{name: "devsy", title: "Devsy", group: "workspace", resultFlag: "--result-format", setOptions: "set"}
)

// realEngines means that the scripts use the programs on PATH, and the Docker engine
// that DOCKER_HOST names, in place of the stand-in.
var realEngines = os.Getenv("DL_TEST_DEVPOD") == "real"

// gitScripts are the prefixes of the scripts that test what dl does with git, on which an
// engine has no bearing. To save time, the stand-in plays only devpod in them.
var gitScripts = []string{"git_", "guard_config", "guard_hidden", "guard_tags", "pull", "submodule"}

func TestDevpod(t *testing.T) {
	t.Parallel()
	testscript.Run(t, devpodParams(t, "devpod"))
}

func TestDevsy(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	testscript.Run(t, only(t, devsy.params(t, "devpod"), usualHop, func(name string) bool {
		return realEngines || !slices.ContainsFunc(gitScripts, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}))
}

func devpodParams(t *testing.T, folder string) testscript.Params { return devpod.params(t, folder) }

// path is where the engine's program is, or "" if the real one is wanted and not installed.
func (e engine) path() string {
	if !realEngines {
		return programs.Engine(e.name)
	}
	path, _ := exec.LookPath(e.name)
	return path
}

// params is for scripts on a machine that has this engine, and no other.
func (e engine) params(t *testing.T, folder string) testscript.Params {
	docker := programs.Dir + "/system/false"
	// inside is the address on which a container's server gets the forwardPorts.
	image, dockerHost, inside := "debian", "", "127.0.0.2"
	if realEngines {
		if devpod.path()+devsy.path() == "" {
			t.Fatal("neither devpod nor devsy is on PATH")
		} else if e.path() == "" {
			t.Skip(e.name + " is not on PATH")
		}
		inside = "127.0.0.1"
		var err error
		docker, err = exec.LookPath("docker")
		check(t, err)
		if image, dockerHost = os.Getenv("DL_TEST_IMAGE"), os.Getenv("DOCKER_HOST"); image == "" {
			t.Fatal("set DL_TEST_IMAGE to an image that has git, ssh-add, tmux, BusyBox and a user named vscode")
		}
	}
	p := gitParams(t, folder)
	p.Cmds["devcontainer"] = plain(1, func(ts *testscript.TestScript, args []string) { writeDevcontainer(ts, image, args[0], args[1:]) })
	p.Cmds["standin"] = plain(0, func(ts *testscript.TestScript, _ []string) {
		if realEngines {
			scriptOf(ts).t.Skip("this script needs the stand-in for " + e.name)
		}
	})
	p.Cmds["calls"] = plain(0, cmdCalls)
	p.Cmds["engine"] = e.cmdEngine
	p.Cmds["another"] = plain(0, func(ts *testscript.TestScript, _ []string) {
		other := map[engine]engine{devpod: devsy, devsy: devpod}[e]
		if other.path() == "" {
			scriptOf(ts).t.Skip(other.name + " is not on PATH")
		}
		ts.Setenv("OTHER", other.name)
		ts.Defer(func() { other.deleteAll(scriptOf(ts)) })
		ts.Check(other.install(scriptOf(ts), dockerHost))
	})
	andSetUp(&p, func(env *testscript.Env, s *script) error {
		s.Env = append(s.Env, "DOCKER_HOST="+dockerHost, "DEVPOD_SSH_CONFIG="+s.Home+"/.ssh/devpod",
			"DEVPOD_DISABLE_TELEMETRY=true", "DEVPOD_AGENT_PREFER_DOWNLOAD=false",
			"DEVSY_DISABLE_TELEMETRY=true", "DEVSY_AGENT_PREFER_DOWNLOAD=false")
		env.Vars = append(append(env.Vars, s.Env...), "ENGINE="+e.name, "TITLE="+e.title, "PREFIX="+strings.ToUpper(e.name),
			"VERBS="+strings.TrimSpace(e.name+" "+e.group), "INSIDE="+inside, "SSH_DIR="+programs.Dir+"/ssh")
		for _, name := range []string{"A", "B"} {
			env.Setenv(name, strconv.Itoa(unusedPort(t).Port))
		}
		env.Defer(func() { e.deleteAll(s) })
		return cmp.Or(os.Symlink(docker, s.Work+"/bin/docker"), e.install(s, dockerHost))
	})
	return p
}

// install puts the engine on the script's PATH, behind a wrapper that notes the verb of each call.
func (e engine) install(s *script, dockerHost string) error {
	wrapper := fmt.Sprintf("#!/bin/sh\necho \"$%d\" >>'%s/calls'\nexec '%s' \"$@\"\n", len(e.verb("")), s.Work, e.path())
	return errors.Join(os.WriteFile(s.Work+"/bin/"+e.name, []byte(wrapper), 0o700),
		s.Command(e.path(), "provider", "add", "docker", "-o", "DOCKER_HOST="+dockerHost).Run())
}

func (e engine) deleteAll(s *script) {
	left, _ := os.ReadDir(s.Home + "/." + e.name + "/contexts/default/workspaces")
	for _, workspace := range left {
		_ = s.Command(e.path(), e.verb("delete", "--force", workspace.Name())...).Run()
	}
}

func (e engine) verb(args ...string) []string { return append(strings.Fields(e.group), args...) }

// [!] engine ARG... runs the script's engine. The arguments are written as for devpod, and status prints JSON.
func (e engine) cmdEngine(ts *testscript.TestScript, neg bool, args []string) {
	switch {
	case args[0] == "status":
		args = e.verb(append(args, e.resultFlag, "json")...)
	case args[0] != "provider":
		args = e.verb(args...)
	case args[1] == devpod.setOptions:
		args[1] = e.setOptions
	}
	if err := ts.Exec(e.name, args...); (err != nil) != neg {
		ts.Fatalf("%s %v: %v", e.name, args, err)
	}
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

// calls prints the engine's commands run since it was last used, on one line.
func cmdCalls(ts *testscript.TestScript, _ []string) {
	calls, _ := os.ReadFile(scriptOf(ts).Work + "/calls")
	fmt.Fprintln(ts.Stdout(), strings.Join(strings.Fields(string(calls)), " "))
	ts.Check(os.RemoveAll(scriptOf(ts).Work + "/calls"))
}
