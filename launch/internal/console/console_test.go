package console

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"golang.org/x/term"

	"aid/launch/internal/screen"
	"aid/sshhop"
	"aid/sshhop/terminal"
)

func onTerminal(out io.Writer) *Console {
	return New(Options{Stdout: out, Size: func() screen.Size { return testSize }, Pty: true})
}

// launches are the ways in which a console is used. Each returns the writer for the command's output.
var launches = []struct {
	name  string
	start func(*Console) io.Writer
}{
	{"bare", func(c *Console) io.Writer { return c.Streams().Output }},
	{"agent", func(c *Console) io.Writer {
		subscribeForAgent(c)
		return c.Streams().Output
	}},
	{"session", func(c *Console) io.Writer {
		subscribeForAgent(c)
		r := c.Resumable()
		_ = r.Begin(false) // the tests' terminals take every write
		return r
	}},
}

// subscribeForAgent subscribes as herdr's status, the desktop and the predictor do.
func subscribeForAgent(c *Console) {
	c.Subscribe(Subscriber{Guess: func(screen.View) (screen.Patch, bool) { return screen.Patch{}, false }})
	c.Subscribe(Subscriber{Screen: true, Wrote: func() {}})
	c.Subscribe(Subscriber{Screen: true, Filter: func(inputs []Input, next func([]Input)) { next(inputs) }})
}

func TestOutputIsScannedOnce(t *testing.T) {
	const output = "\x1b[?2004hsome \x1b[1moutput\x1b[m\r\n"
	for _, l := range launches {
		var shown bytes.Buffer
		c := onTerminal(&shown)
		_, _ = io.WriteString(l.start(c), output)
		_, scanned := c.scan.bare.Unfinished()
		if c.scan.model != nil {
			c.scan.model.With(func(s *screen.Screen) { scanned += s.Offset() })
		}
		if scanned != int64(len(output)) || shown.String() != output {
			t.Errorf("%s: scanned %d bytes of %d, and showed %q", l.name, scanned, len(output), &shown)
		}
		if hasModel := c.scan.model != nil; hasModel != (l.name != "bare") {
			t.Errorf("%s: has a model: %t", l.name, hasModel)
		}
	}
}

func TestSubscribersShareTheModel(t *testing.T) {
	c := onTerminal(io.Discard)
	c.Subscribe(Subscriber{Screen: true})
	_, _ = io.WriteString(c.Streams().Output, "\x1b]0;title\aearlier")
	late := c.Subscribe(Subscriber{Screen: true})
	late.Notify("a notice")
	defer late.Close()
	if got := late.Snapshot(); got.Text != "earlier" || got.Title != "title" {
		t.Errorf("got %+v, want the earlier output and no notice", got)
	}
}

func TestACommandWithNoPtyGetsTheStreamsThemselves(t *testing.T) {
	var out bytes.Buffer
	streams := New(Options{Stdout: &out, Stderr: &out, Size: func() screen.Size { return testSize }}).Streams()
	if streams.Output != nil || streams.Input != nil || streams.Stdout != &out || streams.Stderr != &out {
		t.Errorf("something stands in the way: %+v", streams)
	}
}

func TestTheScreenOfAnAgentWithNoPtyHasBothStreams(t *testing.T) {
	var stdout, stderr bytes.Buffer
	c := New(Options{Stdout: &stdout, Stderr: &stderr})
	s, streams := c.Subscribe(Subscriber{Screen: true}), c.Streams()
	_, _ = io.WriteString(streams.Output, "\x1b[?25lout ")
	_, _ = io.WriteString(streams.Stderr, "err")
	streams.Ended(sshhop.Interrupted)
	if got := s.Snapshot().Text; got != "out err" || stdout.String() != "\x1b[?25lout " || stderr.String() != "err" {
		t.Errorf("the screen has %q, stdout %q and stderr %q", got, &stdout, &stderr)
	}
}

func TestTheEndResetsWhatWasLeftOn(t *testing.T) {
	const output, reset, withdraw = "\x1b[?25l\x1b]7501;state=working\a", "\x1b[?25h", "\x1b]7501;state=clear\a"
	for how, want := range map[sshhop.Ending]string{sshhop.Exited: reset, sshhop.Interrupted: reset + withdraw, sshhop.Disconnected: reset + withdraw} {
		for _, withModel := range []bool{false, true} {
			var shown bytes.Buffer
			c := onTerminal(&shown)
			c.Subscribe(Subscriber{Screen: withModel})
			streams := c.Streams()
			_, _ = io.WriteString(streams.Output, output)
			streams.Ended(how)
			if rest, ok := strings.CutPrefix(shown.String(), output+want); !ok || rest != "" && how != sshhop.Disconnected {
				t.Errorf("ending %d, model %t: got %q", how, withModel, &shown)
			}
		}
	}
}

