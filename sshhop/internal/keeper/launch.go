package keeper

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/transport"
)

// launch is the keeper's side of one opOpen conversation.
type launch struct {
	*server
	peer  *peer
	pipes pipes

	recipes chan *Recipe
	answers chan *string // nil if the question could not be asked
	session atomic.Pointer[pool.Session]
	goodbye bool // the launch closed its session in good order; read only after listen has returned
}

func (l *launch) serve(ctx context.Context) {
	kind, body, err := l.peer.receive()
	if err != nil || kind != msgOpen {
		return
	}
	req := fromBinary[openRequest](body)
	l.recipes, l.answers = make(chan *Recipe, 1), make(chan *string, 1)
	connected, hangUp := context.WithCancel(ctx)
	go func() {
		defer hangUp()
		l.listen()
	}()

	p := l.poolFor(req.Options)
	stopBeating := l.peer.beat()
	reporting := pool.OnRetry(pool.OnSlowLogin(connected, func() { l.peer.send(msgSlowLogin, nil) }), l.step)
	sh, err := p.Open(reporting, req.Request, l.dial)
	stopBeating()
	if err != nil {
		l.peer.sendFailure(err)
		return
	}
	l.count(+1)
	defer l.count(-1)
	defer sh.Close()
	sh.Learn = p.Learn
	l.session.Store(sh)
	l.peer.send(msgOpened, encodeInfo(sh.Info))

	if req.Watch && req.Pty {
		defer l.peer.beat()()
	}
	watch := watchStart(sh)
	go l.relay(sh, watch, req.Pty)
	<-connected.Done()
	if ctx.Err() == nil && !l.goodbye && !req.Pty && !req.Control {
		l.endAbandoned(ctx, p, watch.started)
	}
}

func (l *launch) listen() {
	for {
		kind, body, err := l.peer.receive()
		if err != nil {
			return
		}
		switch kind {
		case msgRecipe:
			offer(l.recipes, new(fromJSON[Recipe](body)))
		case msgAnswer:
			offer(l.answers, new(string(body)))
		case msgNoAnswer:
			offer(l.answers, nil)
		case msgResize:
			if sh := l.session.Load(); sh != nil {
				_ = sh.Resize(fromBinary[transport.Size](body)) // a lost link shows elsewhere
			}
		case msgLearn:
			if sh := l.session.Load(); sh != nil {
				sh.Learn(string(body))
			}
		case msgStarted:
			if sh := l.session.Load(); sh != nil {
				sh.Started()
			}
		case msgGoodbye:
			l.goodbye = true
		}
	}
}

// offer sends value unless c is full.
func offer[T *Recipe | *string | bool](c chan<- T, value T) {
	select {
	case c <- value:
	default:
	}
}

// relay moves the streams of a session. It reports the end only
// once all the output is in the pipes.
func (l *launch) relay(sh *pool.Session, stderr *startWatch, pty bool) {
	go func() {
		transport.Copy(sh, newWidening(l.pipes.stdin))
		if !pty {
			_ = sh.CloseWrite()
		}
	}()
	var output sync.WaitGroup
	output.Go(func() { copyToPipe(l.pipes.stdout, sh.Stdout()) })
	output.Go(func() {
		copyToPipe(l.pipes.stderr, stderr)
		stderr.finish()
	})
	status, err := sh.Wait()
	if err != nil {
		l.peer.send(msgLost, nil)
		return
	}
	output.Wait()
	l.peer.send(msgExit, []byte{byte(status)})
}

// copyToPipe copies a stream into a pipe, and closes the pipe.
func copyToPipe(pipe *os.File, from io.Reader) {
	transport.Copy(newWidening(pipe), from)
	_ = pipe.Close()
}

// dial connects with the launch's own settings, and leaves its questions to it.
func (l *launch) dial(ctx context.Context, asking func()) (transport.Conn, error) {
	l.peer.send(msgNeedRecipe, nil)
	slow := time.AfterFunc(recipeWait, asking)
	defer slow.Stop()
	var recipe *Recipe
	select {
	case recipe = <-l.recipes:
		slow.Stop()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	l.lastRecipe.Store(recipe)
	p, _ := l.current()
	p.KnockAt(recipe.Route.KnockTarget())
	defer func() { p.KnockAt(recipe.Route.KnockTarget()) }() // the dial may find that knocks are barred
	dialing := transport.Dialing{
		Environ: recipe.Environ,
		RunDir:  recipe.RunDir,
		Step:    l.step,
	}
	if recipe.CanAsk {
		dialing.Ask = transport.Asker(l.ask).After(asking)
	}
	return recipe.Route.Dial(ctx, dialing)
}

func (l *launch) step(text string) { l.peer.send(msgStep, []byte(text)) }

func (l *launch) ask(ctx context.Context, q transport.Question) (string, error) {
	l.peer.send(msgQuestion, toJSON(q))
	if q.Kind == transport.Notice {
		return "", nil
	}
	select {
	case a := <-l.answers:
		if a == nil {
			return "", errors.New("the question could not be asked")
		}
		return *a, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
