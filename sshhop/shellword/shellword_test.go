package shellword

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aid/testscripts/needs"
)

func TestOnlyWordsThatNeedThemGetQuotes(t *testing.T) {
	got := Line([]string{"dl", "me@box:src/api", "--env=A=1,2", "", "two words", "it's", "~", "=ls"})
	if want := `dl me@box:src/api --env=A=1,2 '' 'two words' 'it'\''s' '~' '=ls'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// testWords returns each byte, alone and on either side of a letter, and then random words.
func testWords() (words []string) {
	for b := 1; b < 256; b++ {
		char := string([]byte{byte(b)})
		words = append(words, char, char+"a", "a"+char)
	}
	pieces := strings.Split("a|ls|1|=|:|,|-|+|%|@|.|..|/|~|'|\"|\\|$x|$(|)|`|{|}|[|]|*|?|!|#|&|;|<|>| |\t|\n|é|\xff", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var word strings.Builder
		for range random.IntN(6) {
			word.WriteString(pieces[random.IntN(len(pieces))])
		}
		words = append(words, word.String())
	}
	return append(words, "=ls", "{a,b}", "a=~", "a=b:~")
}

func TestShellsReadEveryWordBack(t *testing.T) {
	words, dir := testWords(), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a"), nil, 0o600); err != nil { // for a pattern to match
		t.Fatal(err)
	}
	for _, shell := range [][]string{{"dash"}, {"bash"}, {"bash", "--posix"}, {"busybox", "sh"}, {"zsh", "-f"}} {
		t.Run(strings.Join(shell, " "), func(t *testing.T) {
			needs.Program(t, shell[0])
			for _, locale := range []string{"C", "C.UTF-8"} {
				cmd := exec.CommandContext(t.Context(), shell[0], shell[1:]...)
				cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "LC_ALL=" + locale}
				cmd.Stdin = strings.NewReader(`printf '%s\0' ` + Line(words) + "\n")
				out, err := cmd.CombinedOutput()
				got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
				if err != nil || len(got) != len(words) {
					t.Fatalf("in %s: %d words came back as %d, %v: %.200q", locale, len(words), len(got), err, out)
				}
				for i, word := range words {
					if got[i] != word {
						t.Errorf("in %s: %q came back as %q", locale, word, got[i])
					}
				}
			}
		})
	}
}
