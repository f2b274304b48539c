package transport

import (
	"fmt"
	"strings"

	"aid/sshhop/terminal"
)

// LastLine returns a colon and the last line of a session's output, as plain text for
// the end of a message. It returns "" if there is no such line.
func LastLine(output []byte) string {
	text := strings.TrimSpace(terminal.Text(string(output)))
	if text == "" {
		return ""
	}
	return fmt.Sprintf(": %.200s", text[strings.LastIndexByte(text, '\n')+1:])
}
