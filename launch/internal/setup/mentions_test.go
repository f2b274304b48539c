package setup

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func mentioned(t *testing.T, text string) (words []string) {
	t.Helper()
	end := 0
	for _, m := range findMentions(text) {
		if m.start <= end || !strings.HasPrefix(text[m.start-1:], "@"+m.word) {
			t.Fatalf("%q is not at %d of %q, or overlaps another", m.word, m.start, text)
		}
		all := m.spellings()
		words, end = append(words, unescapeSpaces(all[len(all)-1])), m.start+len(m.word)
	}
	return words
}

// In these blocks, X is an import and N is none.
var blocks = []string{
	"@X", "see @X, and @X.", "@X#part", "_@X_", "[@X](http://a)", "`code`@X", "**bold**@X", "a <b>@X</b>", "# @X", "> @X",
	"- @X\n    - @X", "1. one\n\n    @X\n\ntext", "text\n    @X", "| a |\n|---|\n| @X |", "a lone ` @X", "<!-- @N --> @X", "```a``` @X",
	"- run `cat @X now`, not `@N` or `cat @N`", "1. a\n   b <!-- @X -->", "a\u00a0@X\u3000@X", `\*@X`, "[a](b)@X", "(_@X_)", "<!-- a --> `b @X c`",
	"a@N", "a_@N", "(@N)", `"@N"`, `\@N`, "@ N", "@@N", "`@N`", "`` a ` @N ``", "a `b\n @N c`", "a <!-- @N --> b", "<!--\n\n@N\n-->",
	"```\n@N\n```", "~~~sh\n@N\n```\n@N\n~~~", "````\n```\n@N\n````", "text\n\n    @N", "text\n\n\t@N", "> ```\n> @N\n> ```",
	"- a\n\n  ```\n  @N\n  ```", "- ```\n  @N\n  ```", "- a ` b\n- @X `", "```\n    ```\n@N\n```", "text\n\n    - @N",
}

// TestRandomDocuments joins blocks whose imports are known, with either line ending.
func TestRandomDocuments(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 2))
		text := []string{"", "\ufeff", "---\nabout: @no.md\n---\n"}[random.IntN(3)]
		var want []string
		for range 1 + random.IntN(8) {
			block := strings.ReplaceAll(blocks[random.IntN(len(blocks))], "N", "no.md")
			for strings.Contains(block, "X") {
				name := fmt.Sprint([]string{"", "./", "../", "~/", "/", "a b/", "a_é"}[random.IntN(7)], len(want), ".md")
				block, want = strings.Replace(block, "X", strings.ReplaceAll(name, " ", `\ `), 1), append(want, name)
			}
			text += block + "\n\n"
		}
		if random.IntN(2) == 0 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if got := mentioned(t, text); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %q, want %q in:\n%s", seed, got, want, text)
		}
	}
}

// TestRandomMarkup shows that in any text each mention is where it claims to be, which respelling relies on.
func TestRandomMarkup(t *testing.T) {
	pieces := strings.Split("@,@a,@~/,`,```,~~~,\n,\n\n,\r, ,    ,\t,\\,<!--,-->,>,- ,1. ,#,---\n,](,\xff,\u00a0,\ufeff", ",")
	for seed := range uint64(5000) {
		random := rand.New(rand.NewPCG(seed, 3))
		var text strings.Builder
		for range random.IntN(30) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		mentioned(t, text.String())
	}
}
