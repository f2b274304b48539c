package setup

import (
	"context"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/here"
	"aid/launch/internal/program"
	"aid/sshhop/environ"
)

// gitView is what git would make of a folder's entries. It is empty outside the folders of skills.
type gitView struct {
	ignores ignores
	// ignored means that the folder is, so that only its tracked files count.
	ignored bool
	// tracked returns the set of tracked files, and of their folders, by their full paths. It is nil outside a checkout.
	tracked func() map[string]bool
}

func (v gitView) tracks(file string) bool { return v.tracked != nil && v.tracked()[file] }

// at adds what the folder dir has of its own: a .gitignore, and perhaps a repository.
func (v gitView) at(machine here.Machine, dir string) gitView {
	if here.Exists(dir + "/.git") {
		v.ignores, v.tracked = v.ignores.with(dir+"/.git/info/exclude"), trackedIn(machine, dir)
	}
	v.ignores = v.ignores.with(dir + "/.gitignore")
	return v
}

// around adds the checkout that the skill in dir is a part of. A rule that would ignore the
// whole skill, as the * of a repository of dotfiles does, says nothing about the files in it.
func (v gitView) around(machine here.Machine, dir string) gitView {
	top := dir
	for !here.Exists(top + "/.git") {
		if top == filepath.Dir(top) {
			return v
		}
		top = filepath.Dir(top)
	}
	var outer gitView
	for name := range strings.FieldsFuncSeq(dir[len(top):], func(c rune) bool { return c == '/' }) {
		outer = outer.at(machine, top)
		outer.ignores, top = outer.ignores.in(name), filepath.Join(top, name)
	}
	v.ignores, v.tracked = append(v.ignores, outer.ignores.sparing("SKILL.md")...), trackedIn(machine, dir)
	return v
}

// trackedIn asks git only once a file would stay home. If git fails, nothing counts as tracked.
func trackedIn(machine here.Machine, dir string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		git := program.Program{
			Path:    environ.LookPath(machine.Environ, "git"),
			Environ: environ.Without(machine.Environ, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"),
		}
		out, _ := git.Output(ctx, "-C", dir, "-c", "core.fsmonitor=", "ls-files", "-z")
		tracked := map[string]bool{}
		for name := range strings.SplitSeq(out, "\x00") {
			for file := path.Join(dir, name); len(file) > len(dir); file = path.Dir(file) {
				tracked[file] = true
			}
		}
		return tracked
	})
}
