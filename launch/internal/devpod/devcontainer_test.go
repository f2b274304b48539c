package devpod

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestRunsAsRoot(t *testing.T) {
	path := t.TempDir() + "/devcontainer.json"
	for text, want := range map[string]bool{
		`{"image": "debian"}`: true,
		"{\"image\": \"debian\", // \"remoteUser\": \"dev\"\n}":    true,
		`{"build": {}, "remoteUser": "root"}`:                      true,
		`{"image": "debian", "remoteUser": "dev"}`:                 false,
		`{"image": "debian", "containerUser": "dev"}`:              false,
		`{"image": "mcr.microsoft.com/devcontainers/base:debian"}`: false,
		`{"build": {"dockerfile": "Dockerfile"}}`:                  false,
		`{"image": "debian"`:                                       false,
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := ReadDevcontainer(path).RunsAsRoot(); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

// TestPlainJSON puts comments around strings that look like comments themselves.
func TestPlainJSON(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	some := func(pieces ...string) string {
		var text strings.Builder
		for range r.IntN(5) {
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		return text.String()
	}
	filler := func() string { return some(" ", "\n", `// "a, ] /*`+"\n", "/* \" // \n , */") }
	for range 2000 {
		text, want := "["+filler(), []string{}
		for range r.IntN(4) {
			value := some("//", "/*", "*/", `"`, `\`, ",", "]", "$1", "a")
			quoted, _ := json.Marshal(value)
			text, want = text+string(quoted)+filler()+","+filler(), append(want, value)
		}
		text += "]" + filler()
		var got []string
		if err := json.Unmarshal(plainJSON([]byte(text)), &got); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}
