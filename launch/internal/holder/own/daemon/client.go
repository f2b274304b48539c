package daemon

import (
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/pollfile"
	"aid/launch/internal/screen"
)

// client is an attached terminal.
type client struct {
	reader *reader
	feed   *feed
	// opening is the header and the picture, which come before the reader's output.
	opening []byte
	// detach ends the attach. It may be called any number of times.
	detach func()
}

// serveClient shows the session on tty, from the request's offset if that is still kept. It
// returns when the output ends, the terminal or c hangs up, or another attach comes.
func (s *session) serveClient(c conn, tty *os.File, req request) {
	cl, err := s.takeOver(tty, req)
	c.reply(answer{}, err)
	if err != nil {
		return
	}
	defer cl.detach()
	go func() {
		defer cl.detach()
		_, _ = io.Copy(cl.feed, struct{ io.Reader }{tty})
	}()
	go func() {
		defer cl.detach()
		for buf := make([]byte, 64); ; s.fitTo(tty) {
			if _, err := c.Read(buf); err != nil {
				return
			}
		}
	}()
	if _, err := tty.Write(cl.opening); err == nil {
		cl.opening = nil
		_, _ = io.Copy(struct{ io.Writer }{tty}, cl.reader)
	}
}

// takeOver detaches any other terminal, and makes tty the session's.
func (s *session) takeOver(tty *os.File, req request) (*client, error) {
	s.attaching.Lock()
	defer s.attaching.Unlock()
	if s.current != nil {
		s.current.detach()
	}
	s.hadClient.Store(true)
	s.fitTo(tty)
	cl := &client{}
	var input wire.Input
	cl.feed, input = s.console.input.attach(req.Token, func() { _ = tty.Close() })
	s.model.With(func(model *screen.Screen) { cl.reader, cl.opening = s.resume(model, req.Offset, input) })
	cl.detach = sync.OnceFunc(func() {
		cl.reader.close()
		cl.feed.close()
		_ = tty.Close()
		s.watcher.refresh()
	})
	s.current = cl
	s.watcher.refresh()

	// A command that has waited for this terminal takes its modes, before they are made raw.
	select {
	case s.firstTTY <- tty:
		<-s.started
	case <-s.started:
	}
	err := pollfile.WithFd(tty, func(fd int) error {
		_, err := term.MakeRaw(fd)
		return err
	})
	if err != nil {
		cl.detach()
	}
	return cl, err
}

// resume opens the output at offset. If that is not kept, it opens it where the
// model has got to, and the opening has a picture of all that came before.
func (s *session) resume(model *screen.Screen, offset int64, input wire.Input) (_ *reader, opening []byte) {
	var picture []byte
	rd := s.output.open(offset)
	if rd == nil {
		offset = model.Offset()
		if offset > 0 {
			picture = model.Draw()
		}
		rd = s.output.open(offset)
	}
	// A control string may be so long that even its start is no longer kept.
	for rd == nil {
		offset = s.output.length()
		rd = s.output.open(offset)
	}
	return rd, append(wire.Header{Offset: offset, Picture: len(picture), Input: input}.Bytes(), picture...)
}

// fitTo gives the model and the command the size of tty, unless that has none.
func (s *session) fitTo(tty *os.File) {
	var size *unix.Winsize
	err := pollfile.WithFd(tty, func(fd int) (err error) {
		size, err = unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
		return err
	})
	if err != nil || size.Col == 0 || size.Row == 0 {
		return
	}
	s.model.With(func(model *screen.Screen) {
		model.Resize(screen.Size{Columns: int(size.Col), Rows: int(size.Row)})
		s.console.resize(size)
	})
}
