package main

import (
	"testing"

	"aid/launch"
	"aid/launch/cli"
)

// A verb that names a launch flag which does not exist panics when it is built.
func TestEveryVerbBuilds(t *testing.T) {
	for _, v := range verbs() {
		if cmd := v.command([]string{"--help"}, false); !cmd.line.Has("help") || cmd.help() == "" {
			t.Errorf("dl %s has no help", v.name)
		}
	}
}

func TestVerbAsTheFirstWordIsTheVerb(t *testing.T) {
	caller := launch.Caller{Environ: []string{"HOME=" + t.TempDir()}, UI: cli.Silent{}}
	for _, name := range verbNames() {
		for _, line := range [][]string{{name}, {"-v", name}, {name, "--", "true"}, {name, "stop"}, {name, "--dry-run"}} {
			if v := route(line).verb; v == nil || v.name != name {
				t.Errorf("dl %q is not the verb", line)
			}
		}
		// This fails for a verb that spelling.IsVerb lacks.
		if host := launch.AsFirstWord(caller, "none", name); route([]string{host}).verb != nil {
			t.Errorf("a host named %s is spelt %s, which is the verb", name, host)
		}
	}
}
