// Package editor opens a workspace's text in this machine's editor, and sends back what the user saves.
//
// The workspace is not trusted, and chooses only the text. The program, its arguments and the
// file's path are chosen here, and a permit says when an editor may open.
package editor

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/console"
	"aid/launch/internal/desktop/channel"
	"aid/launch/internal/interrupt"
	"aid/launch/internal/localhost"
	"aid/sshhop/environ"
)

var (
	// Script is $VISUAL and $EDITOR in the workspace. It follows [channel.AskScript].
	//go:embed edit.sh
	Script string
	// UseScript sets those variables to the path in $dl_tool.
	//go:embed use.sh
	UseScript string
)

const (
	// MaxText is the size of the largest text, in either direction.
	MaxText = 1 << 20
	// resultWait is how long a delivery has to report its result, once its request or the launch is over.
	resultWait = 3 * time.Second
	// signalWait is how long a signal that dl passes on has to end the asker.
	signalWait = 10 * time.Second
	// tooQuick is less time than a user takes to look at a file and close it.
	tooQuick = 500 * time.Millisecond
)

// An answer that is not empty begins with one of these. See edit.sh.
const (
	newText  = '+'
	needsKey = '?'
)

var (
	errTooLarge = errors.New("the text is over 1 MiB")
	errGaveUp   = errors.New("you gave up waiting for your editor")
	// errNotOpened means that the asker went before the editor was started.
	errNotOpened = errors.New("your editor was not opened")
	errSignal    = errors.New("dl was told to stop")
)

// Line returns the shell line that is the user's editor on m, or "".
func Line(m localhost.Machine) string {
	return cmp.Or(strings.TrimSpace(m.Getenv("VISUAL")), strings.TrimSpace(m.Getenv("EDITOR")))
}

// Editor serves the requests of one launch or attach. It is safe for concurrent use.
type Editor struct {
	program program
	// drafts is the folder of the texts that are being edited, or that did not get back.
	drafts  string
	home    string
	console *console.Subscription
	permit  permit

	// open is held while a request is being served.
	open sync.Mutex
	// untold is what the user is to be told again at the end. open guards it.
	untold []string
}

// New returns an Editor that opens nothing until [Editor.UserActed] is called.
// private names the variables that the user's editor must not inherit.
func New(m localhost.Machine, private []string, c *console.Subscription) *Editor {
	return &Editor{
		program: program{line: withWait(Line(m)), dir: m.Dir, environ: environ.Without(m.Environ, private...)},
		drafts:  m.StatePath("drafts.v1"), home: m.Home(), console: c,
	}
}

// UserActed records that the user has just started the launch or typed a key. It never blocks for long.
func (e *Editor) UserActed() { e.permit.grant() }

// Handle serves one request, whose context is asking. launch ends when no answer can be sent any more.
// Neither closes the editor, which may hold text that the user has not saved.
func (e *Editor) Handle(launch, asking context.Context, r *channel.Request) {
	name, text, _ := bytes.Cut(r.Body, []byte("\n"))
	if len(text) > MaxText {
		r.Refuse(errTooLarge.Error())
		return
	}
	if err := e.permit.take(); errors.Is(err, errUnasked) {
		r.Answer(append([]byte{needsKey}, err.Error()...))
		return
	} else if err != nil {
		r.Refuse(err.Error())
		return
	}
	// The edit before may still be waiting for its confirmation.
	e.open.Lock()
	defer e.open.Unlock()
	waiting, cancel := context.WithCancel(launch)
	defer cancel()
	defer context.AfterFunc(asking, cancel)()

	d, err := newDraft(e.drafts, string(name), text)
	if err != nil {
		e.permit.giveBack(false)
		e.console.Notify("your editor was not opened: " + err.Error())
		r.Refuse("the text cannot be stored where dl runs")
		return
	}
	err = e.edit(waiting, d)
	e.permit.giveBack(err == nil)
	saved, readErr := d.read()
	changed := readErr != nil || !bytes.Equal(saved, d.original)
	if err = cmp.Or(err, readErr); err != nil {
		// An editor that did not exit by itself may have left a window that can still save.
		_, exited := errors.AsType[exitError](err)
		e.settle(d, err, changed || d.hasRecoveryFile() || !exited && !errors.Is(err, errNotOpened))
		if errors.Is(err, errSignal) {
			// The command gets that signal too. A refusal that came first would make it fail with a status of its own.
			select {
			case <-waiting.Done():
			case <-time.After(signalWait):
			}
		}
		r.Refuse(strings.ReplaceAll(err.Error(), d.path, "its file"))
		return
	}
	var answer []byte
	if changed {
		answer = append([]byte{newText}, saved...)
	}
	err = deliver(waiting, r, answer)
	e.settle(d, err, changed && err != nil)
}

