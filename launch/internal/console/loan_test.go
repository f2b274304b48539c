package console

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

const agentModes = "\x1b[?2004h\x1b[?1002h\x1b[?1006h\x1b[>1u\x1b[?25l\x1b]0;title\a"

// lend lends the terminal of a console that no command runs on.
func lend(t *testing.T, s *Subscription, to Borrower) *Loan {
	s.console.borrowKeys = func(context.Context, func([]terminal.Event)) (func(), error) { return func() {}, nil }
	loan, err := s.Lend(t.Context(), to, "waiting")
	if err != nil {
		t.Fatal(err)
	}
	return loan
}

func TestALoanGivesTheTerminalBackWhole(t *testing.T) {
	for name, command := range map[string]string{
		"main screen":      agentModes + "one\r\n\x1b[1mtwo\r\nthree\x1b[A",
		"alternate screen": "shell\r\n\x1b[?1049h" + agentModes + "\x1b[2;3Hone\x1b[31m",
		"scroll region":    agentModes + "\x1b[2;4r\x1b[3;2Hone",
	} {
		for editorName, editor := range map[string]string{
			"tidy":           "\x1b[?1049h\x1b[?2004h\x1b[Htext\x1b[?2004l\x1b[?1049l\x1b[?25h",
			"killed":         "\x1b[?1049h\x1b[>31u\x1b[?1003h\x1b[2;3r\x1b[4mtext\x1b]0;cut",
			"on main screen": "\x1b[H\x1b[2Jtext\r\n",
			"plain":          "a warning\r\n",
		} {
			synctest.Test(t, func(t *testing.T) {
				s, out, shown := newTestNotices()
				_, _ = io.WriteString(out, command)
				loan := lend(t, s, Borrower{})
				_, _ = io.WriteString(loan, editor[:1])
				if modes := string(shown.screen.Scanner().Replay()); modes != "\x1b]0;title\a" {
					t.Errorf("%s: the editor finds the modes %q", name, modes)
				}
				go io.WriteString(out, "later")
				_, _ = io.WriteString(loan, editor[1:])
				s.Notify("a notice")
				if text := shown.text(); strings.Contains(text, "later") || strings.Contains(text, "notice") {
					t.Errorf("%s: the %s editor is drawn over: %q", name, editorName, text)
				}
				loan.Return()
				s.Close()

				want := screen.New(testSize, 0)
				want.Feed([]byte(command + "later"))
				if synctest.Wait(); string(shown.screen.Visible()) != string(want.Visible()) || shown.screen.View().Cursor() != want.View().Cursor() ||
					string(shown.screen.Scanner().Replay()) != string(want.Scanner().Replay()) {
					t.Errorf("%s, after the %s editor:\n got %q\nwant %q", name, editorName, shown.screen.Draw(), want.Draw())
				}
			})
		}
	}
}

func TestTheNoticeStaysAboveAWarning(t *testing.T) {
	for output, want := range map[string]bool{"a warning": true, "Gtk-\x1b[1;33mWARNING\x1b[0m": true, "\x1b[m\x1b[?1049h": false} {
		synctest.Test(t, func(t *testing.T) {
			s, _, shown := newTestNotices()
			loan := lend(t, s, Borrower{})
			defer loan.Return()
			_, _ = io.WriteString(loan, output)
			if text := shown.text(); strings.Contains(text, "dl: waiting") != want {
				t.Errorf("%q: the screen is %q", output, text)
			}
		})
	}
}

func TestABorrowerGetsOnlyTheUsersKeysUntilItHasTheScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _, _ := newTestNotices()
		var got string
		loan := lend(t, s, Borrower{Type: func(input []byte) { got += string(input) }, GiveUp: func() { got += "(give up)" }})
		defer loan.Return()
		const keys, quotedTitle = "\x1b[103;5:3ua\x1b[<0;1;1M\x1b[27u\x1b[99;5u", "\x1b]l\x1b\\:!date\r\x1b\\"
		loan.input(terminal.Events([]byte(keys + quotedTitle)))
		time.AfterFunc(answerEcho/2, func() { loan.input(terminal.Events([]byte(quotedTitle))) })
		_, _ = io.WriteString(loan, "\x1b[?1049h")
		loan.input(terminal.Events([]byte(keys)))
		if want := "(give up)a\x1b" + keys; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
