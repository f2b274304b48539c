// Package channel carries requests from scripts in the workspace to this machine, and their answers back.
//
// A script asks with the functions of ask.sh. The relay, relay.sh, passes each request on over
// its stdout, and takes the answers on its stdin. [Serve] is the other end of those streams.
// The workspace is not trusted, so the handler of each kind of request decides what it may have.
package channel

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
)

var (
	// RelayScript is the relay.
	//go:embed relay.sh
	RelayScript string
	// AskScript has the functions that go before a script that asks. It begins with how to use them.
	//go:embed ask.sh
	AskScript string
)

const (
	// MaxBody is the most that a kind's limit can be: a text of 1 MiB, and a line that describes it.
	MaxBody = 1<<20 + 1<<10
	// FolderGoneStatus is how the relay exits once its folder has been cleaned away.
	FolderGoneStatus = 75
	// maxOpen is how many requests may wait at a time.
	maxOpen = 64
)

// The causes with which a request's context ends.
var (
	ErrAskerGone = errors.New("the program that asked has ended")
	ErrLinkLost  = errors.New("the connection has ended")
)

// status is what ask returns in the workspace.
type status byte

const (
	answered   status = '0'
	refused    status = '1'
	notOffered status = '2'
)

// Kind is one kind of request.
type Kind struct {
	// Limit is the size of the largest body. A larger one is refused before Handle sees it.
	Limit int
	// Handle runs in a goroutine of its own, and calls one of the request's methods.
	// ctx ends when the asker or the relay has gone.
	Handle func(ctx context.Context, r *Request)
}

// Kinds are the kinds that are offered, by the names under which scripts ask for them.
type Kinds map[string]Kind

// Request is what one script has asked.
type Request struct {
	Body []byte

	id      string
	answers io.Writer
	life    context.Context //nolint:containedctx // it is the request's lifetime
	end     context.CancelCauseFunc
}

// errTaken ends a request whose asker has confirmed the answer.
var errTaken = errors.New("the answer was taken")

// Answer sends the answer, and does not wait for it to arrive.
func (r *Request) Answer(body []byte) { r.send(answered, body) }

// Deliver sends the answer, and waits until the asker has called confirm. It fails with [ErrAskerGone] or [ErrLinkLost].
func (r *Request) Deliver(body []byte) error {
	r.send(answered, body)
	<-r.life.Done()
	if err := context.Cause(r.life); !errors.Is(err, errTaken) {
		return err
	}
	return nil
}

// Refuse tells the asker why it gets no answer.
func (r *Request) Refuse(why string) { r.send(refused, []byte(why)) }

// send writes the body as printf's %b reads it, in printable ASCII, which every shell's read leaves alone.
func (r *Request) send(s status, body []byte) {
	lines := fmt.Appendf(make([]byte, 0, len(body)+64), "%s\n%c", r.id, s)
	for _, b := range body {
		switch {
		case b == '\n':
			lines = append(lines, `\n`...)
		case b < ' ' || b > '~' || b == '\\':
			lines = append(lines, '\\', '0', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		default:
			lines = append(lines, b)
		}
	}
	_, _ = r.answers.Write(append(lines, "\\c\n"...)) // if the relay has gone, Serve ends the request
}

// Serve handles a relay's requests until they end, or until one cannot be read. It does not wait
// for the handlers. Each answer is one write, and answers must keep concurrent writes apart.
func Serve(requests io.Reader, answers io.Writer, kinds Kinds) {
	life, end := context.WithCancelCause(context.Background())
	defer end(ErrLinkLost)
	s := server{in: bufio.NewReader(requests), answers: answers, kinds: kinds, open: map[string]*Request{}}
	var err error
	for err == nil {
		err = s.next(life)
	}
}

type server struct {
	in      *bufio.Reader
	answers io.Writer
	kinds   Kinds
	// open are the requests whose askers wait, by their ids.
	open map[string]*Request
	// handling counts the handlers that run, which may outlast their askers.
	handling atomic.Int32
}

// next reads one message of the relay, and acts on it.
func (s *server) next(life context.Context) error {
	line, err := s.in.ReadSlice('\n')
	if err != nil {
		return err
	}
	switch words := strings.Fields(string(line)); {
	case len(words) < 2 || strings.Trim(words[0], "0123456789-") != "":
	case len(words) == 3:
		size, err := strconv.ParseUint(words[2], 10, 31)
		if err != nil {
			return err
		}
		return s.receive(life, words[0], words[1], int(size))
	case words[1] == "taken":
		if r := s.close(words[0], errTaken); r != nil {
			r.Answer(nil) // confirm waits for this, so that the launch cannot end before dl knows
		}
	case words[1] == "gone":
		s.close(words[0], ErrAskerGone)
	}
	return nil
}

// close ends the request with that id and returns it, if there is one.
func (s *server) close(id string, cause error) *Request {
	r := s.open[id]
	if r != nil {
		r.end(cause)
		delete(s.open, id)
	}
	return r
}

// receive reads a request's body, and starts its handler or refuses it.
func (s *server) receive(life context.Context, id, name string, size int) error {
	s.close(id, ErrAskerGone)
	r := &Request{id: id, answers: s.answers}
	switch kind, ok := s.kinds[name]; {
	case !ok:
		r.send(notOffered, []byte("the dl that is attached does not offer it"))
	case size > kind.Limit:
		r.Refuse(fmt.Sprintf("it is larger than %d KiB", kind.Limit>>10))
	case len(s.open) >= maxOpen || s.handling.Load() >= maxOpen:
		r.Refuse("too many requests are waiting")
	default:
		r.Body = make([]byte, size)
		if _, err := io.ReadFull(s.in, r.Body); err != nil {
			return err
		}
		r.life, r.end = context.WithCancelCause(life)
		s.open[id] = r
		s.handling.Add(1)
		go func() {
			defer s.handling.Add(-1)
			kind.Handle(r.life, r)
		}()
		return nil
	}
	_, err := s.in.Discard(size)
	return err
}
