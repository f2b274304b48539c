package main

import (
	"math/rand/v2"
	"reflect"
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

func TestPlainLaunchAgreesWithTheGrammar(t *testing.T) {
	words := []string{"box", "box", "--", "--", "--aid=name=x", "--aid=arg=a,b", "--aid=", "--aid", "up", "", "-", "-v", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	compared := 0
	for range 5000 {
		args := make([]string, random.IntN(6))
		for i := range args {
			args[i] = words[random.IntN(len(words))]
		}
		quick := plainLaunch(args)
		if quick == nil {
			continue
		}
		compared++
		cmd := route(args)
		if err := cmd.parse(); err != nil || !reflect.DeepEqual(cmd.action, quick) {
			t.Fatalf("%q: plainLaunch read %+v, and the grammar %+v, %v", args, quick, cmd.action, err)
		}
	}
	if compared < 100 {
		t.Errorf("only %d lines took the fast path", compared)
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
