package predict

import (
	"slices"
	"strings"
	"testing"
	"time"

	"aid/launch/internal/screen"
	"aid/sshhop/terminal"
)

// TestScenes plays steps. One that starts with > types the rest, < receives it, and ~ waits for that
// long. + types each character and receives its echo a trip later. = is the cursor's row as the user sees it.
func TestScenes(t *testing.T) {
	const (
		bs, lt, rt = "\x7f", "\x1b[D", "\x1b[C"
		editor     = "<\x1b[?2004h"
		line       = "────────────────────"
		box        = "<\x1b[?1049h\x1b[5H" + line + "\r\n❯\u00a0\r\n" + line + "\r\n  ? for shortcuts\x1b[6;3H"
		dialog     = "<\x1b[2J\x1b[5H" + line + "\r\n Key?\r\n Esc to cancel\x1b[6;7H"
	)
	for name, steps := range map[string][]string{
		"a shell must echo twice":     {"<$ ", ">a", "=$ |", "~200ms", "<a", ">b", "=$ a|", "~200ms", "<b", ">c d", "=$ abc d|"},
		"the truth replaces a guess":  {"<$ ", "+ab", ">cd", "~200ms", "<c", "=$ abcd|", "<X", "=$ abcX|"},
		"a guess runs out":            {"<$ ", "+ab", ">c", "~299ms", "=$ abc|", "~1ms", "=$ ab|"},
		"a late echo keeps the count": {"<$ ", "+ab", ">cd", "~1s", ">e", "=$ ab|", "<cd", "=$ abcde|"},
		"Backspace spares the prompt": {"<$ ", "+ab", ">" + bs + bs + bs + bs, "=$ |"},
		"Left spares the prompt":      {"<$ ", "+ab", ">" + lt + lt + lt + "x", "=$ |ab"},
		"the middle of a line":        {"<$ ", "+abc", ">" + lt + lt + "xy" + bs + rt, "=$ axb|c"},
		"text that was there":         {"<$ old\b\b\b", ">a", "~200ms", "<aold\b\b\b", ">b", "~200ms", "<bold\b\b\b", ">c", "=$ abc|old"},
		"no readline":                 {"<$ ", "+ab", ">" + lt, "~200ms", "<^[[D", ">x", "=$ ab^[[D|"},
		"a letter and Backspace":      {"<$ ", "+ab", ">x" + bs + "c", "~200ms", "<x", "=$ abc|", "<\b \b", "=$ abc|", "<c", "=$ abc|"},
		"keys that get no frame":      {"<$ ", "+ab", ">x" + bs, "~400ms", ">c", "=$ abc|"},
		"a suggestion": {
			"<$ ", ">g", "~200ms", "<g\x1b[90mit log\x1b[6D\x1b[m", "+i", ">t", "=$ git| log", ">x", "=$ gitx|",
		},
		"Right takes a suggestion": {"<$ ", "+gi", "<\x1b[90mt log\x1b[5D\x1b[m", ">" + rt + "x", "=$ gi|t log"},
		"a right-hand prompt":      {"<$ \x1b[16G12:00\x1b[3G", "+ab", ">c" + bs + bs, "=$ a|            12:00"},
		"a wide prompt":            {"<世 $ ", "+ab", ">c", "=世 $ abc|"},
		"the edge of a row":        {"<$ ", "+abcdefghijklmno", ">pqrs", "=$ abcdefghijklmnopq|"},
		"after the edge":           {"<$ ", "+abcdefghijklmnopqrstuv", ">w", "=stuvw|"},

		"a password":               {"<$ ", "+su", ">\r", "~200ms", "<\r\nKey: ", "~1s", ">ab", "=Key: |", "~200ms", ">c", "=Key: |"},
		"after a short answer":     {"<ok? ", "+yes", "<\r\nKey: ", ">ab", "=Key: |"},
		"typed ahead":              {"<$ ", "+su", ">do\rabc", "=$ sudo|", "~200ms", "<do", "=$ sudo|", "<\r\nKey: ", "=Key: |"},
		"typed ahead, and echoed":  {"<$ ", "+su", ">\r", "~200ms", "<\r\n", "+abcd", ">ef", "=abcd|"},
		"masked":                   {"<Key: ", "+**", ">a", "=Key: **|", "~200ms", "<*", ">b", "=Key: ***|"},
		"output like an echo":      {"<Key: ", ">okay", "~200ms", "<ok", "=Key: ok|"},
		"output before it can be":  {"<Key: ", ">okay", "~10ms", "<o", "<k", "=Key: ok|"},
		"a password prompt echoes": {"<Password: ", "+abc", ">d", "=Password: abc|"},
		"vim's normal mode":        {editor, "+ab", ">\x1b", "~200ms", "<\b", "~1s", ">x", "=a|b"},
		"l over an l":              {editor, "<llll\r", ">l", "~200ms", "<l", ">l", "~200ms", "<l", ">x", "=ll|ll"},
		"a paste":                  {"<$ ", "+ab", ">\x1b[200~c\x1b[201~d", "=$ ab|"},
		"a paste with no brackets": {"<$ ", "+ab", ">cdefghijklmnop", "=$ ab|"},
		"reports are not typing":   {"<$ ", "+ab", ">\x1b[<35;1;1M\x1b[I\x1b[?1;2c\x1b[98;1:3u\x1b[57441;2uc", "=$ abc|"},
		"other spellings":          {"<$ ", "+ab", ">\x1b[99u\x1b[100;2u\x1b[27;2;33~\x1b[32ux\x1b[127u\x1b[1;1:2D\x1bOD\x1bOC", "=$ abcD!|"},
		"a shifted key, unnamed":   {"<$ ", "+ab", ">\x1b[49;2u", "=$ ab|"},
		"other alphabets":          {"<$ ", "+ab", ">éж世x", "=$ abéж|"},
		"a combining mark":         {"<$ ", "+abe", ">\u0301x", "=$ abe|", "~200ms", "<\u0301x", "+cd", ">f", "=$ abexcd|"},
		"an unfinished frame":      {"<$ ", "+ab", ">c", "<\x1b[?2026h\r\x1b[K", "<$ ab\x1b[?2026l", "=$ abc|"},

		"claude: the first key":      {box, ">hi", "=❯\u00a0hi|"},
		"claude: a placeholder":      {box, "<\x1b[2mTry this\x1b[m\x1b[3G", ">h", "=❯\u00a0h|"},
		"claude: a plain one":        {box, "<Try \"edit it\"\x1b[3G", ">h", "=❯\u00a0h|"},
		"claude: a command":          {box, ">!ls", "=❯\u00a0|"},
		"claude: Enter in flight":    {box, ">\r", "~250ms", "<\x1b[6;3H", ">a", "=❯\u00a0|"},
		"claude: Enter unanswered":   {box, ">\r", "~1s", ">a", "=❯\u00a0|"},
		"claude: Enter not taken":    {box, "+hi", ">\r", "~250ms", "<\x1b[6;5H", "~1s", ">a", "=❯\u00a0hi|"},
		"claude: Esc not taken":      {box, "<\x1b[8;3H-- INSERT --\x1b[K\x1b[6;3H", ">\x1b", "~250ms", "<\x1b[6;3H", "~1s", ">x", "=❯\u00a0|"},
		"claude: after Enter":        {box, "+hi", ">\r", "~200ms", "<\x1b[3G\x1b[K", "~100ms", ">a", "=❯\u00a0a|"},
		"claude: typed after Enter":  {box, "+hi", ">\r", "~200ms", "<\x1b[3G\x1b[K", ">a", "=❯\u00a0|", "~100ms", "=❯\u00a0a|"},
		"claude: a dialog":           {box, "+hi", ">a", dialog, "= Key? |", "+abc", ">d", "= Key? abc|"},
		"claude: a dialog's key":     {box, dialog, ">y", "~200ms", "<\x1b[2J", box, "=❯\u00a0|", "~100ms", ">a", "=❯\u00a0a|"},
		"claude: a miss":             {box, ">a", "~100ms", ">b", "~100ms", "<A", "=❯\u00a0A|", ">c", "~100ms", "<b", "=❯\u00a0Abc|"},
		"claude: a prompt over it":   {box, "+a", ">" + bs, "~200ms", "<\b\x1b[K", "<Key: ", ">bc", "=❯\u00a0Key: |"},
		"claude: one after Enter":    {box, ">\r", "~200ms", "<Key: ", "~1s", ">bc", "=❯\u00a0Key: |"},
		"claude: one after a dialog": {box, dialog, ">y", "~200ms", "<\x1b[2J", box, "<Key: ", "~1s", ">bc", "=❯\u00a0Key: |"},
		"claude: text that echoes":   {box, "+a", "<Key: ", "+b", ">c", "=❯\u00a0aKey: bc|"},
		"claude: history":            {box, ">\x1b[A", "~200ms", "<old", "~100ms", ">x", "=❯\u00a0oldx|"},
		"claude: a draft of old":     {box, "<old", ">x", "=❯\u00a0old|", "~200ms", "<x", ">y", "=❯\u00a0oldxy|"},
		"pi: a dialog between the box's lines": {
			"<" + line + "\r\n\r\n" + line + "\x1b[2H", "+a", "<\rKey: \r\nescape/ctrl+c\x1b[K\r\n" + line + "\x1b[2;6H", ">b", "=Key: |",
		},
		"claude: no room to grow": {"<\x1b[?1049h" + line + "\r\n❯\u00a0\r\n" + line + "\x1b[2;3H", "+one two three fo", ">u", "=❯\u00a0one two three fo|"},
		"claude: wide text stays": {box, "+a", "<世", "+b", ">c" + bs + bs + bs, "=❯\u00a0a世|"},
	} {
		t.Run(name, func(t *testing.T) {
			agent, _, _ := strings.Cut(name, ":")
			p := newPane(agent, screen.Size{Columns: 20, Rows: 8})
			for i, step := range steps {
				switch rest := step[1:]; step[0] {
				case '>':
					p.press(rest)
				case '<':
					p.receive(rest)
				case '~':
					d, _ := time.ParseDuration(rest)
					p.wait(d)
				case '+':
					p.echoed(rest)
				case '=':
					if got := p.cursorRow(); got != rest {
						t.Fatalf("step %d: got %q, want %q", i, got, rest)
					}
				}
			}
		})
	}
}

