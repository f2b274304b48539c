package session

import (
	"slices"
	"strings"
	"testing"

	"aid/launch/internal/typing"
)

func TestTextInput(t *testing.T) {
	longest := strings.Repeat("a", typing.MaxText)
	for text, want := range map[string]string{"go\x1b\r\n": "go␛", longest: longest, longest + "a": "", "": "", "\n": ""} {
		if got, err := TextInput(text); got.Text != want || (err != nil) != (want == "") {
			t.Errorf("%.10q of %d bytes: got %.10q and %v", text, len(text), got.Text, err)
		}
	}
}

func TestKeysInput(t *testing.T) {
	for _, tc := range []struct {
		keys []string
		ok   bool
	}{
		{slices.Repeat([]string{"Up"}, typing.MaxKeys), true},
		{slices.Repeat([]string{"Up"}, typing.MaxKeys+1), false},
		{[]string{"C-c", "Retrun"}, false},
		{nil, false},
	} {
		if got, err := KeysInput(tc.keys); (err == nil) != tc.ok || tc.ok && !slices.Equal(got.Keys, tc.keys) {
			t.Errorf("%q: got %q and %v", tc.keys, got.Keys, err)
		}
	}
}
