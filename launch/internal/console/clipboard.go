package console

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"aid/launch/internal/screen"
)

// maxCopied bounds the texts that are remembered. Past it, any text may be the command's.
const maxCopied = 4096

// copied holds a digest of each text that the command has put on the terminal's clipboard.
type copied map[[sha256.Size]byte]bool

// add takes the arguments of an OSC 52.
func (c copied) add(args []byte) {
	_, encoded, _ := bytes.Cut(args, []byte(";"))
	// Some terminals pass over what is not base64.
	letters := strings.Map(func(r rune) rune {
		if strings.ContainsRune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", r) {
			return r
		}
		return -1
	}, string(encoded))
	text, _ := base64.RawStdEncoding.DecodeString(letters) // a broken end leaves the start
	if len(c) < maxCopied {
		c[digestOfPaste(string(text))] = true
	}
}

// digestOfPaste goes by visible ASCII alone, since terminals change other characters on the way to a paste.
func digestOfPaste(text string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' {
			return -1
		}
		return r
	}, text)))
}

// CommandCopied reports whether the command has put text on the terminal's clipboard, so
// that a paste of it may not be what the user meant. The subscriber must have asked for the screen.
func (s *Subscription) CommandCopied(text string) (found bool) {
	model := s.console.scan.model
	model.With(func(*screen.Screen) { found = model.copied[digestOfPaste(text)] || len(model.copied) == maxCopied })
	return found
}
