package sshhop

import (
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"aid/sshhop/internal/tty"
	"aid/sshhop/terminal"
)

// Arrival is where a [Keyboard]'s input stands at the far end.
type Arrival = tty.Arrival

// lossText tells the user of each loss.
var lossText = map[tty.Loss]string{
	tty.KeysDropped:   "the last keys that you typed did not arrive",
	tty.PasteDropped:  "your paste did not arrive; paste it again",
	tty.PasteMayBeCut: "your last paste may be cut short; check it before you send it",
	tty.PasteCut:      "your paste was cut short; check it before you send it",
}

// Keyboard is a terminal's input for one Resumable command after another, and for the time between them.
//
// One parser reads all of it, so a paste is never taken for keys. What begins while no command
// runs is dropped, to its end. What has begun for a command goes on with the next one.
// A nil Keyboard does nothing.
type Keyboard struct {
	terminal  *tty.Terminal
	detachKey rune
	outbox    *tty.Outbox
	// dropped is Options.InputDropped.
	dropped func()

	// control guards the terminal's modes, and the fields up to mu.
	control sync.Mutex
	reader  *tty.Reader
	// muted is set from the first drop on. Keys are then not echoed, as they would spoil the screen.
	muted bool
	// holds counts those who read the terminal in its place, and wasReading is how the first found it.
	holds      int
	wasReading bool

	mu   sync.Mutex // guards the rest
	gate tty.Gate
	// pass leads to the latest command, and out is that one's output while it runs.
	pass func([]terminal.Event)
	out  *output
	// typedAt is the time of the latest key or paste for it, and outputThen how much output had come by then.
	typedAt    time.Time
	outputThen int64
	// missed is what was dropped since the last Resume, and is worth telling.
	missed tty.Loss
}

// Keyboard returns the Keyboard of stdin, or nil if that is no terminal. The caller must close it.
// While the link is down, Ctrl-C raises SIGINT and detachKey, unless it is 0, raises SIGQUIT.
func (h *Hop) Keyboard(stdin *os.File, detachKey rune) *Keyboard {
	t := tty.Of(stdin)
	if t == nil {
		return nil
	}
	k := &Keyboard{terminal: t, detachKey: detachKey, outbox: tty.NewOutbox(), dropped: h.opts.InputDropped}
	if k.dropped == nil {
		k.dropped = func() {}
	}
	k.reader = tty.NewReader(func() (io.Reader, func()) { return interruptible(stdin) }, k.handle)
	h.conn.keyboard.Store(k)
	return k
}

func (k *Keyboard) handle(events []terminal.Event) {
	k.mu.Lock()
	pass, online := k.pass, k.out != nil
	admitted, refused := k.gate.Split(events, online)
	if online && slices.ContainsFunc(admitted, tty.IsTyped) {
		k.typedAt, k.outputThen = time.Now(), k.out.total.Load()
	}
	k.missed = max(k.missed, tty.LossOf(refused))
	k.mu.Unlock()
	if !online && slices.ContainsFunc(refused, tty.IsTyped) {
		k.dropped()
	}
	if len(admitted) > 0 {
		pass(admitted)
	}
}

// Resume lets the input flow to the command that runs. Until then it waits. It returns
// what the user is to be told of input that was lost, or "". It does not block.
func (k *Keyboard) Resume(arrived Arrival) (notice string) {
	if k == nil {
		return ""
	}
	loss := k.outbox.Resume(arrived)
	k.mu.Lock()
	defer k.mu.Unlock()
	loss, k.missed = max(loss, k.missed), tty.NoLoss
	return lossText[loss]
}

// feed gives the input to the command that m follows, until release is called with its error.
// relay returns the way there from the terminal.
func (k *Keyboard) feed(m *monitor, relay func(to terminal.EventWriter, detachKey rune) func([]terminal.Event)) (release func(error)) {
	k.control.Lock()
	defer k.control.Unlock()
	if k.muted {
		k.reader.Start()
		k.terminal.AwaitRead(backlogWait) // these keys were typed while the link was down
	}
	run := k.outbox.Begin(m.attempt)
	k.mu.Lock()
	k.pass, k.out, k.typedAt = relay(run, k.detachKey), m.out, time.Time{}
	k.mu.Unlock()
	_ = k.terminal.Raw() // fails only once the terminal is gone
	k.reader.Start()
	return func(err error) { k.release(run, err) }
}

func (k *Keyboard) release(run *tty.Run, err error) {
	k.mu.Lock()
	// Input that no output has followed most likely went into the silence of a link that is now given up.
	unanswered := k.outputThen == k.out.total.Load() && time.Since(k.typedAt) < unnoticedSilence
	k.out = nil
	k.mu.Unlock()

	lost, deadFor := stageOf(err) == StageLost, time.Duration(0)
	if lost {
		deadFor = unnoticedSilence
	} else if err != nil {
		run.Flush(flushWait)
	}
	if run.End(deadFor); lost && unanswered {
		k.dropped()
	}

	k.control.Lock()
	defer k.control.Unlock()
	if !lost {
		k.reader.Stop() // what is typed next is for the next command, or for the user's shell
	}
	// A terminal that reads by lines would echo the rest of a paste, and lose parts of it.
	if k.muted = k.muted || lost || k.reader.InPaste(); k.muted {
		k.terminal.MuteWithQuit(byte(k.detachKey))
	} else {
		k.terminal.Restore()
	}
}

// goOffline reads and drops what is typed, until the next command runs.
func (k *Keyboard) goOffline() {
	if k == nil {
		return
	}
	k.control.Lock()
	defer k.control.Unlock()
	k.muted = true
	k.terminal.MuteWithQuit(byte(k.detachKey))
	k.reader.Start()
}

// hold lets the caller read the terminal, to ask a question, until release is called.
func (k *Keyboard) hold() (release func()) {
	if k == nil {
		return func() {}
	}
	k.control.Lock()
	defer k.control.Unlock()
	if k.holds++; k.holds == 1 {
		k.wasReading = k.reader.Reading()
		k.reader.StopAfterPaste()
		k.reader.EndPaste()
	}
	return func() {
		k.control.Lock()
		defer k.control.Unlock()
		if k.holds--; k.holds == 0 && k.wasReading {
			k.reader.Start()
		}
	}
}

// Close hands the terminal back, after the end of a paste that is under way.
func (k *Keyboard) Close() {
	if k == nil {
		return
	}
	k.control.Lock()
	defer k.control.Unlock()
	k.reader.StopAfterPaste()
	k.muted = false
	k.terminal.Restore()
}

// Settle is for after Close, if the command goes on. It calls closePaste if a paste may be open at the
// far end, and returns what the user is to be told, or "".
func (k *Keyboard) Settle(closePaste func() Arrival) (notice string) {
	if k == nil {
		return ""
	}
	return lossText[k.outbox.Settle(closePaste)]
}
