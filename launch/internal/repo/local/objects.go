package local

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// CheckObjects is CheckWhole for any number of objects, of any type.
func (r *Repository) CheckObjects(ctx context.Context, ids []string) error {
	_, err := r.git.output(ctx, strings.NewReader(lines("", ids)), "rev-list", "--quiet", "--objects", "--stdin", "--not", "--all", "--")
	return err
}

// Lacks returns those of commits that are not in the repository. With a submodule's path, it
// asks that one. It is for a message, and returns all if it cannot tell.
func (r *Repository) Lacks(ctx context.Context, submodule string, commits []string) []string {
	g := r.git
	if submodule != "" {
		g.dir = filepath.Join(r.Top, submodule)
		if _, err := os.Stat(filepath.Join(g.dir, ".git")); err != nil || !filepath.IsLocal(submodule) {
			return commits
		}
	}
	if len(commits) == 0 {
		return nil
	}
	// Without --missing, a partial clone would try to fetch each commit that it lacks.
	found, _ := g.output(ctx, strings.NewReader(lines("", commits)), "rev-list", "--no-walk=unsorted", "--ignore-missing", "--missing=allow-any", "--stdin")
	return Without(commits, strings.Fields(found))
}

// StashCommits lists the entries of the stash.
func (r *Repository) StashCommits(ctx context.Context) []string {
	entries, _ := r.git.run(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // it fails if there is none
	return strings.Fields(entries)
}
