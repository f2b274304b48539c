package local

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Objects is a repository's object store, as a transfer needs it: what it has, and packs to and from it.
type Objects struct{ repo *Repository }

// Objects packs, stores and checks the repository's objects.
func (r *Repository) Objects() Objects { return Objects{r} }

// CheckWhole fails unless the repository has these objects, and all that they need and no remote has promised.
func (o Objects) CheckWhole(ctx context.Context, ids []string) error {
	args := []string{"rev-list", "--quiet", "--objects", "--stdin", "--not", "--all", "--"}
	if o.IsPartial() {
		// With --missing, a new git passes over those of ids that it lacks.
		found, err := o.repo.git.existing(ctx, ids)
		if lacking := Without(ids, found); err != nil || len(lacking) > 0 {
			return cmp.Or(err, badObject(lacking[0]))
		}
		args = slices.Insert(args, 1, "--missing=allow-promisor")
	}
	_, err := o.repo.git.output(ctx, strings.NewReader(lines("", ids)), args...)
	return err
}

// Lacks returns those of commits that are not in the repository. With a submodule's path, it
// asks that one. It is for a message, and returns all if it cannot tell.
func (o Objects) Lacks(ctx context.Context, submodule string, commits []string) []string {
	g := o.repo.git
	if submodule != "" {
		g.dir = filepath.Join(o.repo.Top, submodule)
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

// Milestones lists the latest commits of a revision, and older ones at growing distances.
func (o Objects) Milestones(ctx context.Context, revision string) (commits []string) {
	const recent = 32
	history, _ := o.repo.git.run(ctx, "rev-list", "--first-parent", "--max-count=8192", revision, "--") // it fails if there is no such commit
	for i, id := range strings.Fields(history) {
		if i < recent || i&(i+1) == 0 {
			commits = append(commits, id)
		}
	}
	return commits
}

// Shallow lists the commits at which the history ends.
func (o Objects) Shallow() []string {
	list, _ := os.ReadFile(filepath.Join(o.repo.Common, "shallow")) // most repositories have none
	return strings.Fields(string(list))
}
