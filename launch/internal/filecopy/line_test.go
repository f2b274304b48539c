package filecopy

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"aid/launch/internal/spelling"
)

func TestParse(t *testing.T) {
	for words, want := range map[string]string{
		"a box:":                              `to box ["a"] ""`,
		"a b me@box:~/x/":                     `to me@box ["a" "b"] "~/x/"`,
		"box:a box:/b .":                      `from box ["a" "/b"] "."`,
		"[::1]:a:b ./c:d":                     `from [::1] ["a:b"] "./c:d"`,
		"./a:b me@[::1]:":                     `to me@[::1] ["./a:b"] ""`,
		":a box:x.git":                        `to box [":a"] "x.git"`,
		"a scp://me@box:22/x%20y":             `to ssh://me@box:22 ["a"] "x y"`,
		"a scp://box//x":                      `to ssh://box ["a"] "/x"`,
		"a ssh://box:22/x:y":                  `to ssh://box:22 ["a"] "/x:y"`,
		"a ssh://box/~/x":                     `to ssh://box ["a"] "~/x"`,
		"a ssh://cp:x/y":                      `to ssh://cp ["a"] "x/y"`,
		"a ssh://[::1]:22:/x":                 `to ssh://[::1]:22 ["a"] "/x"`,
		"a ssh://cp:":                         `to ssh://cp ["a"] ""`,
		"a devpod:api:x":                      `to devpod:api ["a"] "x"`,
		"a devsy:api":                         `to devsy ["a"] "api"`,
		"owner/repo@feat/x:a ./b:c":           `from owner/repo@feat/x ["a"] "./b:c"`,
		"./is:here ./project:x":               `to ./project ["./is:here"] "x"`,
		"a .:x":                               `to . ["a"] "x"`,
		"a git@github.com:o/r.git:x":          `to git@github.com:o/r.git ["a"] "x"`,
		"a https://example.com:8443/o/r:x/y":  `to https://example.com:8443/o/r ["a"] "x/y"`,
		"a ssh://git@example.com/o/r.git@b:x": `to ssh://git@example.com/o/r.git@b ["a"] "x"`,
		"local:/a b":                          `from local ["/a"] "b"`,
		"a devpod:api":                        "a container's id needs a colon after it",
		"a b":                                 "neither side is in a workspace",
		"./is:here b":                         "neither side is in a workspace",
		"box:a box:b":                         "both sides are in a workspace",
		"box:a far:b .":                       "the sources are in more than one place",
		"a box:b .":                           "the sources are in more than one place",
		"box:a":                               "cp needs a source and a destination",
		"box:a -":                             "cp does not use stdin or stdout",
		"box:a /dev/stdout":                   "cp does not use stdin or stdout",
		"box:a ":                              "a path is empty",
	} {
		line, err := Parse(strings.Split(words, " "), func(file string) bool { return file == "./is:here" })
		got := fmt.Sprintf("%s %s %q %q", map[bool]string{true: "to", false: "from"}[line.IsUpload], line.Workspace, line.Sources, line.Destination)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}

// Whatever follows a host's colon is the path, unless it spells a git repository, and no word makes the parser panic.
func TestParsePathAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`: / // [ ] @ ~ . a 22 % %zz * \ ssh scp:// ssh:// https:// devpod ` + "\xff")
	for range 20000 {
		word := ""
		for range random.IntN(7) {
			word += pieces[random.IntN(len(pieces))]
		}
		spelling.ParsePath(word)
		for _, ws := range []string{"box", "me@[::1]", "devpod:api"} {
			if got, _ := spelling.ParsePath(ws + ":" + word); got != (spelling.Path{Workspace: ws, Path: word}) {
				t.Fatalf("%s:%s gives %+v", ws, word, got)
			}
		}
	}
}

func TestAsksFor(t *testing.T) {
	for _, c := range []struct {
		source, name string
		want         bool
	}{
		{"*.png", "a.png", true},
		{"*.png", "a.sh", false},
		{"*", ".bashrc", false},
		{"[.]*", ".bashrc", false},
		{".b*", ".bashrc", true},
		{"[id].tsx", "[id].tsx", true},
		{"[!a]", "a", false},
		{"caf??", "café", true},
		{`a\ b\*`, "a b*", true},
		{`a\*`, "ab", false},
		{"[", "x", false},
	} {
		if got := asksFor(c.source, c.name); got != c.want {
			t.Errorf("asksFor(%q, %q) = %v", c.source, c.name, got)
		}
	}
}
