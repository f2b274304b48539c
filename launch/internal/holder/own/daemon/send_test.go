package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/pollfile"
	"aid/launch/internal/screen"
	"aid/launch/internal/typing"
)

func (h testHolder) send(input string) (receipt typing.Receipt, err error) {
	cmd := h.command("1", "send")
	stdin, err := cmd.StdinPipe() // it stays open until the command has ended
	if err != nil {
		return receipt, err
	}
	if _, err := io.WriteString(stdin, input); err != nil {
		return receipt, err
	}
	out, err := cmd.Output()
	if err != nil {
		return receipt, err
	}
	return receipt, json.Unmarshal(out, &receipt)
}

func TestInputIsTypedWholeAndOnce(t *testing.T) {
	h := startHolder(t, "now", "sed /last/q >heard.new; mv heard.new heard")
	cut := h.command("1", "send")
	cut.Stdin = strings.NewReader(`{"token":"cut","text":"half of a te`)
	if cut.Run() == nil {
		t.Error("input that was cut short is accepted")
	}
	for _, input := range []string{`{"token":"a","text":"one"}`, `{"token":"a","text":"one"}`, `{"token":"b","text":"last"}`} {
		if receipt, err := h.send(input); err != nil || receipt.Result != typing.Typed {
			t.Fatalf("%s: %+v, %v", input, receipt, err)
		}
	}
	if heard := h.await("heard"); heard != "one\nlast\n" {
		t.Errorf("the command heard %q", heard)
	}
}

func TestEnterIsLeftOutIfAQuestionComesUp(t *testing.T) {
	// The command asks once the text has begun to arrive, and only then reads the rest of it.
	h := startHolder(t, "now", `stty raw -echo; printf '\033]7501;state=working\007'; dd bs=1 count=1 >/dev/null 2>&1
		printf '\033]7501;state=blocked:kind=permission\007'; dd bs=1 count=4 >heard.new 2>/dev/null; mv heard.new heard`)
	check(t, h.command("1", "wait", "working").Run())
	receipt, err := h.send(`{"token":"a","text":"text"}`)
	if err != nil || receipt.Result != typing.Interrupted || receipt.Reading.Message != "permission" {
		t.Fatalf("%+v, %v", receipt, err)
	}
	_, err = h.send(`{"token":"b","keys":["n"]}`)
	check(t, err)
	if heard := h.await("heard"); heard != "extn" {
		t.Errorf("the command heard %q", heard)
	}
}

func TestEnterWaitsUntilAnAgentHasDrawnThePaste(t *testing.T) {
	// The agent reads the paste, and a moment later looks whether anything has followed it.
	h := startHolder(t, `now {"rules":[{"is":"idle","screen":"ready"}]}`, `stty raw -echo; printf '\033[?2004hready'
		dd bs=1 count=13 >/dev/null 2>&1; sleep 0.3; stty min 0 time 0; cat >heard.new; stty min 1
		echo drawn | tee -a heard.new; dd bs=1 count=1 >>heard.new 2>/dev/null; mv heard.new heard`)
	_, err := h.send(`{"token":"a","text":"x"}`)
	check(t, err)
	if heard := h.await("heard"); heard != "drawn\n\r" {
		t.Errorf("the agent heard %q", heard)
	}
}

// A send can be interrupted while it waits behind another, or for a draft to go.
func TestAWithdrawnInputIsNotTyped(t *testing.T) {
	for shown, in := range map[string]typing.Input{"?": {Keys: []string{"y"}}, ">": {Text: "text"}, ">draft": {Text: "text"}} {
		synctest.Test(t, func(t *testing.T) {
			model := screen.Follow(screen.New(screen.Size{Columns: 40, Rows: 10}, 0))
			ty := &typist{console: console{input: &input{}}, watcher: newWatcher(model, nobody)} // with no pty, typing fails
			ty.replies = newReplies(ty.watcher)
			rules := []agents.Rule{{Is: agents.Idle, Screen: "."}}
			ty.watcher.begin(&wire.Agent{Rules: rules, Box: agents.PromptBox{Draft: ">(.*)"}})
			_, _ = io.WriteString(model, shown)
			_, _ = ty.watcher.await(t.Context(), activity.State.Settled)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if time.AfterFunc(lookPause, cancel); shown != ">draft" {
				cancel()
			}
			if receipt, err := ty.send(ctx, nil, in); !errors.Is(err, context.Canceled) || len(ty.done) > 0 {
				t.Errorf("at %q: %+v, %v, and it remembers %v", shown, receipt, err, ty.done)
			}
		})
	}
}

func TestAPromptThatBeginsNoTurnIsTold(t *testing.T) {
	idle, working := agents.Rule{Is: agents.Idle, Screen: ">"}, agents.Rule{Is: agents.Working, Screen: "busy"}
	for _, c := range []struct {
		rules       []agents.Rule
		shown, text string
		want        bool
	}{
		{[]agents.Rule{working, idle}, ">", "hi", true},
		{[]agents.Rule{working, idle}, ">", "/clear", false},
		{[]agents.Rule{idle}, ">", "hi", false},
		{nil, "\x1b]7501;state=idle\a", "hi", true},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newWatcher(screen.Follow(screen.New(screen.Size{Columns: 40, Rows: 10}, 0)), nobody)
			w.begin(&wire.Agent{Rules: c.rules})
			_, _ = io.WriteString(w.model, c.shown)
			_, _ = w.await(t.Context(), activity.State.Settled)
			w.tell(func(now time.Time) { w.prompted(now, c.text) })
			if state, _ := w.await(t.Context(), activity.State.Settled); state.NoTurn != c.want {
				t.Errorf("%+v: %+v", c, state)
			}
		})
	}
}

func TestWriteLastsWhileItIsRead(t *testing.T) {
	t.Parallel()
	var fds [2]int
	check(t, unix.Pipe(fds[:]))
	c := console{master: pollfile.New(fds[1], "master"), slave: os.NewFile(uintptr(fds[0]), "slave")}
	c.input = &input{command: c.master}
	defer c.slave.Close()
	defer c.master.Close()
	// The reader takes longer than the patience in all, and far less for each piece, unless the machine stalls.
	const patience, pieces, piece = 640 * time.Millisecond, 80, 64 << 10
	var stalled atomic.Bool
	read := make(chan struct{})
	go func() {
		defer close(read)
		for range pieces {
			began := time.Now()
			time.Sleep(patience / 64)
			_, _ = io.CopyN(io.Discard, c.slave, piece)
			stalled.CompareAndSwap(false, time.Since(began) > patience/4)
		}
	}()
	err := c.writeWithin(make([]byte, pieces*piece), patience)
	if err != nil {
		_ = c.master.Close()
	}
	if <-read; err != nil && stalled.Load() {
		t.Skip("the machine has stalled")
	}
	check(t, err)
	if err := c.writeWithin(make([]byte, pieces*piece), time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("input that nobody reads: %v", err)
	}
}

// nobody counts the clients of a session that has none.
func nobody() int { return 0 }
