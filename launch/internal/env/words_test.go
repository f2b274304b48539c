package env

import (
	"strings"
	"testing"
)

func TestCheckWords(t *testing.T) {
	for _, tc := range []struct {
		size       int
		prompt, ok bool
	}{{MaxWord, false, true}, {MaxWord + 1, false, false}, {maxRowWord, true, true}, {maxRowWord + 1, true, false}} {
		err := CheckWords([]string{"claude", strings.Repeat("a", tc.size)}, func(string) bool { return tc.prompt })
		if (err == nil) != tc.ok {
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}
