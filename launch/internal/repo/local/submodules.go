package local

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"aid/launch/internal/localhost"
)

// withGitlinks keeps a diff from leaving out a submodule for which .gitmodules or the config says ignore = all.
const withGitlinks = "--ignore-submodules=none"

// Submodule is a repository that is checked out at one of a superproject's gitlinks.
type Submodule struct {
	// Path is from the top of the superproject.
	Path string
	// Repo is nil unless the user has set it up as a submodule. A workspace can write a gitlink and .gitmodules,
	// so those alone must not make dl send or change a repository.
	Repo *Repository
}

// IsGitlink reports whether the entry is a submodule's commit.
func (e Entry) IsGitlink() bool { return e.Mode == "160000" }

// HasGitmodules reports whether the checkout may have submodules. It starts no process.
func (r *Repository) HasGitmodules() bool {
	return localhost.Exists(filepath.Join(r.Top, ".gitmodules"))
}

// HasRepositoryAt reports whether a folder of the checkout has a .git, with no link on the way to it.
func (r *Repository) HasRepositoryAt(folder string) bool {
	full := filepath.Join(r.Top, folder)
	end, _ := filepath.EvalSymlinks(full)
	return end == full && localhost.Exists(filepath.Join(full, ".git"))
}

// RepositoryInTheWay returns a file that would lie in another repository's folder, or take its place, and that folder.
// git stays out of such a folder only while it tracks no file there. Both results are "" if there is none.
func (r *Repository) RepositoryInTheWay(ctx context.Context, entries []Entry) (file, folder string) {
	seen := map[string]bool{".": true}
	for _, e := range entries {
		if folder = e.Path; !e.Exists() {
			continue
		} else if e.IsGitlink() {
			folder = path.Dir(folder)
		}
		for ; !seen[folder]; folder = path.Dir(folder) {
			if seen[folder] = true; localhost.Exists(filepath.Join(r.Top, folder, ".git")) && r.HasRepositoryAt(folder) && !r.tracksBelow(ctx, folder) {
				return e.Path, folder
			}
		}
	}
	return "", ""
}

func (r *Repository) tracksBelow(ctx context.Context, folder string) bool {
	files, _ := r.git.run(ctx, "--literal-pathspecs", "ls-files", "-z", "--", folder) // a failure counts as none
	return strings.HasPrefix(files, folder+"/")
}

// Submodules lists those that are checked out, without their own. It does not read .gitmodules.
func (r *Repository) Submodules(ctx context.Context) ([]Submodule, error) {
	if !r.HasGitmodules() {
		return nil, nil
	}
	entries, err := r.git.run(ctx, "ls-files", "--stage", "-z")
	var found []Submodule
	for entry := range strings.SplitSeq(entries, "\x00") {
		if _, folder, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") && r.HasRepositoryAt(folder) {
			found = append(found, Submodule{Path: folder})
		}
	}
	found = slices.Compact(found) // a conflict has several entries
	var opening sync.WaitGroup
	for i := range found {
		opening.Go(func() { found[i].Repo = r.openSubmodule(ctx, found[i].Path) })
	}
	opening.Wait()
	return found, err
}

// openSubmodule returns nil unless git submodule has made the repository in folder, or has registered it under that very name.
func (r *Repository) openSubmodule(ctx context.Context, folder string) *Repository {
	g := r.git
	g.dir = filepath.Join(r.Top, folder)
	sub, err := Open(ctx, g)
	if err != nil || sub.Top != g.dir || strings.ContainsFunc(folder, unicode.IsControl) {
		return nil
	}
	if !strings.HasPrefix(sub.GitDir, r.GitDir+"/modules/") {
		if _, err := r.git.run(ctx, "config", "--local", "submodule."+folder+".url"); err != nil {
			return nil
		}
	}
	return sub
}

// Gitlink returns the commit that a tree has for the submodule at a path, or "".
func (h History) Gitlink(ctx context.Context, tree, path string) string {
	entry, _ := h.git.run(ctx, "--literal-pathspecs", "ls-tree", tree, "--", path)
	if words := strings.Fields(entry); len(words) > 2 && words[0] == "160000" {
		return words[2]
	}
	return ""
}