func (p *pane) echoed(text string) {
	for _, char := range text {
		p.press(string(char))
		p.wait(trip)
		p.receive(string(char))
	}
}

func (p *pane) cursorRow() string {
	if p.patch.Cursor != nil {
		return p.rows()[p.patch.Cursor.Y]
	}
	return p.rows()[p.screen.View().Cursor().Y]
}

func TestABoxGrowsDownOnTheMainScreen(t *testing.T) {
	const line = "────────────"
	for rows, want := range map[int][]string{
		6: {"above", line, "❯\u00a0one two", "  three|", line, "  footer"},
		5: {line, "❯\u00a0one two", "  three|", line, "  footer"},
	} {
		p := newPane("claude", screen.Size{Columns: 12, Rows: rows})
		p.receive("\x1b[?2004habove\r\n" + line + "\r\n❯\u00a0\r\n" + line + "\r\n  footer\x1b[3;3H")
		if p.press("one two three"); !slices.Equal(p.rows(), want) {
			t.Errorf("%d rows: got %q", rows, p.rows())
		}
	}
}

func TestWhatStopsGuesses(t *testing.T) {
	for name, stop := range map[string]func(*pane){
		"a drop":         func(p *pane) { p.Forget() },
		"a fast link":    func(p *pane) { p.SetRoundTrip(0) },
		"a resize":       func(p *pane) { p.screen.Resize(screen.Size{Columns: 30, Rows: 8}) },
		"too many keys":  func(p *pane) { p.press(strings.Repeat("\x1b[D\x1b[C", maxKeys)) },
		"a doubtful key": func(p *pane) { p.press("\x7f"); p.Input(terminal.Events([]byte("x"))[0], false, p.now) },
	} {
		p := newPane("", screen.Size{Columns: 20, Rows: 8})
		p.receive("\x1b[?2004h$ ")
		p.echoed("ab")
		if p.press("c"); !p.guessing() {
			t.Fatal("no guess to stop")
		}
		stop(p)
		if p.press("d"); p.guessing() {
			t.Errorf("after %s: %q", name, p.cursorRow())
		}
	}
}
