package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"aid/launch/internal/pollfile"
	"aid/launch/internal/screen"
)

// session is the holder's one session. It waits for its script, then perhaps for
// its first attach, then runs the command. After the command's end it lingers.
type session struct {
	console console
	output  *ring
	model   *screen.Follower
	watcher *watcher
	typist  *typist
	replies *replies
	// running ends once the command's result is stored.
	running context.Context //nolint:containedctx // it is the session's own life
	ended   context.CancelFunc
	// answers are the holder's own replies to the command's queries.
	answers chan string

	script    chan request
	firstTTY  chan *os.File // takes the terminal of an attach that comes before the start
	started   chan struct{} // closed once the command runs, or has failed to
	hasScript atomic.Bool
	hadClient atomic.Bool
	// notifier is set before the script comes, if the session has a notify line.
	notifier atomic.Pointer[notifier]
	// exitStatus is set before the watcher tells of the exit.
	exitStatus int

	// attaching lets one attach at a time take the session over, and guards current.
	attaching sync.Mutex
	current   *client
	// driving is shared by the requests that drive the session, so that the holder's exit can wait for their answers.
	driving sync.RWMutex
}

// serve is the holder's process, from its start to its end.
func serve(size screen.Size) error {
	runtime.GOMAXPROCS(2)  // one for the bytes, and one for the model
	debug.SetGCPercent(10) // most of the heap is the ring, which is never garbage
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)

	syscall.CloseOnExec(listenerFD)
	s, broken := newSession(size)
	go s.accept(pollfile.New(listenerFD, socketFile), broken)

	select {
	case req := <-s.script:
		s.run(req)
	case <-time.After(runWait):
		// The dl that was making this session has gone.
		folder, err := os.Getwd()
		return errors.Join(err, os.RemoveAll(folder))
	}
	if n := s.notifier.Load(); n != nil {
		<-n.done
	}
	if s.hadClient.Load() {
		debug.FreeOSMemory()
		time.Sleep(lingerFor) // dl ends this process once it has shown the end
	}
	s.driving.Lock()
	return nil
}

func newSession(size screen.Size) (*session, error) {
	model := screen.New(size, scrollback)
	s := &session{
		output: newRing(ringSize), model: screen.Follow(model), answers: make(chan string, 64),
		script: make(chan request, 1), firstTTY: make(chan *os.File), started: make(chan struct{}),
	}
	s.running, s.ended = context.WithCancel(context.Background())
	s.watcher = newWatcher(s.model, s.clients)
	s.replies = newReplies(s.watcher)
	model.OnQuery, model.OnStatus = s.answerQuery, s.watcher.glance
	s.model.OnChange = func(model *screen.Screen) {
		s.watcher.look(model)
		s.replies.screenChanged()
	}
	var err error
	s.console, err = openConsole(size)
	s.typist = &typist{console: s.console, watcher: s.watcher, replies: s.replies}
	return s, errors.Join(err, reserve())
}

// accept serves the socket. If the session could not be set up, it says why to all who ask.
func (s *session) accept(listener *os.File, broken error) {
	for {
		if c, err := accept(listener); err == nil {
			go s.handle(c, broken)
		} else {
			time.Sleep(acceptPause)
		}
	}
}

func (s *session) handle(c conn, broken error) {
	defer c.Close()
	req, tty, err := c.receive()
	defer tty.Close() // it may be nil
	switch {
	case err != nil || broken != nil:
		c.reply(answer{}, errors.Join(err, broken))
	case req.Op == opRun && s.hasScript.Swap(true):
		c.reply(answer{}, errors.New("the session has its command already"))
	case req.Op == opRun:
		// The reply comes first, since the holder may exit as soon as a short command has.
		c.reply(answer{}, nil)
		s.script <- req
	case req.Op == opNotify && req.Notify != nil && !s.hasScript.Load():
		s.startNotifier(*req.Notify)
		c.reply(answer{}, nil)
	case req.Op == opConfirm && s.notifier.Load() != nil:
		s.notifier.Load().serveConfirmer(c)
	case req.Op == opClients:
		c.reply(answer{Clients: s.clients()}, nil)
	case req.Op == opAttach && tty != nil:
		s.serveClient(c, tty, req)
	case req.Op == opLeave:
		c.reply(answer{Input: s.console.input.leave(req.Token)}, nil)
	case req.Op == opFollow:
		s.driving.RLock()
		defer s.driving.RUnlock()
		s.serveFollower(c)
	case req.Op.drives():
		s.driving.RLock()
		defer s.driving.RUnlock()
		c.reply(s.drive(c, req))
	default:
		c.reply(answer{}, fmt.Errorf("bad request %q", req.Op))
	}
}

func (s *session) clients() int {
	if s.output.attached() {
		return 1
	}
	return 0
}

// run runs the command to its end, and stores its result.
func (s *session) run(req request) {
	// With no terminal to copy, the pty lacks only this of a usual one.
	script := append([]byte("stty iutf8; "), req.Script...)
	if req.AwaitAttach {
		select {
		case tty := <-s.firstTTY:
			if s.console.copyModes(tty) == nil {
				script = req.Script
			}
		case <-time.After(firstAttachWait):
		}
	}
	s.watcher.begin(req.Agent)
	if req.Agent != nil {
		s.replies.begin(s.running, req.Agent.Record)
	}
	var command *os.Process
	var err error
	// Holding the model keeps a resize from coming in the middle of the start.
	s.model.With(func(*screen.Screen) { command, err = s.console.start(script) })
	close(s.started)

	status := 127
	if err != nil {
		fmt.Fprintf(s, "dl-holder: cannot start: %v\r\n", err)
	} else {
		_ = writePid(commandFile, command.Pid) // dl end can do without it
		status = s.follow(command)
		storeLeftovers()
	}
	s.replies.finish()
	s.model.With(func(model *screen.Screen) {
		_ = storeResult(status, s.output.length(), model.Lines(lastLines)) // the session then counts as lost
	})
	s.exitStatus = status
	s.watcher.exit()
	s.output.close()
	s.ended()
}

// follow passes on the command's output until its end, and returns its status.
func (s *session) follow(command *os.Process) int {
	go func() {
		for answer := range s.answers {
			write := func() (int, error) { return io.WriteString(s.console.master, answer) }
			_ = s.console.input.interject([]byte(answer), resumeWait, write) // a command that reads nothing needs no answer
		}
	}()
	var copying sync.WaitGroup
	copying.Go(func() { s.console.copyOutput(s) })
	status := wait(command)
	s.console.stopOutput()
	copying.Wait()
	return status
}

// Write takes the command's output. It never fails.
func (s *session) Write(output []byte) (int, error) {
	s.output.write(output)
	return s.model.Write(output)
}

// answerQuery replies to a query that no terminal will see, so that a program that
// waits for the reply can start with nobody attached.
func (s *session) answerQuery(answer string, start, end int64) {
	if !s.output.withdraw(start, end) {
		return
	}
	select {
	case s.answers <- answer:
	default: // the command asks and never reads
	}
}
