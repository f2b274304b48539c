package setup

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"aid/agents"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// waiting is what a command prints if its workspace has lost or changed the files, before it waits for them.
const waiting = "dl: your instructions are no longer in place here, so they are sent again"

// Run is [sshhop.Hop.Run]. It sends an unchanged set only if the command says that it is waiting.
func (s Sender) Run(ctx context.Context, cmd sshhop.Command, streams sshhop.Streams) (status int, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err := s.launch(ctx, cmd, func(cmd sshhop.Command, r *repair) (err error) {
		if r == nil {
			status, err = s.Hop.Run(ctx, cmd, streams)
			return err
		}
		r.onFailure, streams.Tap = cancel, &watcher{next: streams.Tap, found: r.start}
		status, err = s.Hop.Run(ctx, cmd, streams)
		if err == nil && status < 128 {
			_ = r.wait() // the agent has run, so the repair is all but over
			return nil
		}
		return cmp.Or(r.stop(), err)
	})
	return status, err
}

// Start calls start with a command that is to run in the background, where dl does not
// see what it says. So an unchanged set is checked while start does its own work.
func (s Sender) Start(ctx context.Context, cmd sshhop.Command, start func(sshhop.Command) error) error {
	return s.launch(ctx, cmd, func(cmd sshhop.Command, r *repair) error {
		if r == nil {
			return start(cmd)
		}
		r.start()
		err := start(cmd)
		if failure := r.wait(); failure != nil && err == nil {
			s.UI.Warn(failure.Error()) // the session is there by now, so the user must get to it
		}
		return err
	})
}

// launch sends a changed set, and calls run with no repair. For an unchanged one, run
// is given a command that checks the files, and must start the repair if they may be gone.
func (s Sender) launch(ctx context.Context, cmd sshhop.Command, run func(sshhop.Command, *repair) error) error {
	addText := s.addText(cmd.Argv)
	known, unchanged := s.recall()
	if !unchanged {
		if err := s.send(ctx, cmd); err != nil {
			return err
		}
		cmd.Setup += s.prelude() + addText
		return run(cmd, nil)
	}

	s.Set.reminded.Do(func() { s.tell(known.outcome) })
	// The command may be waiting for the repair, so its Enter must not decline that.
	enter := "hop_decline() { :; }\n" + cmd.Enter
	token, where := rand.Text(), sshhop.Command{Dirs: cmd.Dirs, Enter: enter, Library: cmd.Library, Env: cmd.Env, Unset: cmd.Unset}
	r := newRepair(sshhop.Quietly(ctx), func(ctx context.Context) (*decision, error) { return s.sync(ctx, where, token) })
	// The wait is a part of the command, so that no limit on a command's start applies to it.
	wait := fmt.Sprintf("\necho '%s' >&2\ndl_await %s %s\n%sexec \"$@\"", waiting, s.Set.digest, token, addText)
	cmd.Setup += fmt.Sprintf("dl_code=%s\neval \"$dl_code\"\nif dl_is_current %s; then :\n%selse set -- /bin/sh -c \"$dl_code\"%s dl-setup \"$@\"; fi\n",
		shellword.Quote(s.prelude()), s.Set.digest, addText, shellword.Quote(wait))
	err := run(cmd, r)
	if r.stop() == nil && r.result != nil {
		s.conclude(ctx, *r.result, known)
	}
	return err
}

// addText returns shell code that puts the user's instructions among the arguments,
// if they are in a file that the agent does not read by itself.
func (s Sender) addText(argv []string) string {
	row := s.Set.row
	n := len(row.Command)
	if len(row.Setup.BesideArgs) == 0 || !slices.Equal(argv[:min(n, len(argv))], row.Command) {
		return ""
	}
	words := shellword.Line(row.Command)
	for _, word := range row.Setup.BesideArgs {
		parts := strings.Split(word, agents.TextSlot)
		for i, part := range parts {
			parts[i] = shellword.Quote(part)
		}
		words += " " + strings.Join(parts, `"$(command -p cat "$dl_at")"`)
	}
	return fmt.Sprintf("dl_locate %s\n[ ! -f \"$dl_at\" ] || { shift %d; set -- %s \"$@\"; }\n", shellword.Quote(row.Setup.Beside), n, words)
}

// repair is a sync that runs beside a launch, once at most.
type repair struct {
	// start starts it, and does not wait.
	start func()
	// onFailure may be set before that.
	onFailure func()

	running sync.WaitGroup
	cancel  func()
	result  *decision
	err     error
}

func newRepair(ctx context.Context, work func(context.Context) (*decision, error)) *repair {
	ctx, cancel := context.WithCancel(ctx)
	r := &repair{cancel: cancel, onFailure: func() {}}
	r.start = sync.OnceFunc(func() {
		r.running.Go(func() {
			switch result, err := work(ctx); {
			case err == nil:
				r.result = result
			case ctx.Err() == nil:
				r.err = err
				r.onFailure()
			}
		})
	})
	return r
}

func (r *repair) wait() error {
	r.running.Wait()
	return r.err
}

// stop calls off the repair if it is still under way.
func (r *repair) stop() error {
	r.cancel()
	return r.wait()
}

// watchedBytes is how much output may come before the line that a watcher looks for, as from direnv.
const watchedBytes = 4096

// watcher is a [sshhop.Streams.Tap] that calls found if the command starts by saying that it is waiting.
type watcher struct {
	next  io.Writer
	found func()

	mu   sync.Mutex // guards seen, since each stream has its own writer
	seen []byte
}

func (w *watcher) Write(p []byte) (int, error) {
	w.mu.Lock()
	if room := watchedBytes - len(w.seen); room > 0 {
		w.seen = append(w.seen, p[:min(room, len(p))]...)
		if bytes.Contains(w.seen, []byte(waiting)) {
			w.found()
		}
	}
	w.mu.Unlock()
	if w.next == nil {
		return len(p), nil
	}
	return w.next.Write(p)
}
