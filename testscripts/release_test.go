package testscripts

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

// TestReleases holds this build to each commit in .ci/releases. In the scripts,
// $OLD is the folder with that release's aid and dl, and the condition
// since:COMMIT holds for that release and the later ones.
func TestReleases(t *testing.T) {
	t.Parallel()
	need(t, "make")
	commits, err := sandbox.Releases("..")
	check(t, err)
	for i, commit := range commits {
		t.Run(commit[:7], func(t *testing.T) {
			t.Parallel()
			p := devpodParams(t, "release")
			if i+1 < len(commits) {
				p = unusual(t, p, "since:"+commits[i+1][:7])
			}
			old := buildRelease(t, commit)
			t.Run("flags", func(t *testing.T) { testFlagsRemain(t, old) })

			withCheckoutTools(&p)
			others := p.Condition
			p.Condition = func(name string) (bool, error) {
				first := slices.IndexFunc(commits, func(commit string) bool { return name == "since:"+commit[:7] })
				if first < 0 {
					return others(name)
				}
				return i >= first, nil
			}
			andSetUp(&p, func(env *testscript.Env, _ *script) error {
				env.Setenv("OLD", old)
				return nil
			})
			testscript.Run(t, p)
		})
	}
}

// buildRelease returns the folder of a released commit's programs.
func buildRelease(t *testing.T, commit string) string {
	bin, err := sandbox.BuildRelease("..", commit, t.TempDir())
	if errors.Is(err, sandbox.ErrNoRelease) {
		require(t, err)
	}
	check(t, err)
	return bin
}

// testFlagsRemain finds each flag of the release's help, with its short form and
// its value, in this build's.
func testFlagsRemain(t *testing.T, old string) {
	s := newSandbox(t, sandbox.InProcess)
	flags := func(program string, verb ...string) []string {
		help := stdoutOf(t, s.Command(program, append(verb, "--help")...))
		if len(verb) == 0 {
			help = stdoutOf(t, s.Command(program, "-hv"))
		}
		return regexp.MustCompile(`(?m)^  (-\w,|   ) --[\w-]+( \S)?`).FindAllString(help, -1)
	}
	lines := [][]string{{"aid"}, {"dl"}}
	for offer := range strings.Lines(stdoutOf(t, s.Command(old+"/dl", "__complete", ""))) {
		if word, summary, _ := strings.Cut(offer, "\t"); strings.Contains(summary, " ") {
			lines = append(lines, []string{"dl", word})
		}
	}
	compared := 0
	for _, line := range lines {
		now := flags(line[0], line[1:]...)
		for _, flag := range flags(old+"/"+line[0], line[1:]...) {
			if compared++; !slices.Contains(now, flag) {
				t.Errorf("%s has lost %s", line, flag)
			}
		}
	}
	if compared < 100 {
		t.Errorf("only %d flags were found in the release's help", compared)
	}
}
