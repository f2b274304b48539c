package desktop

import (
	"context"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/console"
	"aid/sshhop/terminal"
)

// fakeSender has an image on its clipboard if told so, and knows the file /shot.png. Sending takes a second.
type fakeSender struct{ hasImage bool }

func (f fakeSender) fromClipboard(context.Context) []upload {
	time.Sleep(20 * time.Millisecond)
	if f.hasImage {
		return []upload{{name: "clipboard"}}
	}
	return nil
}

func (fakeSender) fromPaste(text string) []upload {
	if text == "/shot.png" {
		return []upload{{name: "shot"}}
	}
	return nil
}

func (fakeSender) sendAll(ctx context.Context, files []upload) []byte {
	select {
	case <-time.After(time.Second):
		return []byte("<" + files[0].name + ">")
	case <-ctx.Done():
		return nil
	}
}

// keyboard types into a console that has only a paster, and keeps what its command gets.
type keyboard struct {
	io.Writer
	mu  sync.Mutex
	got strings.Builder
}

type commandInput struct{ *keyboard }

func (c commandInput) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.got.Write(p)
}

func newKeyboard(t *testing.T, s sender) *keyboard {
	k, c := &keyboard{}, console.New(console.Options{})
	c.Subscribe(console.Subscriber{Filter: newPaster(t.Context(), s).filter})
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
			})
		})
	}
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
