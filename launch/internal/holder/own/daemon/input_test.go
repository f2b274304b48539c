package daemon

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/holder/own/wire"
	"aid/sshhop/terminal"
)

// These tests spell the paste markers as brackets.
var (
	toBrackets = strings.NewReplacer(terminal.PasteStartMarker, "(", terminal.PasteEndMarker, ")")
	toMarkers  = strings.NewReplacer("(", terminal.PasteStartMarker, ")", terminal.PasteEndMarker)
)

func typeOn(f *feed, text string) { _, _ = io.WriteString(f, toMarkers.Replace(text)) }

// sendCutAt interjects text, of which the command takes n bytes.
func sendCutAt(in *input, text string, n int) {
	raw := []byte(toMarkers.Replace(text))
	_ = in.interject(raw, pasteStall, func() (int, error) {
		n, _ := in.command.Write(raw[:min(n, len(raw))])
		return n, os.ErrDeadlineExceeded
	})
}

func TestAnOpenPasteIsFinishedOrClosed(t *testing.T) {
	attach := func(in *input, token string) *feed {
		f, _ := in.attach(token, func() {})
		return f
	}
	// Each case goes on after dl "a" has typed the start of a paste, and half of a character.
	for name, c := range map[string]struct {
		then   func(in *input, first *feed)
		want   string
		bytes  int64
		closed bool
	}{
		"its dl returns": {func(in *input, first *feed) {
			first.close()
			second := attach(in, "a")
			typeOn(first, "late")
			time.Sleep(2 * resumeWait)
			typeOn(second, "漢)")
		}, "(x漢)", 16, false},
		"its dl is killed": {func(_ *input, first *feed) {
			first.close()
			time.Sleep(resumeWait)
		}, "(x)", 7, true},
		"its dl leaves":         {func(in *input, _ *feed) { in.leave("a") }, "(x)", 7, true},
		"another dl leaves":     {func(in *input, _ *feed) { in.leave("b") }, "(x", 7, false},
		"another dl takes over": {func(in *input, _ *feed) { typeOn(attach(in, "b"), "k") }, "(x)k", 7, true},
		"an old dl takes over":  {func(in *input, _ *feed) { typeOn(attach(in, ""), "k") }, "(x)k", 7, true},
		"a send finds it stalled": {func(in *input, first *feed) {
			sendCutAt(in, "(sent)", 100)
			typeOn(first, "tail\r)")
		}, "(x)(sent)", 7, true},
		"a send waits while it moves": {func(in *input, first *feed) {
			go sendCutAt(in, "(sent)", 100)
			for _, piece := range []string{"\xbc", "\xa2", "y", ")"} {
				time.Sleep(pasteStall / 3)
				typeOn(first, piece)
			}
			time.Sleep(time.Second)
		}, "(x漢y)(sent)", 17, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var got strings.Builder
				in := &input{command: &got}
				first := attach(in, "a")
				typeOn(first, "(x\xe6")
				c.then(in, first)
				synctest.Wait()
				same(t, "the command's input", toBrackets.Replace(got.String()), c.want)
				if _, count := in.attach("a", func() {}); count != (wire.Input{Known: true, Bytes: c.bytes, PasteClosed: c.closed}) {
					t.Errorf("the count is %v", count)
				}
			})
		})
	}
}

func TestASendThatIsCutShortIsClosed(t *testing.T) {
	for n, want := range map[int]string{0: "", 2: "()", 7: "(a)", 8: "(a漢)", 13: "(a漢b)", 17: "(a漢b)"} {
		synctest.Test(t, func(t *testing.T) {
			var got strings.Builder
			sendCutAt(&input{command: &got}, "(a漢b)", n)
			synctest.Wait()
			same(t, "the command's input", toBrackets.Replace(got.String()), want)
		})
	}
}
