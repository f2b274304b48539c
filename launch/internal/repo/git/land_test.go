package git

import (
	"errors"
	"strings"
	"testing"
)

// TestSettleTakesBackALanding stands in for a kill in the middle of git's own writing.
func TestSettleTakesBackALanding(t *testing.T) {
	const toNext = `echo next >file; echo new >new; rm old; git add new; git commit -qm next`
	// Each case leaves the checkout as a landing from the first snapshot to the next might.
	for i, c := range []struct {
		name, left string
		takenBack  bool
	}{
		{"not begun", ``, true},
		{"some files", `rm old; echo new >new`, true},
		{"file removed to be written", `rm old file`, true},
		{"file opened to be written", `: >file`, true},
		{"all but the record", `git reset -q --hard "$NEXT"; echo next >file; rm old`, true},
		{"edited since", `rm old; echo mine >file`, false},
		{"deleted since", `rm old other`, false},
		{"new file since", `rm old; touch mine`, false},
		{"committed since", `rm old; git commit -qam mine`, false},
	} {
		shell := shells()[i%len(shells())]
		t.Run(c.name+"/"+shell, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shell)
			api := f.home + "/api"
			own := Own{Shell: f.shell, GitDir: api + "/.git"}
			look := func() Snapshot {
				state, err := own.Look(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				return state.Now
			}
			f.run(api, `echo old >old; echo other >other; git add .; git commit -qm start`)
			first := look()
			f.run(api, toNext)
			next := look()
			f.run(api, `NEXT=$(git rev-parse HEAD); git reset -q --hard HEAD~; mkdir .git/dl.v1; `+c.left)
			want := look()
			f.run(api, `printf 'sent `+next.ID+` main\ntoken none\nbefore `+first.ID+` main\n' >.git/dl.v1/landing
				echo dl >.git/index.lock; ln -s 99999999 .git/dl.v1/landing.lock`)

			state, err := own.Settle(t.Context())
			if c.takenBack {
				want = first
			}
			if err != nil || state.Now != want || (state.Notes == nil) != c.takenBack {
				t.Fatalf("Settle gave %+v, %v; want %v", state, err, want)
			}
			if left := f.run(api, `ls .git/dl.v1; ls .git | sed -n -e /index.lock/p -e /scratch/p`); left != "" {
				t.Errorf("it left %s", left)
			}
		})
	}
}

func TestChangeRefuses(t *testing.T) {
	for i, c := range []struct {
		name, meanwhile string
		want            Code
	}{
		{"an edit", `echo mine >>file`, Changed},
		{"a git at work", `touch .git/index.lock`, Locked},
		{"an ignored file", `echo mine >build`, InTheWay},
	} {
		shell := shells()[i%len(shells())]
		t.Run(c.name+"/"+shell, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shell)
			api := f.home + "/api"
			own := Own{Shell: f.shell, GitDir: api + "/.git"}
			from, err1 := own.Look(t.Context())
			f.run(api, `echo theirs >file; echo theirs >build; git add --force build`)
			to, err2 := own.Look(t.Context())
			if err := errors.Join(err1, err2); err != nil {
				t.Fatal(err)
			}
			f.run(api, `git reset -q --hard; `+c.meanwhile)
			const files = `cat file; cat build 2>/dev/null || :; ls .git`
			before := f.run(api, `mkdir .git/dl.v1; `+files)

			err := own.Change(t.Context(), from.Now, to.Now)
			if failure, ok := errors.AsType[*Error](err); !ok || failure.Code != c.want {
				t.Errorf("got %v, want the code %s", err, c.want)
			}
			if after := f.run(api, files); after != before || strings.Contains(after, "theirs") {
				t.Errorf("it changed\n%s\nto\n%s", before, after)
			}
		})
	}
}

func TestLookMeasuresUntrackedFiles(t *testing.T) {
	for _, shell := range shells() {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shell)
			own := Own{Shell: f.shell, GitDir: f.home + "/api/.git"}
			f.run(f.home+"/api", `dd if=/dev/null of='-a  b' bs=1048576 seek=99 2>/dev/null; dd if=/dev/null of=c bs=1048576 seek=2 2>/dev/null; ln -s c link`)
			_, err := own.Look(t.Context())
			if want := "the untracked files take 101.0 MiB, and the limit is 100 MiB; the largest: -a  b (99.0 MiB), c (2.0 MiB)"; err == nil || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}
