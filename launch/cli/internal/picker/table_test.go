package picker

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"aid/sshhop/terminal"
)

// A step is a key, or the rows of a new page after "=". A page that ends in "+" is still filling.
func TestTableKeepsItsSelection(t *testing.T) {
	for _, c := range []struct {
		steps  string
		height int
		want   string
	}{
		{"=abc j", 9, "head a >b c help"},
		{"=abc j =cab", 9, "head c a >b help"},
		{"=abc =cab", 9, "head c >a b help"},
		{"=abc j =ac", 9, "head a >c help"},
		{"=abc G =a", 9, "head >a help"},
		{"=abc j = k j =xy", 9, "head >x y help"},
		{"=c+ =bc+ =abc", 9, "head >a b c help"},
		{"=cd+ j =abcd", 9, "head a b c >d help"},
		{"=abcdefg j j j", 5, "head b c >d 4of7;help"},
		{"=abcdefg G k k", 5, "head >e f g 5of7;help"},
		{"=abcdefg G =efg", 5, "head e f >g help"},
		{"=abcdefg _ _ b", 5, "head >d e f 4of7;help"},
		{"=abcdefg G g", 5, "head >a b c 1of7;help"},
		{"=abc j", 1, ">b"},
	} {
		var page Page
		table := &Table{Help: "help", Page: func(int) Page { return page }, out: io.Discard}
		var picture string
		for step := range strings.FieldsSeq(c.steps) {
			if rows, isPage := strings.CutPrefix(step, "="); isPage {
				page = Page{Heading: "head"}
				rows, page.Filling = strings.CutSuffix(rows, "+")
				for _, name := range rows {
					page.Rows = append(page.Rows, Item{Name: string(name), Detail: string(name)})
				}
			} else {
				table.press(rune(strings.ReplaceAll(step, "_", " ")[0]))
			}
			picture = table.render(80, c.height)
		}
		if got := strings.Join(strings.Fields(strings.ReplaceAll(terminal.Text(picture), " ", "")), " "); got != c.want {
			t.Errorf("%s: shows %q, want %q", c.steps, got, c.want)
		}
	}
}

func TestNotesLeaveRoomForRows(t *testing.T) {
	page := Page{Heading: "head", Rows: []Item{{"a", "a"}, {"b", "b"}}, Notes: strings.Fields("1 2 3 4 5")}
	table := &Table{Help: "help", Page: func(int) Page { return page }}
	if got := terminal.Text(table.render(80, 6)); !regexp.MustCompile(`\A  head\n> a\n  b\n1\n2 \(and 3 more\)\nhelp\z`).MatchString(got) {
		t.Errorf("shows %q", got)
	}
}

func TestKeysAfterTheChoiceStayUnread(t *testing.T) {
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer from.Close()
	_, _ = to.WriteString("\x1b[Bé\rlater")
	to.Close()
	table, choice := &Table{list: *newList([]Item{{Name: "a"}, {Name: "b"}})}, ""
	readKeys(byteReader{from}, func(key rune) (done bool) {
		choice, done = table.press(key)
		return done
	})
	if rest, _ := io.ReadAll(from); choice != "b" || string(rest) != "later" {
		t.Errorf("chose %q, and left %q", choice, rest)
	}
}
