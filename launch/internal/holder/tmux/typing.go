package tmux

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"aid/launch/internal/holder"
	"aid/launch/internal/typing"
	"aid/sshhop/terminal"
)

//go:embed typing.sh
var typingScript string

// Type implements [holder.Polled].
func (h Holder) Type(ctx context.Context, s holder.Session, input typing.Input) error {
	var args []string
	for _, name := range input.Keys {
		key, err := typing.ParseKey(name)
		if err != nil {
			return err
		}
		args = append(args, sendKeysArgs(key))
	}
	cmd := h.Store.CommandWith(typingScript, holder.Set{h}, "tmux_press", append([]string{s.ID}, args...)...)
	if input.Text != "" {
		cmd = h.Store.CommandWith(typingScript, holder.Set{h}, "tmux_paste", append([]string{s.ID, input.Token}, args...)...)
		cmd.Stdin = strings.NewReader(input.Text + input.Token)
	}
	_, err := h.Store.Run(ctx, cmd)
	return err
}

// sendKeysArgs returns the words that make send-keys press a key. tmux chooses an
// arrow's encoding. Any other key goes as its bytes, so that ";" is no separator.
func sendKeysArgs(key terminal.Key) string {
	if char, ok := key.Char(); ok {
		return fmt.Sprintf("-H % x", string(char))
	}
	return []string{"Up", "Down", "Right", "Left"}[key.Code-terminal.KeyUp]
}
