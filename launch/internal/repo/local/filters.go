package local

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"aid/launch/internal/repo/git"
)

// Unfiltered returns a file that the user's git passes through a filter, as it does under the
// attributes of the tree from and not under those of to, and that filter. Such a filter may
// encrypt, or strip what is private. The file may be one that is yet to be written. Both results are "" if there is none.
func (o Outgoing) Unfiltered(ctx context.Context, from, to string) (file, filter string, err error) {
	files, err := o.Files(ctx)
	if err != nil {
		return "", "", err
	}
	paths := git.NulEnded(slices.Concat(files.Tracked, files.Untracked, o.sampleFiles(ctx, from, to)))
	ask := func(g Git, more ...string) (string, error) {
		return g.output(ctx, strings.NewReader(paths), append([]string{"-c", "core.sparseCheckoutCone=false", "check-attr", "-z", "--stdin", "filter"}, more...)...)
	}
	cached := func(g Git) (string, error) { return ask(g, "--cached") }
	now, err1 := ask(o.repo.git)
	before, err2 := o.repo.History().withIndex(ctx, from, cached)
	after, err3 := o.repo.History().withIndex(ctx, to, cached)
	if err := errors.Join(err1, err2, err3); err != nil {
		return "", "", err
	}
	keys, _ := o.repo.git.run(ctx, "config", "--name-only", "--get-regexp", `^filter\..*\.(clean|process)$`) // it fails if there is none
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

// sampleFiles makes up a path for each pattern that has a filter in one of the trees, in each folder that has attributes.
func (o Outgoing) sampleFiles(ctx context.Context, trees ...string) (samples []string) {
	args := slices.Concat([]string{"grep", "--no-color", "--no-line-number", "--no-column", "-z", "-e", "^[^#]"}, trees, []string{"--", ":(glob)**/.gitattributes"})
	out, _ := o.repo.git.run(ctx, args...) // it fails if there is no such line
	wildcard := regexp.MustCompile(`\[(\w)[^]]*\]|[*?]+`)
	folders, names := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(out) {
		_, found, _ := strings.Cut(line, ":")
		file, rule, _ := strings.Cut(found, "\x00")
		folders[path.Dir(file)] = true
		if strings.Contains(rule, "filter=") {
			names[wildcard.ReplaceAllStringFunc(strings.Fields(rule)[0], func(pattern string) string {
				return cmp.Or(wildcard.FindStringSubmatch(pattern)[1], "x")
			})] = true
		}
	}
	for folder := range folders {
		for name := range names {
			samples = append(samples, path.Join(folder, name))
		}
	}
	return slices.DeleteFunc(slices.Sorted(slices.Values(samples)), func(sample string) bool { return !filepath.IsLocal(sample) })
}
