package tty

import (
	"io"
	"testing"
	"testing/synctest"
	"time"

	"aid/sshhop/terminal"
)

// What is read here is kept from the user's shell, which would run each line of a paste.
func TestAReaderStopsAfterAPaste(t *testing.T) {
	for _, c := range []struct {
		first string
		later []string
		want  string
	}{
		{"a", []string{"b"}, "a"},
		{"(a", []string{"b\r", "c\r", "d)", "e"}, "(ab\rc\rd)"},
		{"(a", []string{"b"}, "(ab"},
	} {
		synctest.Test(t, func(t *testing.T) {
			from, keys := io.Pipe()
			var got []byte
			r := NewReader(func() (io.Reader, func()) { return from, func() { _ = from.Close() } }, func(events []terminal.Event) {
				for _, event := range events {
					got = append(got, event.Raw...)
				}
			})
			r.Start()
			_, _ = io.WriteString(keys, unmarkers.Replace(c.first))
			synctest.Wait()
			go r.StopAfterPaste()
			for _, piece := range c.later {
				time.Sleep(pasteSilence / 2)
				_, _ = io.WriteString(keys, unmarkers.Replace(piece))
			}
			time.Sleep(2 * pasteSilence)
			if synctest.Wait(); markers.Replace(string(got)) != c.want || r.Reading() {
				t.Errorf("%+v: read %q, and still reading: %v", c, got, r.Reading())
			}
		})
	}
}
