package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/screen"
	"aid/launch/internal/typing"
)

// This file has both ends of the commands that drive a session without attaching to it.

func peek(lines string) error {
	n, err := strconv.Atoi(lines)
	if err != nil {
		return err
	}
	a, err := ask(request{Op: opPeek, Lines: n}, attachWait)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(a.Screen)
	return err
}

// send passes the input on stdin to the holder. If stdin ends before the receipt comes,
// dl has gone. Then send exits, which withdraws the input unless typing has begun.
func send() error {
	// Input that was cut short is no JSON, so none of it is typed.
	var input typing.Input
	if err := json.NewDecoder(os.Stdin).Decode(&input); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	// A frozen holder would keep the input in its socket, and type it whenever it thaws.
	if _, err := ask(request{Op: opClients}, attachWait); err != nil {
		return err
	}
	a, err := ask(request{Op: opSend, Input: input}, 0)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(a.Receipt)
}

func waitFor(activities []string) error {
	req := request{Op: opWait}
	for _, name := range activities {
		req.For = append(req.For, agents.Activity(name))
	}
	_, err := ask(req, 0)
	return err
}

func (o op) drives() bool {
	return o == opLook || o == opPeek || o == opSend || o == opWait || o == opAnswer
}

// drive answers one of those commands.
func (s *session) drive(c conn, req request) (a answer, err error) {
	// Cancel a wait or a send when the command ends, or when the client disconnects.
	ctx, cancel := context.WithCancel(s.running)
	defer cancel()
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, c)
	}()

	switch req.Op { //nolint:exhaustive // handle has the rest
	case opLook:
		a.Clients, a.State = s.clients(), new(s.watcher.state())
	case opPeek:
		s.model.With(func(model *screen.Screen) {
			if a.Screen = model.Visible(); req.Lines > 0 {
				a.Screen = model.Lines(req.Lines)
			}
			if req.Lines > 0 && model.HasDropped() {
				a.Screen = append([]byte(wire.Dropped), a.Screen...)
			}
		})
	case opSend:
		if err = ctx.Err(); err == nil {
			a.Receipt, err = s.typist.send(ctx, s.running.Done(), req.Input)
		}
		if errors.Is(err, context.Canceled) {
			return answer{Receipt: typing.Receipt{Result: typing.Ended}}, nil
		}
	case opAnswer:
		// After the command's end these fail, and the client reads what was stored.
		if req.Token != "" {
			a.Turn, err = s.replies.await(ctx, req.Token)
		} else {
			a.Turn = s.replies.latest()
		}
		err = cmp.Or(err, s.running.Err())
	case opWait:
		// At the command's end there is no more to wait for, which is no error.
		_, _ = s.watcher.await(ctx, func(state activity.State) bool { return state.Settled() && slices.Contains(req.For, state.Activity) })
	}
	return a, err
}
