package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aid/testscripts/needs"
)

// race has a rival try for the lock just before the job's nth call of a program. Whoever gets
// the lock keeps it, and says so. Each gives up after a few rounds of waiting.
const race = `
step() {
	say >>steps
	[ -n "$is_rival" ] || [ $(($(wc -l <steps))) != "$nth" ] || (is_rival=yes rounds=0 && say tried >&3 && lock ./link && say holds >&3)
	command "$@"
}
ln() { step ln "$@"; }
readlink() { step readlink "$@"; }
rm() { step rm "$@"; }
sleep() { [ $((rounds += 1)) -lt 3 ] || exit 1; }
race() {
	exec 3>&1
	nth=$1 is_rival='' rounds=0
	if lock ./link; then say holds; fi
}
`

func TestOnlyOneJobBreaksALock(t *testing.T) {
	for _, shell := range shells() {
		for name, stale := range map[string][]string{"dead holder": {"link"}, "dead breaker too": {"link", "link.break"}} {
			t.Run(filepath.Base(shell)+"/"+name, func(t *testing.T) {
				t.Parallel()
				sh := filepath.Join(t.TempDir(), "sh")
				if err := os.Symlink(needs.Program(t, shell), sh); err != nil {
					t.Fatal(err)
				}
				script := race + job{"race", []string{"lock.sh"}}.script()
				for nth, tried := 1, true; tried; nth++ {
					cmd := exec.CommandContext(t.Context(), sh, "-c", script, "dl-git", fmt.Sprint(nth))
					cmd.Dir = t.TempDir()
					for _, link := range stale {
						if err := os.Symlink("99999999", filepath.Join(cmd.Dir, link)); err != nil {
							t.Fatal(err)
						}
					}
					out, err := cmd.CombinedOutput()
					left, _ := filepath.Glob(cmd.Dir + "/link?*")
					if tried = strings.Contains(string(out), "tried"); err != nil || strings.Count(string(out), "holds") != 1 || !tried && len(left) > 0 {
						t.Fatalf("with a rival at call %d: %v, %q, and %q is left", nth, err, out, left)
					}
				}
			})
		}
	}
}
