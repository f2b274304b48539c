package local

import (
	"context"
	"slices"
	"strings"

	"aid/launch/internal/repo/git"
)

// usualDefaults are the names by which a default branch is known if no remote names it.
var usualDefaults = []string{"main", "master", "trunk"}

// DefaultBranches returns the repository's default branch, if it has one, and then that branch on each remote.
func (r *Repository) DefaultBranches(ctx context.Context) []git.Ref {
	out, _ := r.git.run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads",
		"refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master") // without it, there is none
	return defaultBranches(out)
}

// defaultBranches reads lines with a ref's name, its commit, and any ref that it points to.
func defaultBranches(list string) (found []git.Ref) {
	var names []string
	heads := map[string]string{}
	for line := range strings.Lines(list) {
		words := strings.Fields(line)
		ref := git.Ref{Name: words[0], ID: words[1]}
		if name, ok := strings.CutPrefix(ref.Name, "refs/heads/"); ok {
			heads[name] = ref.ID
			continue
		}
		if len(words) > 2 {
			name := strings.TrimPrefix(words[2], strings.TrimSuffix(ref.Name, "HEAD"))
			if names = append(names, name); ref.Name == "refs/remotes/origin/HEAD" {
				names = slices.Insert(names, 0, name)
			}
			ref.Name = words[2]
		}
		if !slices.Contains(found, ref) {
			found = append(found, ref)
		}
	}
	for _, name := range slices.Concat(names, usualDefaults) {
		if id := heads[name]; id != "" {
			return slices.Insert(found, 0, git.Ref{Name: "refs/heads/" + name, ID: id})
		}
	}
	return found
}
