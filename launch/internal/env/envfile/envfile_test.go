package envfile

import (
	"slices"
	"strings"
	"testing"

	"aid/sshhop/environ"
)

var files = map[string][][2]string{
	"":                                    nil,
	"# comment\n\n  # another":            nil,
	"A=1\nB=\nA=2":                        {{"A", "1"}, {"B", ""}, {"A", "2"}},
	"  export\tA = two words  \n":         {{"A", "two words"}},
	"export=1\nexported=2\nexport =3":     {{"export", "1"}, {"exported", "2"}, {"export", "3"}},
	"A=a#b # comment\nB= # none\nC=#fff":  {{"A", "a#b"}, {"B", ""}, {"C", "#fff"}},
	"A=x=y==\nB=it's\nC=C:\\dir\\":        {{"A", "x=y=="}, {"B", "it's"}, {"C", `C:\dir\`}},
	"A=$HOME `x` $(y) ${Z}":               {{"A", "$HOME `x` $(y) ${Z}"}},
	`A = " a # b " # comment`:             {{"A", " a # b "}},
	`A="say \"x\" \\ \n $B"`:              {{"A", `say "x" \ \n $B`}},
	`A='it'\''s "\"'`:                     {{"A", `it's "\"`}},
	"A=\"one\n# two\nB=three\n\"\nC='\n'": {{"A", "one\n# two\nB=three\n"}, {"C", "\n"}},
	"A=1\n\ufeffB=\xff":                   {{"A", "1"}, {"B", "\xff"}},
}

var badFiles = map[string]string{
	"secret":                     "1: expected NAME=value",
	"A=1\n\n# c\nsecret\nB=2":    "4: expected NAME=value",
	"A='x\ny'\nsecret key=x":     "3: a name takes",
	"=secret":                    "1: a name takes",
	"1A=secret":                  "1: a name takes",
	"A=\"secret":                 "1: the quote is never closed",
	"A=\"secret\nB=\"secret\"\n": "1: text follows the closing quote",
	"A=secret\x00":               "1: a value cannot hold a NUL",
}

func pairs(vars []Var) (pairs [][2]string) {
	for _, v := range vars {
		pairs = append(pairs, [2]string{v.Name, v.Value})
	}
	return pairs
}

func TestEscapesThatDotenvWouldRead(t *testing.T) {
	for text, want := range map[string]string{
		`A = "a\nb"`: `\n`, `A="\"\r"`: `\r`, `A="\\\t"`: `\t`,
		`A="a\\nb"`: "", `A='a\nb'`: "", `A=a\nb`: "", `A="a" # \n`: "", `A="C:\dir"`: "",
	} {
		if vars, err := Parse(text); err != nil || vars[0].Escape != want {
			t.Errorf("Parse(%q) = %q, %v; want the escape %q", text, vars, err, want)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range files {
		if got, err := Parse(text); err != nil || !slices.Equal(pairs(got), want) {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range badFiles {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("Parse(%q) fails with %v; want %q and no value", text, err, want)
		}
	}
}

// FuzzParse holds that what is read can be given to exec, and reads the same
// when it is written again in either kind of quotes.
func FuzzParse(f *testing.F) {
	for text := range files {
		f.Add(text)
	}
	for text := range badFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		vars, _ := Parse(text)
		var single, double strings.Builder
		for _, v := range vars {
			if !environ.IsName(v.Name) || strings.Contains(v.Value, "\x00") {
				t.Fatalf("Parse(%q) gives %q", text, v)
			}
			single.WriteString(v.Name + "='" + strings.ReplaceAll(v.Value, "'", `'\''`) + "'\n")
			double.WriteString("export " + v.Name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(v.Value) + "\"\n")
		}
		for _, written := range []string{single.String(), double.String()} {
			if again, err := Parse(written); err != nil || !slices.Equal(pairs(again), pairs(vars)) {
				t.Fatalf("Parse(%q) = %q, %v; want %q", written, again, err, vars)
			}
		}
	})
}
