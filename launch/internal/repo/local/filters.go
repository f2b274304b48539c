package local

import (
	"context"
	"errors"
	"slices"
	"strings"

	"aid/launch/internal/repo/git"
)

// Unfiltered returns a file that the user's git passes through a filter, as it does under the
// attributes of the tree from and not under those of to, and that filter. Such a filter may
// encrypt, or strip what is private. Both results are "" if there is none.
func (r *Repository) Unfiltered(ctx context.Context, from, to string) (file, filter string, err error) {
	files, err := r.Files(ctx)
	if err != nil {
		return "", "", err
	}
	paths := git.NulEnded(slices.Concat(files.Tracked, files.Untracked))
	ask := func(g Git, more ...string) (string, error) {
		return g.output(ctx, strings.NewReader(paths), append([]string{"check-attr", "-z", "--stdin", "filter"}, more...)...)
	}
	cached := func(g Git) (string, error) { return ask(g, "--cached") }
	now, err1 := ask(r.git)
	before, err2 := r.History().withIndex(ctx, from, cached)
	after, err3 := r.History().withIndex(ctx, to, cached)
	if err := errors.Join(err1, err2, err3); err != nil {
		return "", "", err
	}
	keys, _ := r.git.run(ctx, "config", "--name-only", "--get-regexp", `^filter\..*\.(clean|process)$`) // it fails if there is none
	// Each answer has three fields for each file: its path, the attribute and the value.
	nows, befores, afters := strings.Split(now, "\x00"), strings.Split(before, "\x00"), strings.Split(after, "\x00")
	for i := 2; i < min(len(nows), len(befores), len(afters)); i += 3 {
		// LFS hides nothing.
		if name := nows[i]; name == befores[i] && name != afters[i] && name != "lfs" && strings.Contains(keys, "filter."+name+".") {
			return nows[i-2], name, nil
		}
	}
	return "", "", nil
}
