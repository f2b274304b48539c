package picker

import (
	"context"
	"io"
	"os"
	"slices"
)

// Pause shows a line at the cursor until Enter or a key that quits, so that the user can read what stands above it.
func Pause(ctx context.Context, tty *os.File, out io.Writer, line string) error {
	_, err := show(ctx, tty, out, pause(line), nil)
	return err
}

type pause string

func (pause) frame() (before, after string) { return "\r\n", Erase }

func (p pause) render(int, int) string { return Erase + "\x1b[?7l" + string(p) + "\x1b[?7h" }

func (pause) press(key rune) (choice string, done bool) {
	return "", slices.Contains([]rune{'\r', '\n', 'q', keyEscape, keyCancel, keyEOF}, key)
}