func TestTheErrorOfADropStartsANewLine(t *testing.T) {
	for _, row := range []struct {
		withModel    bool
		output, want string
	}{
		{false, "", "dl: lost"},
		{false, "line\r\n", "line\ndl: lost"},
		{false, "$ typed", "$ typed\ndl: lost"},
		{true, "", "dl: lost"},
		{true, "line\r\n", "line\ndl: lost"},
		{true, "> draft\r\nfooter\x1b[A", "> draft\nfooter\ndl: lost"},
		{true, "line\r\n\x1b[?1049h> draft", "line\ndl: lost"},
	} {
		var shown bytes.Buffer
		c := onTerminal(&shown)
		c.Subscribe(Subscriber{Screen: row.withModel})
		streams := c.Streams()
		_, _ = io.WriteString(streams.Output, row.output)
		streams.Ended(sshhop.Disconnected)
		pane := screen.New(testSize, 0)
		if pane.Feed(append(shown.Bytes(), "dl: lost"...)); pane.Text() != row.want {
			t.Errorf("%q, model %t: got %q, want %q", row.output, row.withModel, pane.Text(), row.want)
		}
	}
}

func TestTheKeyboardProtocolsAreOffJustWhileOffline(t *testing.T) {
	var shown bytes.Buffer
	r := onTerminal(&shown).Resumable()
	ctrlC := func() string {
		var pane terminal.Scanner
		pane.Scan(shown.Bytes())
		return string(pane.Encode(terminal.Key{Code: 'c', Mods: terminal.Ctrl}))
	}
	_, _ = io.WriteString(r, "\x1b[>1u")
	r.Offline("lost")
	r.Offline("lost again")
	offline := ctrlC()
	if _ = r.Begin(false); offline != "\x03" || ctrlC() != "\x1b[99;5u" {
		t.Errorf("Ctrl-C is %q while offline, and %q after that", offline, ctrlC())
	}
}

func TestAStalledTerminalHoldsUpNeitherKeysNorReadersNorTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, stalled := io.Pipe()
		defer unread.Close()
		c := onTerminal(stalled)
		subscribeForAgent(c)
		s, streams := c.Subscribe(Subscriber{Screen: true}), c.Streams()
		go func() { _, _ = io.WriteString(streams.Output, "output") }()
		synctest.Wait()
		var command strings.Builder
		typeInto(streams, "a", &command)
		streams.Ended(sshhop.Interrupted)
		if got := s.Snapshot().Text; got != "output" || command.String() != "a" {
			t.Errorf("the screen has %q, and the command got %q", got, &command)
		}
	})
}

func typeInto(streams sshhop.Streams, keys string, command io.Writer) {
	_, _ = io.WriteString(terminal.NewDecoder(func(events []terminal.Event) { streams.Input(events, terminal.RawWriter{To: command}) }), keys)
}

func TestAReplacementThatIsAPasteCountsAsOne(t *testing.T) {
	inputs := Input{}.Replace([]byte(terminal.PasteStartMarker + "/tmp/a.png" + terminal.PasteEndMarker))
	if len(inputs) != 3 || inputs[0].Kind != terminal.PasteStart || !inputs[1].Continues() || !inputs[2].Continues() {
		t.Errorf("got %+v", inputs)
	}
}

func TestFiltersRunInTheOrderOfSubscription(t *testing.T) {
	c := onTerminal(io.Discard)
	appending := func(text string) *Subscription {
		return c.Subscribe(Subscriber{Filter: func(inputs []Input, next func([]Input)) {
			next(append(inputs, inputs[0].Replace([]byte(text))...))
		}})
	}
	appending("1")
	appending("closed").Close()
	appending("2")
	var command strings.Builder
	if typeInto(c.Streams(), "a", &command); command.String() != "a12" {
		t.Errorf("the command got %q, want a12", &command)
	}
}

func TestHeldInputGoesToTheRunThatItWasTypedFor(t *testing.T) {
	c := onTerminal(io.Discard)
	var held []Input
	c.Subscribe(Subscriber{Filter: func(inputs []Input, next func([]Input)) {
		if held = slices.Concat(held, inputs); len(held) == 2 {
			next(held)
		}
	}})
	var first, second strings.Builder
	typeInto(c.Streams(), "a", &first)
	typeInto(c.Streams(), "b", &second)
	if first.String() != "a" || second.String() != "b" {
		t.Errorf("the runs got %q and %q", &first, &second)
	}
}

func BenchmarkOutput(b *testing.B) {
	for _, l := range launches {
		for _, output := range []struct{ name, text string }{
			{"echo", "\x1b[?2026h\x1b[5;3Hx\x1b[7m \x1b[m\x1b[?2026l"},
			{"plain flood", strings.Repeat(strings.Repeat("x", 78)+"\r\n", 400)},
			{"styled flood", strings.Repeat("\x1b[38;5;2m"+strings.Repeat("x", 66)+"\x1b[m\r\n", 400)},
			{"frames", strings.Repeat("\x1b[5;1H\x1b[1m"+strings.Repeat("x", 64)+"\x1b[m\x1b[K", 400)},
		} {
			b.Run(l.name+"/"+output.name, func(b *testing.B) {
				to, piece := l.start(onNullDevice(b)), []byte(output.text)
				b.SetBytes(int64(len(piece)))
				for b.Loop() {
					_, _ = to.Write(piece)
				}
			})
		}
	}
}

// onNullDevice returns a console that makes the system calls of one on a terminal.
func onNullDevice(b *testing.B) *Console {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = null.Close() })
	return New(Options{Stdout: null, Pty: true, Size: func() screen.Size {
		_, _, _ = term.GetSize(int(null.Fd()))
		return screen.Size{}
	}})
}
