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
	answers chan *answer
	shell   atomic.Pointer[pool.Shell]
	abandon string // run if the launch hangs up; read only after listen has returned
}

func (l *launch) serve(ctx context.Context) {
	var first toKeeper
	if l.peer.in.Decode(&first) != nil || first.Open == nil {
		return
	}
	l.recipes, l.answers = make(chan *Recipe, 1), make(chan *answer, 1)
	connected, hangUp := context.WithCancel(ctx)
	go func() {
		defer hangUp()
		l.listen()
	}()

	p := l.poolFor(first.Open.Options)
	stopBeating := l.beat()
	sh, err := p.Open(connected, first.Open.Request, l.dial)
	stopBeating()
	if err != nil {
		send(l.peer, failureOf(err))
		return
	}
	l.count(+1)
	defer l.count(-1)
	defer sh.Close()
	l.shell.Store(sh)
	reply := &openReply{Info: sh.Info}
	for _, entry := range sh.Login.Set {
		reply.Set = append(reply.Set, []byte(entry))
	}
	reply.Login.Set = nil
	send(l.peer, fromKeeper{Opened: reply})

	go l.relay(sh, first.Open.Pty)
	if <-connected.Done(); ctx.Err() == nil && l.abandon != "" {
		cleanUp(ctx, p, l.abandon)
	}
}

// cleanUp runs the script of a launch that died. With nobody to log in, it waits for room.
func cleanUp(ctx context.Context, p *pool.Pool, script string) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	noDial := func(context.Context, func()) (transport.Conn, error) { return nil, transport.ErrFull }
	for {
		aside, err := p.Open(ctx, pool.Request{Aside: true}, noDial)
		if err == nil {
			_ = aside.RunAside(ctx, script) // nobody is left to tell
		}
		if !errors.Is(err, transport.ErrFull) {
			return
		}
	}
}

// beat tells a launch that has to wait that its keeper is at work, not frozen.
func (l *launch) beat() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	first := time.AfterFunc(beatEvery, func() {
		for ctx.Err() == nil {
			send(l.peer, fromKeeper{})
			time.Sleep(beatEvery)
		}
	})
	return func() {
		first.Stop()
		cancel()
	}
}

func (l *launch) listen() {
	for {
		var message toKeeper
		if l.peer.in.Decode(&message) != nil {
			return
		}
		switch sh := l.shell.Load(); {
		case message.Recipe != nil:
			offer(l.recipes, message.Recipe)
		case message.Answer != nil:
			offer(l.answers, message.Answer)
		case message.Resize != nil && sh != nil:
			_ = sh.Resize(*message.Resize) // a lost link shows elsewhere
		case message.Abandon != nil:
			l.abandon = *message.Abandon
		}
	}
}

func offer[T *Recipe | *answer](c chan<- T, value T) {
	select {
	case c <- value:
	default:
	}
}

// relay reports the end only once all the output is in the pipes.
func (l *launch) relay(sh *pool.Shell, pty bool) {
	go func() {
		transport.Copy(sh, l.pipes.stdin)
		if !pty {
			_ = sh.CloseWrite()
		}
	}()
	var output sync.WaitGroup
	for _, stream := range []struct {
		to   *os.File
		from io.Reader
	}{{l.pipes.stdout, sh.Stdout()}, {l.pipes.stderr, sh.Stderr()}} {
		output.Go(func() {
			transport.Copy(stream.to, stream.from)
			_ = stream.to.Close()
		})
	}
	status, err := sh.Wait()
	if err != nil {
		send(l.peer, fromKeeper{Lost: true})
		return
	}
	output.Wait()
	send(l.peer, fromKeeper{Exit: &status})
}

// dial connects with the launch's own settings, and leaves its questions to it.
func (l *launch) dial(ctx context.Context, asking func()) (transport.Conn, error) {
	send(l.peer, fromKeeper{NeedRecipe: true})
	// A launch that is suspended must not keep the others from dialling.
	slow := time.AfterFunc(2*time.Second, asking)
	defer slow.Stop()
	var recipe *Recipe
	select {
	case recipe = <-l.recipes:
		slow.Stop()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	dialing := transport.Dialing{
		Environ: recipe.Environ,
		RunDir:  recipe.RunDir,
		Step:    func(step string) { send(l.peer, fromKeeper{Step: step}) },
	}
	if recipe.CanAsk {
		dialing.Ask = transport.Asker(l.ask).After(asking)
	}
	return recipe.Route.Dial(ctx, dialing)
}

func (l *launch) ask(ctx context.Context, q transport.Question) (string, error) {
	send(l.peer, fromKeeper{Question: &q})
	if q.Kind == transport.Notice {
		return "", nil
	}
	select {
	case a := <-l.answers:
		if a.Failed {
			return "", errors.New("the question could not be asked")
		}
		return string(a.Text), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
