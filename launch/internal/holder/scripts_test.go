package holder_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own"
	"aid/launch/internal/holder/tmux"
	"aid/launch/internal/remote"
	"aid/launch/internal/typing"
	"aid/sshhop"
	"aid/sshhop/shlib"
	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	scripts := map[string]string{}
	// add takes the call's function, and the first word that says for which holder or verb.
	add := func(argv, env []string, more string) {
		call := strings.Join(argv[4:min(len(argv), 6)], " ") + " " + more
		scripts[call] = strings.TrimPrefix(env[0], "DL_SESSIONS=") + call
	}
	store := &holder.Store{Runner: remote.RunnerFunc(func(_ context.Context, cmd remote.Command) error {
		if cmd.Argv[4] == "drive" {
			add(cmd.Argv, cmd.Env, "tmux_"+cmd.Argv[6]+" dl_"+cmd.Argv[6])
		} else {
			add(cmd.Argv, cmd.Env, "")
		}
		return nil
	})}
	inTmux, inOwn := tmux.Holder{Store: store}, own.Holder{Store: store}
	ctx, holders, s := t.Context(), holder.Set{inTmux, inOwn}, holder.Session{Record: holder.Record{ID: "id"}}

	// The answers are empty, so the results say nothing.
	_, _ = store.List(ctx, holders)
	_, _ = store.Survey(ctx, holders, "")
	_, _, _ = store.Peek(ctx, holders, "", 0)
	_, _, _ = store.Send(ctx, holders, "", typing.Input{})
	_, _ = store.Await(ctx, holders, "", holder.Watch{})
	_, _ = store.Collect(ctx, s)
	_, _, _ = store.CompareCheckout(ctx, s)
	_ = inTmux.Type(ctx, s, typing.Input{Text: "text"})
	inFolder := store.InFolder(s, sshhop.Command{})
	add(inFolder.Argv, inFolder.Env, "")
	lend := store.LendCommand(holders)
	add(lend.Argv, lend.Env, "")
	for _, h := range holders {
		_, _ = h.Check(ctx)
		_ = h.Remove(ctx, s, holder.EndJobs)
		attach := store.AttachCommand(h, holder.Attachment{Token: h.Name()}, false, "")
		add(attach.Argv, attach.Env, "")
	}
	// The install has the script of the check.
	check := "dl_check "
	for name := range scripts {
		if strings.HasPrefix(name, check) {
			check = name
		}
	}
	scripts["dl_install"] = scripts[check] + "; dl_install"
	scripts["link_and_survey"] = scripts["survey  "] + "; link_and_survey"

	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for name, folder := range map[string]string{"tmux": "tmux", "dl": "own"} {
		create := holder.Creation{Holder: name, Script: read(folder + "/create.sh"), Call: []string{name + "_create"}}
		for i, script := range holder.OpenScripts(t, holders, create) {
			scripts[fmt.Sprintf("open in %s, step %d", name, i+1)] = script
		}
	}
	scripts["tmux's pane"] = shlib.JobControl() + shlib.Snapshot() + read("tmux/pane.sh")
	shtest.Check(t, scripts, "group")
}
