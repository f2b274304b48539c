package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own/wire"
	"aid/sshhop/terminal"
)

const (
	// MaxPeek is the most lines that a holder keeps.
	MaxPeek = 10_000
	// keptAtEnd is how many of them outlast the command.
	keptAtEnd = 2_000
	// lastScreen is how many lines stand for the screen of a session that has ended.
	lastScreen = 24
)

// Peek returns a session's last lines, or with 0 its screen. styled keeps the
// colours, but nothing else that could drive a terminal.
func (a *Account) Peek(ctx context.Context, name string, lines int, styled bool) (string, error) {
	var output string
	s, err := a.drive(name, func(name string) (sessions []Session, err error) {
		sessions, output, err = a.driver.Peek(ctx, a.holders, name, lines)
		return sessions, err
	})
	switch {
	case err != nil:
		return "", err
	case s.State == holder.Lost:
		return "", a.opts.lost(fault.Failed, s)
	case s.State == holder.Ended && lines == 0:
		lines = lastScreen
	}
	text := lastLines(output, lines, styled)
	got := strings.Count(text, "\n")
	if got < lines && (strings.HasPrefix(output, wire.Dropped) || s.State == holder.Ended && got >= keptAtEnd) {
		a.opts.UI.Warn(fmt.Sprintf("session %s has kept only its last %d lines", s.Name, got))
	}
	return text, nil
}

// lost is the error for a session whose holder has died, with the exit code of the verb that met it.
func (o Options) lost(code int, s Session) error {
	return fault.New(code, "session %s is gone without a status, as after a restart of %s", s.Name, o.Name).
		WithHint("start it again; --continue picks up an agent's conversation")
}

// lastLines returns the last n lines of output that are not blank padding, or with 0 all of them.
func lastLines(output string, n int, styled bool) string {
	text := &safeText{styled: styled}
	(&terminal.Scanner{Handler: text}).Scan([]byte(output))
	lines := strings.Split(text.kept.String(), "\n")
	for len(lines) > 0 && strings.TrimSpace(terminal.Text(lines[len(lines)-1])) == "" {
		lines = lines[:len(lines)-1]
	}
	if n > 0 {
		lines = lines[max(len(lines)-n, 0):]
	}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "\x1b") }) {
		out.WriteString("\x1b[m")
	}
	return out.String()
}

// safeText is a terminal.Handler that keeps printable text, and styles if asked to.
type safeText struct {
	kept   strings.Builder
	styled bool
}

func (t *safeText) Text(p []byte) {
	t.kept.WriteString(terminal.Printable(strings.ReplaceAll(string(p), "\r", "")))
}

func (t *safeText) CSI(params []byte, final byte) {
	if t.styled && final == 'm' && strings.Trim(string(params), "0123456789;:") == "" {
		t.kept.WriteString("\x1b[" + string(params) + "m")
	}
}

func (*safeText) Escape(_, _ byte)                   {}
func (*safeText) String(terminal.StringKind, []byte) {}
