package watch

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// maxVerdicts bounds what a repository remembers of git's answers.
const maxVerdicts = 50_000

// repository knows which paths of one checkout git ignores. All of its paths are absolute.
type repository struct {
	of          Checkout
	top, gitDir string
	// matched says, of each path that git was asked about, whether a rule matches it.
	matched map[string]bool
	// forced has the files that count though a rule matches them, and their folders. It is nil until it is needed.
	forced map[string]bool
}

// openRepository returns nil if git finds none at top.
func openRepository(ctx context.Context, of Checkout, top string) *repository {
	r := &repository{of: of, top: top, matched: map[string]bool{}}
	if r.gitDir = strings.TrimSuffix(r.git(ctx, "", "rev-parse", "--absolute-git-dir"), "\n"); r.gitDir == "" {
		return nil
	}
	return r
}

// git returns git's output. If git fails, nothing is ignored, which can only cause a needless report.
func (r *repository) git(ctx context.Context, input string, args ...string) string {
	cmd := exec.CommandContext(ctx, r.of.Git, append([]string{"-C", r.top, "-c", "core.fsmonitor="}, args...)...)
	cmd.Env, cmd.Stdin = r.of.Environ, strings.NewReader(input)
	out, _ := cmd.Output()
	return string(out)
}

// forget is for when the rules have changed.
func (r *repository) forget() { r.matched, r.forced = map[string]bool{}, nil }

func (r *repository) knownToIgnore(path string) bool {
	return r.matched[path] && r.forced != nil && !r.forced[path]
}

func (r *repository) notIgnored(ctx context.Context, paths []string) []string {
	if len(r.matched) > maxVerdicts {
		clear(r.matched)
	}
	var question strings.Builder
	for _, path := range paths {
		// A path may have been a folder and now be a file, so only the verdict that it counts is relied on.
		if matched, known := r.matched[path]; (!known || matched) && path != r.top {
			r.matched[path] = false
			question.WriteString("." + strings.TrimPrefix(path, r.top) + "\x00")
		}
	}
	if question.Len() > 0 {
		// With the index, git would read all of it for each path.
		for _, path := range r.paths(r.git(ctx, question.String(), "check-ignore", "--no-index", "-z", "--stdin")) {
			r.matched[path] = true
		}
	}
	if r.forced == nil && slices.ContainsFunc(paths, func(path string) bool { return r.matched[path] }) {
		r.readForced(ctx)
	}
	return slices.DeleteFunc(paths, r.knownToIgnore)
}

func (r *repository) readForced(ctx context.Context) {
	files := r.paths(r.git(ctx, "", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"))
	for _, file := range r.of.Also {
		files = append(files, filepath.Join(r.of.Top, file))
	}
	r.forced = map[string]bool{}
	for _, path := range files {
		for ; len(path) > len(r.top); path = filepath.Dir(path) {
			r.forced[path] = true
		}
	}
}

// paths reads git's -z output.
func (r *repository) paths(out string) (paths []string) {
	for path := range strings.FieldsFuncSeq(out, func(c rune) bool { return c == 0 }) {
		paths = append(paths, filepath.Join(r.top, path))
	}
	return paths
}
