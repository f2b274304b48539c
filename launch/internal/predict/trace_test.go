package predict

import (
	"bytes"
	"cmp"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"aid/agents"
	"aid/launch/internal/console"
	"aid/launch/internal/screen"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

// Each seed is run with prediction on and off, and a real tmux is given what the console wrote.
func TestGuessesLeaveNoTrace(t *testing.T) {
	for name, start := range map[string]func() editor{"full-screen": newBoxEditor, "line": newLineEditor} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tmux, seeds := newTmux(t), uint64(8)
			if testing.Short() {
				seeds = 4
			}
			if asked, err := strconv.ParseUint(os.Getenv("DL_TEST_SEEDS"), 10, 64); err == nil {
				seeds = asked
			}
			var typed, guessed, resizedUnderGuess int
			for seed := range seeds {
				on, off := simulate(t, seed, start(), true), simulate(t, seed, start(), false)
				if on.received != on.typed || off.received != on.typed {
					t.Fatalf("seed %d: the program got %q, and %q with prediction off, for %q", seed, on.received, off.received, on.typed)
				}
				got, want := tmux.play(on.steps), tmux.play(off.steps)
				for i := range want {
					if got[i] != want[i] {
						t.Fatalf("seed %d, pause %d: tmux has\n%s\nand with prediction off\n%s", seed, i, got[i], want[i])
					}
				}
				if off.guessed > 0 {
					t.Fatalf("seed %d: %d keys drew something with prediction off", seed, off.guessed)
				}
				typed, guessed, resizedUnderGuess = typed+on.keys, guessed+on.guessed, resizedUnderGuess+on.resizedUnderGuess
			}
			t.Logf("%d of %d keys were guessed, and %d resizes came under a guess", guessed, typed, resizedUnderGuess)
			if guessed < typed/5 || resizedUnderGuess == 0 {
				t.Error("that is too few to show anything")
			}
		})
	}
}

var startSize = screen.Size{Columns: 40, Rows: 12}

// step is what a terminal is given: output, and then a new size or else a pause, in which it is compared.
type step struct {
	output []byte
	resize screen.Size
}

// recorder is a terminal that only keeps what it is given. The console's timers use it too.
type recorder struct {
	mu      sync.Mutex // guards the rest
	size    screen.Size
	written bytes.Buffer // since the last step
	writes  int
	steps   []step
}

func (r *recorder) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writes++
	return r.written.Write(p)
}

func (r *recorder) currentSize() screen.Size {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.size
}

func (r *recorder) writeCount() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.writes
}

// endStep leaves an unfinished sequence to the next step, since tmux is asked a question after each.
func (r *recorder) endStep(resize screen.Size) {
	r.mu.Lock()
	defer r.mu.Unlock()
	whole := r.written.Len() - int(new(terminal.Tail).Unfinished(r.written.Bytes()))
	r.steps, r.size = append(r.steps, step{slices.Clone(r.written.Next(whole)), resize}), cmp.Or(resize, r.size)
}

// session is a user, a console, a link and a program, on a fake clock. Nothing that they do depends on the guesses.
type session struct {
	recorder
	random  *rand.Rand
	program editor
	console *console.Console
	streams sshhop.Streams
	// resumable is nil for a plain launch, whose link never drops.
	resumable *console.Resumable
	// truth has only the program's output.
	truth *screen.Screen

	oneWay time.Duration
	// up and down are what is on the link, oldest first.
	up, down []delivery

	typed, received string
	// guessed counts the keys at which the console drew something, and lastGuessed is for the latest.
	keys, guessed, resizedUnderGuess int
	lastGuessed                      bool
}

type delivery struct {
	at time.Time
	do func()
}

func simulate(t *testing.T, seed uint64, program editor, predict bool) *session {
	s := &session{random: rand.New(rand.NewPCG(seed, 30)), program: program, recorder: recorder{size: startSize}, truth: screen.New(startSize, 0)}
	synctest.Test(t, func(t *testing.T) {
		s.oneWay = time.Duration(25+s.random.IntN(150)) * ms
		s.written.WriteString(strings.Repeat("local$ an earlier command\r\n", 4+s.random.IntN(12)))
		s.console = console.New(console.Options{Stdout: &s.recorder, Size: s.currentSize, Pty: true})
		if predict {
			row, _ := agents.Builtin().Find(program.agent())
			defer Subscribe(t.Context(), s.console, AssumedLink(2*s.oneWay), row)()
		} else {
			s.console.Subscribe(console.Subscriber{Filter: func(inputs []console.Input, next func([]console.Input)) { next(inputs) }})
		}
		if seed%2 == 1 {
			s.resumable = s.console.Resumable()
		}
		if s.streams = s.console.Streams(); s.resumable != nil {
			s.streams.Output = s.resumable
			_ = s.resumable.Begin(false) // a buffer takes every write
		} else {
			s.streams.Started()
		}
		s.reply(program.start(startSize))
		s.wait(time.Second)
		for round := range 6 {
			for range 40 {
				s.act(round >= 2 && seed%4 != 0)
			}
			s.wait(10 * time.Second)
			s.endStep(screen.Size{})
		}
		s.end()
	})
	return s
}

