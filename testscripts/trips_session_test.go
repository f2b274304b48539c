package testscripts

import (
	"fmt"
	"os"
	"testing"
)

// detachKey leaves a session.
const detachKey = "\x1c"

// overEachHolder runs a test once for each holder, on a host that has held a session before.
func overEachHolder(t *testing.T, test func(counted)) {
	t.Parallel()
	for _, holder := range []string{"auto", "tmux"} {
		t.Run(holder, func(t *testing.T) {
			if holder == tmuxHolder {
				skipIfShort(t)
				need(t, "tmux")
			}
			c := newCounted(t)
			check(t, os.MkdirAll(c.Home+"/.config/dl", 0o700))
			check(t, os.WriteFile(c.Home+"/.config/dl/config.toml", fmt.Appendf(nil, "holder = %q\n", holder), 0o600))
			c.run("aid box --claude --detach --name first")
			defer c.run("dl end box --all")
			test(c)
		})
	}
}

func TestTripsOfNewSession(t *testing.T) {
	overEachHolder(t, func(c counted) {
		start := func(line string) { c.within(trial{line: line, shows: "ready", trips: 1, keys: agentExit}) }
		start("aid box --claude --persist")
		start("aid box --claude --name second")
		c.within(trial{line: "aid box --claude --detach a prompt", trips: 1})

		// Another machine has an agent in another directory, which this one has never heard of.
		check(c.t, os.Mkdir(c.Remote+"/other", 0o700))
		c.run("dl end box --all")
		c.run("aid box:other --claude --detach")
		forget := func() { check(c.t, os.RemoveAll(c.Home+"/.local/state/dl/holders.v1")) }
		c.within(trial{line: "aid box --claude --persist", shows: "ready", trips: 1, keys: agentExit, before: forget})
	})
}

func TestTripsOfReturn(t *testing.T) {
	overEachHolder(t, func(c counted) {
		back := func(line string) { c.within(trial{line: line, shows: "ready", trips: 1, keys: detachKey}) }
		back("dl attach box")
		back("aid box --claude --name first")
		c.run("aid box --claude --detach")
		back("aid box --claude --persist")
		back("dl attach box claude")
	})
}

func TestTripsOfWorktree(t *testing.T) {
	c := newCounted(t)
	need(t, "git")
	c.run("git init -q " + c.Remote + "/api")
	c.run("git -C " + c.Remote + "/api -c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m first")
	c.run("aid box:api -b feat/x --claude --detach --name first")
	defer c.run("dl end box --all")
	c.within(trial{line: "aid box:api -b feat/x --claude", shows: `(?s)already runs in this directory.*dir \S*/feat-x-.*ready`, trips: 1, keys: agentExit})
	c.within(trial{line: "aid box:api -b feat/x --claude --persist", shows: `(?s)dir \S*/feat-x-.*ready`, trips: 1, keys: agentExit})
}
