package clone

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/localhost"
	"aid/launch/internal/program"
	"aid/launch/internal/spelling"
)

// submoduleTimeout keeps a remote that does not answer from holding up a build.
const submoduleTimeout = 10 * time.Minute

// submodules checks out the submodules of a new clone. It takes them one at a
// time, because git gives up on all of them when one fails.
type submodules struct {
	git program.Program
	// top is the clone's folder. The methods take paths from there.
	top string
	// limits are git's options for the command that follows a submodule's URL.
	limits   []string
	deadline time.Time
}

// checkOutSubmodules checks out the submodules of the clone in dir, and theirs in
// turn. The clone is of use without one, so each failure is only a warning.
func checkOutSubmodules(ctx context.Context, git program.Program, dir string, repo spelling.Repo) (warnings []string) {
	// The repository chooses the URLs. Whatever the user's config allows for their own
	// work, these may not name a program, or copy a repository from this machine.
	limits := []string{"-c", noHooks, "-c", "protocol.ext.allow=never"}
	if repo.Host != "" {
		limits = append(limits, "-c", "protocol.file.allow=never")
	}
	return submodules{git, dir, limits, time.Now().Add(submoduleTimeout)}.checkOutAll(ctx, ".")
}

func (s submodules) run(ctx context.Context, in string, args ...string) (string, error) {
	return s.git.Output(ctx, append([]string{"-C", filepath.Join(s.top, in), "--literal-pathspecs"}, args...)...)
}

func (s submodules) checkOutAll(ctx context.Context, parent string) (warnings []string) {
	if !localhost.Exists(filepath.Join(s.top, parent, ".gitmodules")) {
		return nil
	}
	index, err := s.run(ctx, parent, "ls-files", "--stage", "-z")
	if err != nil {
		return []string{"not all submodules are checked out: " + err.Error()}
	}
	for entry := range strings.SplitSeq(index, "\x00") {
		if !strings.HasPrefix(entry, "160000 ") {
			continue
		}
		_, name, _ := strings.Cut(entry, "\t")
		path := filepath.Join(parent, name)
		if err := s.checkOut(ctx, parent, name); err != nil {
			warnings = append(warnings, fmt.Sprintf("the submodule %q is not checked out: %v", path, err))
		} else {
			warnings = append(warnings, s.checkOutAll(ctx, path)...)
		}
	}
	s.forgetUpdateModes(ctx, parent)
	return warnings
}

// checkOut checks out one submodule of parent, or leaves its folder empty.
func (s submodules) checkOut(ctx context.Context, parent, name string) error {
	limited, cancel := context.WithDeadlineCause(ctx, s.deadline, errors.New("the time for submodules ran out"))
	defer cancel()
	_, failure := s.run(limited, parent, slices.Concat(s.limits, []string{"submodule", "--quiet", "update", "--init", "--", name})...)
	path := filepath.Join(parent, name)
	if !localhost.Exists(filepath.Join(s.top, path, ".git")) {
		return failure // nil for one that .gitmodules marks with update = none
	}
	// This tells the guard which commits and tags came from the remote.
	_, err := s.run(ctx, path, slices.Concat(plainFetch, []string{".", "+refs/tags/*:refs/dl/tags/*", "+HEAD:refs/dl/checkout"})...)
	if failure == nil {
		return err
	}
	// It was cloned but has no files, which git status would show as the user's deletions.
	_, _ = s.run(ctx, parent, "submodule", "--quiet", "deinit", "--force", "--", name)
	return failure
}

// forgetUpdateModes removes the update settings that git has copied from .gitmodules,
// where it still finds them. In the config such a setting can name a program, so the
// guard would refuse to read the clone of a stopped workspace.
func (s submodules) forgetUpdateModes(ctx context.Context, dir string) {
	keys, _ := s.run(ctx, dir, "config", "--local", "--name-only", "--get-regexp", `^submodule\..*\.update$`)
	for key := range strings.Lines(keys) {
		_, _ = s.run(ctx, dir, "config", "--unset", strings.TrimSuffix(key, "\n"))
	}
}