// act does one thing at random, and lets a little time pass.
func (s *session) act(mayResize bool) {
	switch n := s.random.IntN(100); {
	case n < 6:
		s.send(&s.up, func() { s.reply(s.program.interrupt(s.random)) })
	case n < 10 && mayResize:
		s.resize()
	case n == 10 && s.resumable != nil:
		s.drop()
	case n < 13:
		s.press([]string{"\r", "\r", "漢", "\x1b[I"}[s.random.IntN(4)])
	case n < 30:
		s.press([]string{"\x7f", "\x7f", "\x1b[D", "\x1b[C"}[s.random.IntN(4)])
	default:
		const letters = "abcdefghijklmnopqrstuvwxy    " + ignoredKey
		s.press(string(letters[s.random.IntN(len(letters))]))
	}
	s.wait(time.Duration(1+s.random.IntN(160)) * ms)
}

func (s *session) press(key string) {
	before := s.writeCount()
	s.streams.Input(terminal.Events([]byte(key)), s)
	synctest.Wait()
	s.typed, s.keys = s.typed+key, s.keys+1
	if s.lastGuessed = s.writeCount() > before; s.lastGuessed {
		s.guessed++
	}
}

// WriteEvents is the console's way to the program.
func (s *session) WriteEvents(events []terminal.Event) {
	for _, event := range events {
		key := string(event.Raw)
		s.send(&s.up, func() {
			s.received += key
			s.reply(s.program.press(key))
		})
	}
}

// reply sends the program's output, now and then in pieces that end anywhere.
func (s *session) reply(output string) {
	for output != "" {
		piece := output
		if s.random.IntN(4) == 0 {
			piece = output[:1+s.random.IntN(len(output))]
		}
		output = output[len(piece):]
		s.send(&s.down, func() {
			s.truth.Feed([]byte(piece))
			_, _ = io.WriteString(s.streams.Output, piece) // a buffer takes every write
		})
	}
}

// send puts something on one direction of the link, which keeps its order and sometimes stalls.
func (s *session) send(queue *[]delivery, do func()) {
	delay := s.oneWay + time.Duration(s.random.IntN(10))*ms
	if s.random.IntN(150) == 0 {
		delay *= 5
	}
	*queue = append(*queue, delivery{time.Now().Add(delay), do})
}

// wait lets time pass, and delivers what is due. The console's timers go before a delivery at the same moment.
func (s *session) wait(d time.Duration) {
	for end := time.Now().Add(d); ; {
		at, next := end, (*[]delivery)(nil)
		for _, queue := range []*[]delivery{&s.up, &s.down} {
			if len(*queue) > 0 && (*queue)[0].at.Before(at) {
				at, next = (*queue)[0].at, queue
			}
		}
		time.Sleep(time.Until(at))
		if synctest.Wait(); next == nil {
			return
		}
		do := (*next)[0].do
		*next = (*next)[1:]
		do()
		synctest.Wait()
	}
}

// resize comes right after a key, so that a guess is likely to show. The program hears of it later.
func (s *session) resize() {
	s.press("r")
	size := screen.Size{Columns: 24 + s.random.IntN(30), Rows: 10 + s.random.IntN(6)}
	view := s.truth.View()
	offset := view.Cursor().X
	for y := view.Cursor().Y - 1; view.Wrapped(y); y-- {
		offset += view.Size().Columns
	}
	if offset%size.Columns == 0 {
		return // whether tmux puts that cursor on the next row depends on cells that were erased
	}
	if s.lastGuessed {
		s.resizedUnderGuess++
	}
	s.setSize(size)
}

func (s *session) setSize(size screen.Size) {
	s.endStep(size)
	s.truth.Resize(size)
	s.send(&s.up, func() { s.reply(s.program.resize(size)) })
}

// drop cuts the link for a while. What was on it arrives afterwards, as it does in a session.
func (s *session) drop() {
	s.console.Lost()
	s.resumable.Offline("lost the connection")
	time.Sleep(time.Second)
	synctest.Wait()
	_ = s.resumable.Begin(false) // a buffer takes every write
	synctest.Wait()
}

// end leaves with keys in flight.
func (s *session) end() {
	if s.truth.View().Alternate() {
		s.setSize(startSize) // or else tmux 3.3 spills that screen into the scrollback when it is left
		s.wait(10 * time.Second)
	}
	for _, key := range "last" {
		s.press(string(key))
		s.wait(2 * s.oneWay / 3)
	}
	if s.resumable != nil {
		s.resumable.Close(false)
	} else {
		s.streams.Ended(sshhop.Interrupted)
	}
	s.endStep(screen.Size{})
	s.streams.Output = io.Discard
	s.wait(time.Minute)
	s.endStep(screen.Size{}) // no timer may draw after the end
}
