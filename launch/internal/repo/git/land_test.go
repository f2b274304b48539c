package git

import (
	"errors"
	"strings"
	"testing"

	"aid/launch/internal/remote"
	"aid/testscripts/needs"
)

// own is the fixture's clone, as a checkout on this machine.
func (f *fixture) own() Own { return Own{GitDir: f.home + "/api/.git", Runner: f} }

func (f *fixture) tryLook() (State, error) {
	return f.own().Look(f.t.Context(), strings.NewReader(f.run(f.home+"/api", `git ls-files -z --others --exclude-standard`)))
}

func (f *fixture) look() Snapshot {
	f.t.Helper()
	state, err := f.tryLook()
	if err != nil {
		f.t.Fatal(err)
	}
	return state.Now
}

// TestSettleTakesBackALanding stands in for a kill at each point of a landing.
func TestSettleTakesBackALanding(t *testing.T) {
	const (
		toNext = `echo next >file; echo new >new; rm old; git add new; git commit -qam next`
		files  = `git log -1 --format=%s; grep -s "" file mine new old other || :`
		asWas  = "start\nfile:text\nold:old\nother:other\n"
	)
	// Each case leaves the checkout as a landing from the first snapshot to the next might.
	for i, c := range []struct{ name, left, want string }{
		{"not begun", `:`, asWas},
		{"some files", `mv old $saved; echo new >new`, asWas},
		{"file moved out to be written", `mv old file $saved`, asWas},
		{"saved as it was moved", `echo late >>file; mv file $saved; echo next >file`, "start\nfile:text\nfile:late\nold:old\nother:other\n"},
		{"all but the record", `git reset -q --hard "$NEXT"`, asWas},
		{"edited since", `mv old file $saved; echo mine >file`, "start\nfile:mine\nold:old\nother:other\n"},
		{"made again since", `mv old $saved; echo mine >old`, "start\nfile:text\nold:mine\nother:other\n"},
		{"other files since", `mv old $saved; rm other; echo mine >mine`, "start\nfile:text\nmine:mine\nold:old\n"},
		{"committed since", `mv old $saved; git commit -qam mine`, "mine\nfile:text\nother:other\n"},
	} {
		shell := shells()[i%len(shells())]
		t.Run(c.name+"/"+shell, func(t *testing.T) {
			t.Parallel()
			f := newClone(t, shell)
			api := f.home + "/api"
			f.run(api, `echo old >old; echo other >other; git add .; git commit -qm start`)
			first := f.look()
			f.run(api, toNext)
			next := f.look()
			f.run(api, `NEXT=$(git rev-parse HEAD); git reset -q --hard HEAD~; saved=.git/dl.v1/saved.v1/x/files; mkdir -p $saved; `+c.left+`
				printf 'sent `+next.ID+` main\ntoken none\nbefore `+first.ID+` main\nsaved x\n' >.git/dl.v1/landing
				echo dl >.git/index.lock; ln -s 99999999 .git/dl.v1/landing.lock`)

			notes, err := f.own().Settle(t.Context())
			if got := f.run(api, files); err != nil || got != c.want || (notes != nil) != (c.name == "committed since" || c.name == "edited since") {
				t.Fatalf("Settle gave %q, %v, and left\n%s\nwant\n%s", notes, err, got, c.want)
			}
			if left := f.run(api, `ls .git/dl.v1 .git | sed -n -e /landing/p -e /index.lock/p -e /scratch/p`); left != "" {
				t.Errorf("it left %s", left)
			}
		})
	}
}

// TestChangeKeepsASave saves a file at each point between the check and the write, from a wrapper around mv.
func TestChangeKeepsASave(t *testing.T) {
	for _, c := range []struct{ name, before, save string }{
		{"in place", "-f", `echo mine >>file`},
		{"by renaming", "-f", `printf 'text\nmine\n' >.new; "$mv" .new file`},
		{"while it is moved out", "-n", `printf 'text\nmine\n' >~/api/file`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newClone(t, "dash") // BusyBox may prefer its own mv
			api := f.home + "/api"
			from := f.look()
			f.run(api, `echo theirs >file; echo theirs >new; rm .gitignore`)
			to := f.look()
			f.run(api, `git reset -q --hard; rm new`)
			wrapper := "#!/bin/sh\nmv=" + needs.Program(t, "mv") + `
				if [ "$1 $2" = "` + c.before + ` ./file" ] && mkdir ~/once 2>/dev/null; then ` + c.save + `; fi
				exec "$mv" "$@"`
			if _, err := f.env.Output(t.Context(), "sh", "-c", `printf %s "$1" >~/bin/mv && chmod +x ~/bin/mv`, "sh", wrapper); err != nil {
				t.Fatal(err)
			}

			_, _, err := f.own().Change(t.Context(), from, to, "")
			if failure, ok := errors.AsType[*remote.Error](err); !ok || failure.Code != Changed {
				t.Errorf("got %v, want the code %s", err, Changed)
			}
			if got := f.run(api, `git status --porcelain; cat file`); got != " M file\ntext\nmine\n" {
				t.Errorf("it left %q", got)
			}
		})
	}
}

func TestChangeRefuses(t *testing.T) {
	for i, c := range []struct {
		name, meanwhile string
		want            remote.Code
	}{
		{"an edit", `echo mine >>file`, Edited},
		{"a hidden edit", `git update-index --assume-unchanged file; echo mine >>file`, Edited},
		{"a commit", `git commit -q --allow-empty -m mine`, Changed},
		{"a git at work", `touch .git/index.lock`, Locked},
		{"an ignored file", `echo mine >build`, InTheWay},
	} {
		shell := shells()[i%len(shells())]
		t.Run(c.name+"/"+shell, func(t *testing.T) {
			t.Parallel()
			f := newClone(t, shell)
			api := f.home + "/api"
			from := f.look()
			f.run(api, `echo theirs >file; echo theirs >build; git add --force file build`)
			to := f.look()
			f.run(api, `git reset -q --hard; `+c.meanwhile)
			const files = `cat file; cat build 2>/dev/null || :; ls .git`
			before := f.run(api, `mkdir .git/dl.v1; `+files)

			_, _, err := f.own().Change(t.Context(), from, to, "")
			if failure, ok := errors.AsType[*remote.Error](err); !ok || failure.Code != c.want {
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
			f := newClone(t, shell)
			f.run(f.home+"/api", `dd if=/dev/null of='-a  b' bs=1048576 seek=99 2>/dev/null; dd if=/dev/null of=c bs=1048576 seek=2 2>/dev/null; ln -s c link`)
			_, err := f.tryLook()
			if want := "the untracked files take 101.0 MiB, and the limit is 100 MiB; the largest: -a  b (99.0 MiB), c (2.0 MiB)"; err == nil || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}
