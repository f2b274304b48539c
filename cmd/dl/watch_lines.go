package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"aid/launch"
)

// printLines prints a line for each session and then for each change, until nobody reads them.
func (v *watchVerb) printLines(ctx context.Context, c launch.Caller, out *output) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a write then fails, and the connections are closed in order
	go func() {
		if awaitNoReader(c.Stdout) {
			stop(syscall.EPIPE)
		}
	}()
	printer := linePrinter{out: out, asJSON: v.JSON, told: map[string]launch.Session{}}
	err := launch.Follow(ctx, c, v.request(v.WS), printer.update)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// awaitNoReader returns true once the reader of a pipe has closed it, so that "dl watch | head -1" need not wait
// for another change. It returns false for any other file. Where poll does not tell, the next write does.
func awaitNoReader(file *os.File) bool {
	if info, err := file.Stat(); err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return false
	}
	for fds := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLHUP}}; ; {
		if _, err := unix.Poll(fds, -1); !errors.Is(err, unix.EINTR) {
			return fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		}
	}
}

// linePrinter turns updates into lines.
type linePrinter struct {
	out    *output
	asJSON bool
	// told has each session as it was at its latest update.
	told map[string]launch.Session
}

func (p linePrinter) update(u launch.Update) error {
	s := u.Item
	switch u.Kind {
	case launch.PlaceOffline:
		p.out.Note(offlineNote(u))
	case launch.PlaceOnline:
		p.out.Note(u.Workspace + " is back")
	case launch.SessionGone:
		delete(p.told, u.Key)
		s.State, s.Activity, s.Message, s.Since, s.Attached = "gone", "unknown", "", nil, false
		return p.print(s)
	case launch.SessionAppeared, launch.SessionChanged:
		before := p.told[u.Key]
		p.told[u.Key] = s
		if s.NotifyError != "" && s.NotifyError != before.NotifyError {
			p.out.Warn(notifyWarning(s))
		}
		// That somebody attaches is no change. A script would take the line for another question.
		if u.NeedsUser || condition(before) != condition(s) {
			return p.print(s)
		}
	case launch.PlaceForgotten, launch.CaughtUp:
	}
	return nil
}

func (p linePrinter) print(s launch.Session) error {
	if p.asJSON {
		encoder := json.NewEncoder(p.out.stdout)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(s)
	}
	detail := s.Message
	if s.State == "ended" && s.Status != nil {
		detail = strconv.Itoa(*s.Status)
	}
	return p.out.print(strings.TrimSpace(oneLine(s.Workspace+" "+s.Name+" "+condition(s)+" "+detail)) + "\n")
}

// condition is a session in one word: its activity while it runs, and otherwise its state.
func condition(s launch.Session) string {
	if s.State == "running" {
		return s.Activity
	}
	return s.State
}

func offlineNote(u launch.Update) string {
	note := u.Workspace + " is offline"
	if u.Err != nil {
		note += ": " + u.Err.Error()
	}
	return oneLine(note)
}
