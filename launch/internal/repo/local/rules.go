package local

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/localhost"
	"aid/launch/internal/state"
)

const ignoreFile = ".gitignore"

// RulesFolder has a folder for each earlier set of rules, with its .gitignore files where the
// checkout had them. A pull can change the checkout's own, so those alone must not decide what is sent.
const RulesFolder = "ignored.v1"

// IgnoreRules are a checkout's rules for ignoring files: those in force, and the earlier ones that dl has recorded.
type IgnoreRules struct{ repo *Repository }

// IgnoreRules reads and records the checkout's rules.
func (r *Repository) IgnoreRules() IgnoreRules { return IgnoreRules{r} }

// rules has the patterns of each .gitignore of a checkout, by its path.
type rules map[string][]string

// readRules reads the named files below top. The patterns of own come before those of the top one.
func readRules(top string, files, own []string) rules {
	all := rules{}
	all.add(ignoreFile, own)
	for _, file := range slices.Compact(files) {
		// git too passes over a link, and over a file that it cannot read.
		if info, err := os.Lstat(filepath.Join(top, file)); err == nil && info.Mode().IsRegular() {
			text, _ := os.ReadFile(filepath.Join(top, file))
			all.add(file, patternsOf(string(text)))
		}
	}
	return all
}

// add makes no entry for a file with no patterns, so that such a file does not change the id.
func (all rules) add(file string, patterns []string) {
	if len(patterns) > 0 {
		all[file] = append(all[file], patterns...)
	}
}

// patternsOf returns the lines of an ignore file, less blank ones and comments.
func patternsOf(text string) (patterns []string) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if pattern := strings.TrimRight(line, "\r\n"); pattern != "" && pattern[0] != '#' {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// addSparseRules adds those of files that a sparse checkout leaves out of a folder which is there
// all the same. git reads them from the index.
func (i IgnoreRules) addSparseRules(ctx context.Context, all rules, files []string) error {
	for _, file := range files {
		if full := filepath.Join(i.repo.Top, file); localhost.IsDir(filepath.Dir(full)) && !localhost.Exists(full) {
			text, err := i.repo.git.run(ctx, "cat-file", "blob", ":0:"+file)
			if err != nil {
				return err
			}
			all.add(file, patternsOf(text))
		}
	}
	return nil
}

// ExcludeFiles returns the user's own ignore file, and then the repository's. Neither need exist.
func (i IgnoreRules) ExcludeFiles(ctx context.Context) []string {
	configured, _ := i.repo.git.run(ctx, "config", "core.excludesFile") // it fails if that is not set
	return i.excludeFiles(configured)
}

func (i IgnoreRules) excludeFiles(configured string) []string {
	machine := localhost.Machine{Environ: i.repo.git.environ}
	own := filepath.Join(machine.ConfigHome(), "git", "ignore")
	if configured != "" {
		own = machine.Abs(i.repo.Top, configured)
	}
	return []string{own, filepath.Join(i.repo.Common, "info", "exclude")}
}

func readExcludes(files []string) (patterns []string) {
	for _, file := range files {
		text, _ := os.ReadFile(file) // git too passes over one that it cannot read
		patterns = append(patterns, patternsOf(string(text))...)
	}
	return patterns
}

// Recorded returns the folders of all the recorded sets of rules.
func (i IgnoreRules) Recorded() ([]string, error) { return i.earlierRules(nil) }

func (all rules) id() string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", all)))
}

// covers reports whether all ignores everything that older does. It is sure of that only if all
// has the older patterns in their order, and no further one that starts with "!".
func (all rules) covers(older rules) bool {
	for _, file := range slices.Concat(slices.Collect(maps.Keys(all)), slices.Collect(maps.Keys(older))) {
		left := older[file]
		for _, pattern := range all[file] {
			if len(left) > 0 && pattern == left[0] {
				left = left[1:]
			} else if pattern[0] == '!' {
				return false
			}
		}
		if len(left) > 0 {
			return false
		}
	}
	return true
}

// earlierRules returns the folders of the recorded sets other than now.
func (i IgnoreRules) earlierRules(now rules) (folders []string, err error) {
	entries, err := os.ReadDir(i.repo.OwnPath(RulesFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	current := now.id()
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && name != current && name[0] != '.' {
			folders = append(folders, i.repo.OwnPath(RulesFolder, name))
		}
	}
	return folders, err
}

// ignoredBefore returns those of files that an earlier set of rules ignores.
func (i IgnoreRules) ignoredBefore(ctx context.Context, now rules, files []string) (map[string]bool, error) {
	if folders, err := i.earlierRules(now); len(folders) == 0 || len(files) == 0 {
		return nil, err
	}
	unlock, err := state.Share(ctx, i.repo.OwnPath(RulesFolder, ".lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	folders, err := i.earlierRules(now)
	all := map[string]bool{}
	for _, folder := range folders {
		ignored, err := i.repo.git.ignored(ctx, files, "-C", folder, "--git-dir="+i.repo.GitDir, "--work-tree=.")
		if err != nil {
			return nil, err
		}
		maps.Copy(all, ignored)
	}
	return all, err
}

// Ignores returns those of files that the rules ignore, or once did. They need not exist.
func (i IgnoreRules) Ignores(ctx context.Context, files []string) ([]string, error) {
	now, err1 := i.repo.git.ignored(ctx, files)
	before, err2 := i.ignoredBefore(ctx, nil, files)
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !now[file] && !before[file] }), errors.Join(err1, err2)
}

// Remember records the rules by which files were sorted, and forgets the sets that they cover.
func (i IgnoreRules) Remember(ctx context.Context, files Files) error {
	now := files.rules
	folder := i.repo.OwnPath(RulesFolder, now.id())
	if _, err := os.Stat(folder); err == nil || len(now) == 0 {
		return nil
	}
	unlock, err := state.Lock(ctx, i.repo.OwnPath(RulesFolder, ".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(folder); err == nil {
		return nil
	}
	draft := i.repo.OwnPath(RulesFolder, ".new")
	err = os.RemoveAll(draft)
	for file, patterns := range now {
		file = filepath.Join(draft, file)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(lines("", patterns)), 0o600))
	}
	if err == nil {
		err = os.Rename(draft, folder)
	}
	if err != nil {
		return err
	}
	earlier, err := i.earlierRules(now)
	for _, folder := range earlier {
		if now.covers(storedRules(folder)) {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}
	return err
}

func storedRules(folder string) rules {
	var files []string
	_ = fs.WalkDir(os.DirFS(folder), ".", func(file string, _ fs.DirEntry, _ error) error {
		files = append(files, file)
		return nil
	})
	return readRules(folder, files, nil)
}
