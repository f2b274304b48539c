package session

import (
	"aid/launch/internal/fault"
	"aid/launch/internal/typing"
)

// TextInput returns the input that types text and Enter, or says why dl send refuses it.
func TextInput(text string) (typing.Input, error) {
	if len(text) > typing.MaxText {
		return typing.Input{}, fault.New(fault.Usage, "the text is over 1 MiB").WithHint("copy it there as a file, and send the file's name")
	}
	if text = typing.Clean(text); text == "" {
		return typing.Input{}, fault.New(fault.Usage, "the text is empty").WithHint("--key Enter sends Enter alone")
	}
	return typing.Input{Text: text}, nil
}

// KeysInput returns the input that presses the named keys, or says why dl send refuses them.
func KeysInput(keys []string) (typing.Input, error) {
	if len(keys) == 0 || len(keys) > typing.MaxKeys {
		return typing.Input{}, fault.New(fault.Usage, "cannot send %d keys", len(keys)).WithHint("send from 1 to 100 at a time")
	}
	for _, key := range keys {
		if _, err := typing.ParseKey(key); err != nil {
			return typing.Input{}, fault.New(fault.Usage, "%w", err).WithHint("a key is " + typing.KeyNames)
		}
	}
	return typing.Input{Keys: keys}, nil
}
