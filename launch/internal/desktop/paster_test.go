package desktop

import (
	"context"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/console"
	"aid/sshhop/terminal"
)

// fakeSender has an image on its clipboard if told so. It sends the file /shot.png, and
// offers /a.log, /b.log and /stale. Sending takes a second.
type fakeSender struct{ hasImage bool }

func (f fakeSender) fromClipboard(context.Context) action {
	time.Sleep(20 * time.Millisecond)
	if f.hasImage {
		return sending("clipboard")
	}
	return action{}
}

func (fakeSender) fromPaste(text string) action {
	switch text {
	case "/shot.png":
		return sending("shot")
	case "/a.log", "/b.log", "/stale":
		return action{followUp: func() *offer {
			time.Sleep(20 * time.Millisecond)
			return &offer{text: text, accept: sending(text), warning: map[string]string{"/stale": "stale"}[text]}
		}}
	}
	return action{}
}

func sending(name string) action {
	return action{replace: func(ctx context.Context) []byte {
		select {
		case <-time.After(time.Second):
			return []byte("<" + name + ">")
		case <-ctx.Done():
			return nil
		}
	}}
}

// keyboard types into a console that has only a paster, and keeps what its command gets.
type keyboard struct {
	io.Writer
	mu  sync.Mutex
	got strings.Builder
	// pinned counts the notes that are up, and hidden keeps them from being drawn.
	pinned atomic.Int32
	hidden bool
}

// Notify puts the note among the command's input, where a test sees it.
func (k *keyboard) Notify(text string) { _, _ = io.WriteString(commandInput{k}, "["+text+"]") }

func (k *keyboard) Pin(string) (drawn func() bool, remove func()) {
	k.pinned.Add(1)
	return func() bool { return !k.hidden }, func() { k.pinned.Add(-1) }
}

type commandInput struct{ *keyboard }

func (c commandInput) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.got.Write(p)
}

func newKeyboard(t *testing.T, s sender) *keyboard {
	k, c := &keyboard{}, console.New(console.Options{})
	c.Subscribe(console.Subscriber{Filter: newPaster(t.Context(), s, k).filter})
	input := c.Streams().Input
	k.Writer = terminal.NewDecoder(func(events []terminal.Event) { input(events, terminal.RawWriter{To: commandInput{k}}) })
	return k
}

func (k *keyboard) soFar() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.got.String()
}

func paste(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

func TestPaster(t *testing.T) {
	const cursorPlace = "\x1b[3;4R"
	a, b, stale := paste("/a.log"), paste("/b.log"), paste("/stale")
	// A "|" in the input is a pause of 200 ms.
	for name, c := range map[string]struct{ input, want string }{
		"Ctrl-V":                  {"a\x16b\r", "a<clipboard>b\r"},
		"in kitty's protocol":     {"\x1b[118;5u\x1b[118;5:3u", "<clipboard>\x1b[118;5:3u"},
		"with modifyOtherKeys":    {"\x1b[27;5;118~", "<clipboard>"},
		"twice":                   {"\x16x\x16y", "<clipboard>x<clipboard>y"},
		"an empty paste":          {paste("") + "x", "<clipboard>x"},
		"a drop":                  {"a" + paste("/shot.png") + "b", "a<shot>b"},
		"a drop in two reads":     {"\x1b[200~/sho|t.png\x1b[201~", "<shot>"},
		"a paste with no end":     {"\x1b[200~/shot.png", "\x1b[200~/shot.png"},
		"Ctrl-V inside a paste":   {paste("\x16"), paste("\x16")},
		"Ctrl-C cancels":          {"\x16a|\x03|b\x03", "ab\x03"},
		"an answer does not wait": {"\x16a|" + cursorPlace, cursorPlace + "<clipboard>a"},
		"a title quotes Ctrl-V":   {"\x1b]l\x16\x1b\\", "\x1b]l\x16\x1b\\"},
		"a title quotes a key":    {"\x1b]lx\x1b[118;5u\x1b\\", "\x1b]lx\x1b[118;5u\x1b\\"},
		"a title quotes a drop":   {"\x1b]l" + paste("/shot.png") + "\x1b\\", "\x1b]l" + paste("/shot.png") + "\x1b\\"},
		"a title ends itself":     {"\x1b]l\x07\x16\x1b\\", "\x1b]l\x07\x16\x1b\\"},
		"Ctrl-V after an answer":  {"\x1b]11;rgb:0/0/0\x07|\x16", "\x1b]11;rgb:0/0/0\x07<clipboard>"},
		"a drop brings the focus": {"\x1b[I" + paste("/shot.png"), "\x1b[I<shot>"},

		"an offer is taken once":      {a + "|\x16x\x16", a + "</a.log>x<clipboard>"},
		"a key ends it":               {a + "|x\x16", a + "x<clipboard>"},
		"so does a paste":             {a + "|" + paste("x") + "\x16", a + paste("x") + "<clipboard>"},
		"and a new drop":              {a + "|" + b + "|\x16", a + b + "</b.log>"},
		"and time":                    {a + strings.Repeat("|", 76) + "\x16", a + "<clipboard>"},
		"but not the focus or Ctrl":   {a + "|\x1b[I\x1b[57442;5u\x1b[118;5u", a + "\x1b[I\x1b[57442;5u</a.log>"},
		"a key before the note":       {a + "x|\x16", a + "x<clipboard>"},
		"Ctrl-V before the note":      {a + "\x16", a + "<clipboard>"},
		"an empty paste is no answer": {a + "|" + paste(""), a + "<clipboard>"},
		"nor is a quoted Ctrl-V":      {a + "|\x1b]l\x07\x16\x1b\\", a + "\x1b]l\x07\x16\x1b\\"},
		"a warning follows a key":     {stale + "\r", stale + "\r[stale]"},
		"unless the note was seen":    {stale + "||||||\r", stale + "\r"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				k := newKeyboard(t, fakeSender{hasImage: true})
				for read := range strings.SplitSeq(c.input, "|") {
					_, _ = io.WriteString(k, read)
					time.Sleep(200 * time.Millisecond)
				}
				if time.Sleep(time.Minute); k.soFar() != c.want {
					t.Errorf("the command got %q, want %q", k.soFar(), c.want)
				}
				if k.pinned.Load() != 0 {
					t.Error("a note is left")
				}
			})
		})
	}
}

func TestOfferNeedsItsNoteDrawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeyboard(t, fakeSender{hasImage: true})
		k.hidden = true
		_, _ = io.WriteString(k, paste("/a.log"))
		if synctest.Wait(); k.soFar() != paste("/a.log") {
			t.Errorf("the paste waits: the command has %q", k.soFar())
		}
		time.Sleep(time.Second)
		_, _ = io.WriteString(k, "\x16")
		if time.Sleep(time.Minute); k.soFar() != paste("/a.log")+"<clipboard>" {
			t.Errorf("the command got %q", k.soFar())
		}
	})
}

func TestKeysAreNotDelayed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, want := newKeyboard(t, fakeSender{hasImage: true}), ""
		for _, read := range []string{"a", "\x1b", "\x1b[A", "\x03", "\x1b[200~some text", "\x1b[201~", "\x1b"} {
			_, _ = io.WriteString(k, read)
			if want += read; k.soFar() != want {
				t.Fatalf("after %q the command has %q", read, k.soFar())
			}
			time.Sleep(time.Second)
		}
	})
}

func TestOtherInputPassesUnaltered(t *testing.T) {
	parts := []string{
		"a", "é", "\r", "\x03", "\x16", "\x1b", "\x1b[", "\x1b[A", "\x1b[118;5u", "\x1b[200~", "\x1b[201~", "\x1b[20", "\xff",
		"/", "/no.png", " ", "'", "\x1b]", "\x07", "\x1b\\", "\x1b[3;4R", "\x1b[M", "\x1b[<0;1;1M", paste(""), paste(strings.Repeat("/x", 9000)),
	}
	for seed := range uint64(1000) {
		synctest.Test(t, func(t *testing.T) {
			r, typed := rand.New(rand.NewPCG(seed, 0)), ""
			for range r.IntN(30) {
				typed += parts[r.IntN(len(parts))]
			}
			k := newKeyboard(t, fakeSender{})
			for rest := typed; rest != ""; {
				n := min(len(rest), 1+r.IntN(1+len(rest)>>r.IntN(6)))
				_, _ = io.WriteString(k, rest[:n])
				rest = rest[n:]
				time.Sleep(time.Duration(r.IntN(1<<r.IntN(11))) * time.Millisecond)
			}
			if time.Sleep(time.Minute); k.soFar() != typed {
				t.Fatalf("seed %d: %.300q became %.300q", seed, typed, k.soFar())
			}
		})
	}
}
