package clone

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestConfigWithoutLogin has git write each URL, and read what is left.
func TestConfigWithoutLogin(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	git := func(args ...string) string {
		cmd := exec.Command("git", append([]string{"config", "--file", file}, args...)...)
		cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
		out, _ := cmd.Output()
		return string(out)
	}
	r := rand.New(rand.NewPCG(3, 4))
	pieces := []string{":", "@", "/", "#", ";", `"`, `\`, "=", " ", "%40", "?", "a"}
	for range 40 {
		login := "user:"
		for range r.IntN(3) {
			login += "SECRET" + pieces[r.IntN(len(pieces))]
		}
		url := []string{"https", "HTTP", "ssh"}[r.IntN(3)] + "://" + login + "SECRET@example.com/app.git"
		git("remote.origin.url", url)
		git("submodule.lib.url", url)
		git("remote.mine.url", "https://me:mine@example.com/app.git")
		text, err := os.ReadFile(file)
		if err != nil || !strings.Contains(string(text), "SECRET") {
			t.Fatalf("git wrote %q, %v", text, err)
		}
		if err := os.WriteFile(file, []byte(configWithoutLogin(string(text))), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := git("--list"); strings.Contains(got, "SECRET") || !strings.Contains(got, "me:mine@") {
			t.Fatalf("%s: got\n%s", url, got)
		}
	}
}
