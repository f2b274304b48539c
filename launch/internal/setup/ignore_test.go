package setup

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"aid/agents"
	"aid/launch/internal/localhost"
	"aid/testscripts/needs"
)

// Real git is the oracle, for random rules in many skills at once.
func TestIgnoresAsGitDoes(t *testing.T) {
	needs.Program(t, "git")
	random, home := rand.New(rand.NewPCG(25, 3)), t.TempDir()
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	write := func(file, text string) {
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(t, os.WriteFile(file, []byte(text), 0o600))
	}
	skills := home + "/.claude/skills"
	for i := range 150 {
		skill := skills + "/" + strconv.Itoa(i)
		for range 10 {
			write(skill+pick("/", "/a/", "/b/", "/a/b/", "/a/a/b/", "/b/c/")+pick("x", "x.log", "y1", "#x", "!x", "x ", "]", "-", "[x]"), "")
		}
		for _, folder := range []string{"/", "/a/"} {
			text := pick("", "", "\ufeff")
			for range 1 + random.IntN(4) {
				text += pick("", "", "", "!") + pick("", "", "", "/", "a/", "**/", "*/", "a/**/", "**/a/**/", "***/") +
					pick("a", "b", "x", "*", "**", "*.log", "x*", "**x", "?", "y[0-9]", "[!x]", "[^a-x]*", "[]]", "[x-]", "y[[:digit:]]", "[x", `\[x]`, "#x", `\#x`, `\!x`, `x\ `, `x\`, "") +
					pick("", "", "", "/", "/**", "/*", "  ") + pick("\n", "\n", "\r\n")
			}
			write(skill+folder+".gitignore", strings.ReplaceAll(text, `\/`, "/"))
		}
	}
	environ := []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	row, _ := agents.Builtin().Find("claude")
	set, err := Collect(t.Context(), localhost.Machine{Environ: environ, Dir: home}, row, agents.Builtin(), "")
	must(t, err)

	git := exec.CommandContext(t.Context(), "sh", "-c", "git init -q && git -c core.ignoreCase=false ls-files -z --others --exclude-standard")
	git.Dir, git.Env = skills, environ
	out, err := git.Output()
	must(t, err)
	want := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	for _, f := range set.files {
		if i := slices.Index(want, strings.TrimPrefix(f.name, "skills/")); i >= 0 {
			want = slices.Delete(want, i, i+1)
		} else {
			t.Errorf("git ignores %q", f.name)
		}
	}
	if len(want) > 0 || len(set.skipped) < 200 {
		t.Errorf("of the %d that were left out, git does not ignore %q", len(set.skipped), want)
	}
}