// deliver is [channel.Request.Deliver], which gives up when ctx ends. A relay on a silent link would not end by itself.
func deliver(ctx context.Context, r *channel.Request, answer []byte) error {
	result := make(chan error, 1)
	go func() { result <- r.Deliver(answer) }()
	<-ctx.Done() // as it also does once the asker has confirmed
	select {
	case err := <-result:
		return err
	case <-time.After(resultWait):
		return channel.ErrLinkLost
	}
}

// edit runs the editor on the draft, to its end or until dl gets a signal.
func (e *Editor) edit(asking context.Context, d draft) error {
	if asking.Err() != nil {
		return errNotOpened
	}
	signals := interrupt.Catch()
	defer signals.Release()
	ctx, stop := context.WithCancelCause(context.WithoutCancel(asking))
	defer stop(nil)
	go func() {
		select {
		case <-signals:
			stop(errSignal)
		case <-ctx.Done():
		}
	}()
	if !e.console.CanLend() {
		return e.program.runWithoutTerminal(ctx, d.path)
	}
	t, err := openTerminal()
	if err != nil {
		return err
	}
	defer t.close()
	typed := func(input []byte) {
		e.permit.grant()
		t.write(input)
	}
	loan, err := e.console.Lend(asking, console.Borrower{Type: typed, GiveUp: func() { stop(errGaveUp) }},
		"waiting for your editor to close the file (Ctrl-C gives up): "+e.program.line)
	if err != nil {
		return errNotOpened
	}
	defer loan.Return()
	defer context.AfterFunc(asking, func() {
		loan.SetNotice("the workspace no longer waits; save and close, and your text is kept here")
	})()
	opened := time.Now()
	err = e.program.runOn(ctx, t, loan, d.path)
	if err == nil && time.Since(opened) < tooQuick && !loan.HasScreen() && !d.isChanged() {
		e.console.Notify("your editor returned at once; give it its option to wait: " + e.program.line)
	}
	return err
}

// settle removes a draft, or keeps it and tells the user where and why.
func (e *Editor) settle(d draft, why error, keep bool) {
	if !keep || d.isGone() {
		d.remove()
		if status, exited := errors.AsType[exitError](why); exited && status.couldNotStart() {
			e.console.Notify(fmt.Sprintf("your editor could not be run; check $VISUAL and $EDITOR: %s", e.program.line))
		}
		return
	}
	if errors.Is(why, channel.ErrAskerGone) {
		why = errors.New("the workspace did not take it")
	}
	note := fmt.Sprintf("your text is kept in %s (%v)", d.path, why)
	e.untold = append(e.untold, note)
	if e.console.CanLend() {
		e.console.Notify(strings.Replace(note, " "+e.home+"/", " ~/", 1)) // so that the path fits in a row
	}
}

// Close waits for an editor that is open, and then names the drafts that were kept. Call it once the launch's context has ended.
func (e *Editor) Close() {
	e.open.Lock()
	defer e.open.Unlock()
	for _, note := range e.untold {
		e.console.Print(note)
	}
	e.untold = nil
}
