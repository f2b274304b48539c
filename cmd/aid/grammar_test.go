package main

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestPlainLineAgreesWithTheGrammar(t *testing.T) {
	words := []string{
		"box", "box:src", "fix", "a,b", `a\,b`, "two words", "claude", "\xff", "", "-", "--", "--", "-p", "--claude", "--claude", "--codex",
		"--claude=x", "--agent", "--yolo", "--help",
	}
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		args := make([]string, random.IntN(6))
		for i := range args {
			args[i] = words[random.IntN(len(words))]
		}
		quick, agentArgs, ok := plainLine(args)
		if !ok {
			continue
		}
		compared++
		var opts options
		grammar := newGrammar(&opts)
		line := grammar.Scan(args)
		err := errors.Join(checkOrder(line), grammar.Parse(line))
		if err != nil || line.Has("help") || !reflect.DeepEqual(opts, quick) || !reflect.DeepEqual(line.Rest, agentArgs) {
			t.Fatalf("%q: plainLine read %+v and %q, and the grammar %+v and %q, %v", args, quick, agentArgs, opts, line.Rest, err)
		}
	}
	if compared < 100 {
		t.Errorf("only %d lines took the fast path", compared)
	}
}
