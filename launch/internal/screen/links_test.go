package screen

import (
	"fmt"
	"strings"
	"testing"
	"unsafe"

	"aid/sshhop/terminal"
)

func linked(target, text string) string {
	return "\x1b]8;;" + target + "\x1b\\" + text + terminal.EndLink
}

func TestLinks(t *testing.T) {
	for output, want := range map[string]string{
		"a" + linked("http://x;y", "b") + "c":           "a" + linked("http://x;y", "b") + "c",
		"\x1b]8;id=1;x\aa\x1b]8;;\a":                    "\x1b]8;id=1;x\x1b\\a" + terminal.EndLink,
		linked("x", "\x1b[1ma\x1b[mb"):                  linked("x", "\x1b[0;1ma\x1b[0mb"),
		linked("x", "abcdefg"):                          linked("x", "abcde") + linked("x", "fg"),
		linked("x", "ab\b\x1b[K"):                       linked("x", "a"),
		linked("x", "\x1b7") + "\x1b8a":                 "a",
		linked("x\ny", "a"):                             "a",
		linked(strings.Repeat("x", maxLinkLength), "a"): "a",
	} {
		// Once on the screen, and once in the scrollback.
		for _, below := range []string{"\r\n", "\r\n1\r\n2\r\n3\r\n"} {
			other := fed(Size{5, 3}, string(fed(Size{5, 3}, output+below).Draw()))
			if got := string(other.Lines(10)); got != want+below {
				t.Errorf("%.50q: got %q, want %q", output, got, want+below)
			}
		}
	}
}

func TestTheNoticeIsNoLink(t *testing.T) {
	s := fed(Size{12, 3}, "\x1b]8;;x\a")
	if s.Feed(s.Notice("offline").Show); strings.Contains(string(s.Visible()), "]8") {
		t.Errorf("got %q", s.Visible())
	}
}

func TestLinksTakeBoundedMemoryAndThoseInSightStay(t *testing.T) {
	for _, length := range []int{1, 2000} {
		s := fed(Size{20, 3}, linked("gone", "x")+"\r"+linked("main", "m")+"\x1b[?1049h\x1b[H"+linked("header", "h")+"\r\n")
		var last string
		for i := range 3 * maxLinks / min(length, 10) {
			last = linked(fmt.Sprint(strings.Repeat("x", length), i), "text")
			s.Feed([]byte("\r" + last))
		}
		if l := s.grid.links; len(l.texts) > maxLinks || len(l.byText) > maxLinks || len(strings.Join(l.texts, "")) > maxLinkBytes {
			t.Errorf("%d links of %d bytes are kept", len(l.texts), l.size)
		}
		for _, want := range []string{linked("main", "m"), linked("header", "h"), last} {
			if !strings.Contains(string(s.Draw()), want) {
				t.Errorf("%.50q is lost", want)
			}
		}
	}
}

func TestOnAScreenWithTooManyLinksTheOldestLoseTheirTargets(t *testing.T) {
	s := New(Size{100, 50}, 0)
	for i := range 5000 {
		s.Feed([]byte(linked(fmt.Sprint(i), "x")))
	}
	for i := range 5000 {
		if l := s.grid.rows[i/100].cells[i%100].style.link; l == 0 && i >= 5000-maxLinks/2 || l != 0 && s.grid.links.texts[l-1] != fmt.Sprint(";", i) {
			t.Fatalf("cell %d has link %d", i, l)
		}
	}
}

func TestARowThatRepeatsALongTargetIsDrawnInBoundedSpace(t *testing.T) {
	s := fed(Size{200, 1}, strings.Repeat(linked(strings.Repeat("t", 4000), "x")+"y", 99))
	if drawn := string(s.Draw()); len(drawn) > 2*maxRowLinkBytes || !strings.HasPrefix(terminal.Text(drawn), strings.Repeat("xy", 99)) {
		t.Errorf("got %d bytes: %q", len(drawn), terminal.Text(drawn))
	}
}

func TestACellStaysSmall(t *testing.T) {
	if size := unsafe.Sizeof(cell{}); size > 28 {
		t.Errorf("a cell takes %d bytes", size)
	}
}
