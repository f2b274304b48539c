package local

import (
	"cmp"
	"context"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"aid/launch/internal/filename"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/secret"
)

// Outgoing decides what of a checkout may leave this machine: its files, those that are carried, and its
// settings. It also keeps a workspace from widening that, by a link or by turning off a filter.
type Outgoing struct{ repo *Repository }

// Outgoing says what of the checkout may leave this machine.
func (r *Repository) Outgoing() Outgoing { return Outgoing{r} }

// Files sorts a checkout's files by whether they may leave this machine. No other code decides that.
// The files that git ignores are in none of the lists.
type Files struct {
	// Tracked and Untracked go.
	Tracked, Untracked []string
	// Held stay, though git does not ignore them: they look like secrets, were ignored before, or are an editor's copy of a file that stays.
	Held []string

	rules rules
}

// Files lists and sorts the checkout's files. It changes nothing.
func (o Outgoing) Files(ctx context.Context) (Files, error) {
	var (
		own   []string
		aside sync.WaitGroup
	)
	aside.Go(func() {
		own = readExcludes(o.repo.IgnoreRules().ExcludeFiles(ctx))
	})
	// A .gitignore counts for the rules even if it is ignored itself.
	out, err := o.repo.git.run(ctx, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--exclude=!"+ignoreFile)
	if aside.Wait(); err != nil {
		return Files{}, err
	}
	var f Files
	var untracked, sparse []string
	for _, entry := range splitNul(out) {
		if tag, file, _ := strings.Cut(entry, " "); tag == "?" {
			untracked = append(untracked, file)
		} else {
			f.Tracked = append(f.Tracked, file)
			if tag == "S" {
				sparse = append(sparse, file)
			}
		}
	}
	untracked = o.withoutAliases(untracked, f.Tracked)
	f.rules = readRules(o.repo.Top, slices.Concat(onlyIgnoreFiles(f.Tracked), onlyIgnoreFiles(untracked)), own)
	if err := o.repo.IgnoreRules().addSparseRules(ctx, f.rules, onlyIgnoreFiles(sparse)); err != nil {
		return Files{}, err
	}
	var edited []string
	for _, file := range untracked {
		edited = append(edited, editedAs(file)...)
	}
	ignored, err := o.repo.git.ignored(ctx, append(onlyIgnoreFiles(untracked), edited...))
	if err != nil {
		return Files{}, err
	}
	untracked = slices.DeleteFunc(untracked, func(file string) bool { return ignored[file] })
	before, err := o.repo.IgnoreRules().ignoredBefore(ctx, f.rules, slices.Concat(untracked, edited))
	if err != nil {
		return Files{}, err
	}
	staysHome := func(file string) bool { return ignored[file] || before[file] || secret.File(o.repo.Top, file) }
	for _, file := range untracked {
		if staysHome(file) || slices.ContainsFunc(editedAs(file), staysHome) {
			f.Held = append(f.Held, file)
		} else {
			f.Untracked = append(f.Untracked, file)
		}
	}
	return f, nil
}

// withoutAliases drops each untracked name that is only this disk's other spelling of a tracked file. git
// lists such a name if it is not ASCII, or if core.ignorecase is off, and the other side would get both.
func (o Outgoing) withoutAliases(untracked, tracked []string) []string {
	if len(untracked) == 0 || o.repo.Folding() == (filename.Folding{}) {
		return untracked
	}
	spellings := make(map[string]string, len(tracked))
	for _, file := range tracked {
		spellings[filename.Fold(file)] = file
	}
	return slices.DeleteFunc(untracked, func(file string) bool {
		other, found := spellings[filename.Fold(file)]
		return found && filename.Same(path.Join(o.repo.Top, file), path.Join(o.repo.Top, other))
	})
}

// editorsCopy matches the swap, backup and autosave files of vim, nano, Kate, Emacs and JetBrains' editors.
var editorsCopy = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\.(.+)\.(?:sw[g-p]|kate-swp|un~)|#(.+)#|(.+)(?:~|___jb_(?:tmp|old)___))$`)
})

// editedAs lists the files whose text an editor may keep in this one. dl sync would send that as soon as it is opened.
func editedAs(file string) []string {
	folder, name := path.Split(file)
	found := editorsCopy().FindStringSubmatch(name)
	if found == nil {
		return nil
	}
	original := cmp.Or(found[1:]...)
	if strings.Trim(original, ".") == "" {
		return nil
	} else if found[1] != "" { // vim adds no second dot
		return []string{folder + original, folder + "." + original}
	}
	return []string{folder + original}
}

func onlyIgnoreFiles(files []string) (found []string) {
	for _, file := range files {
		if path.Base(file) == ignoreFile {
			found = append(found, file)
		}
	}
	return found
}

// Sight is a snapshot of the files that may leave, and the lists that it was taken from.
type Sight struct {
	git.State
	Files
}

// Look takes a snapshot, and records the rules for ignoring files. It changes nothing that git shows.
func (o Outgoing) Look(ctx context.Context) (Sight, error) {
	var (
		seen    Sight
		listErr error
		listing sync.WaitGroup
	)
	// git reads the tracked files meanwhile.
	list, toList := io.Pipe()
	listing.Go(func() {
		seen.Files, listErr = o.Files(ctx)
		_, _ = io.WriteString(toList, git.NulEnded(seen.Untracked))
		toList.Close()
	})
	state, err := o.repo.Look(ctx, list)
	list.Close()
	listing.Wait()
	if seen.State, err = state, cmp.Or(listErr, err); err != nil {
		return seen, err
	}
	return seen, o.repo.IgnoreRules().Remember(ctx, seen.Files)
}
