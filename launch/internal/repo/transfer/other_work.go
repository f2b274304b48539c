package transfer

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/spelling"
	"aid/sshhop/shellword"
)

// otherWorkFinder finds and names the work there that a pull does not bring.
type otherWorkFinder struct{ Peer }

// lookForOtherWork starts to look for the work there that a pull does not bring, and returns
// at once. Call report last, also if the pull fails: it waits for the look, and names that
// work. It is brief if the pull brought something.
func (p otherWorkFinder) lookForOtherWork(ctx context.Context, pipe remote.Runner, source git.Source, there git.State) (report func(brought bool)) {
	_, isCopy := source.(git.Copy)
	r := p.otherWorkReport(there.Dir, there.Now.Branch, isCopy)
	var (
		found   []git.OtherWork
		more    bool
		err     error
		looking sync.WaitGroup
	)
	looking.Go(func() { found, more, err = r.OtherWork(ctx, pipe) })
	return func(brought bool) {
		looking.Wait()
		if err == nil && more && !brought {
			done := p.UI.Progress("looking for other work on " + p.Label)
			var checkouts []git.OtherWork
			checkouts, err = r.OtherCheckouts(ctx, pipe)
			found = append(found, checkouts...)
			done()
		}
		for _, folder := range there.Nested {
			p.UI.Warn(folder + " is a repository of its own, and stays there; to bring its work, run in a clone of it: " + r.pullFrom(path.Join(there.Dir, folder)))
		}
		if err != nil && ctx.Err() == nil {
			p.UI.Warn("cannot tell whether " + p.Label + " has other work: " + err.Error())
		}
		if text := r.text(p.lacking(ctx, p.member.withoutMembers(found)), brought); text != "" {
			p.UI.Note(text)
		}
	}
}

// nameOtherCopies returns err, the error of a fetch. If that found nothing to pull, it first
// names those of the repository's copies there that have work.
func (p otherWorkFinder) nameOtherCopies(ctx context.Context, err error) error {
	r := p.otherWorkReport("", "", false)
	if code := remote.CodeOf(err); code != git.NoCopy && code != git.NoRepository || p.Copies == nil || r.Copy.Repository == "" {
		return err
	}
	found, _ := r.OtherCheckouts(ctx, p.Copies) // err is the failure to report
	if text := r.text(found, false); text != "" {
		p.UI.Note(text)
	}
	return err
}

// lacking drops the work that this machine has.
func (p otherWorkFinder) lacking(ctx context.Context, found []git.OtherWork) []git.OtherWork {
	var commits []string
	for _, work := range found {
		if work.Commit != "" {
			commits = append(commits, work.Commit)
		}
	}
	missing := p.Repo.Objects().Lacks(ctx, "", commits)
	// dl diff stores commits too, but under no ref. One commit alone is that of the pulled branch.
	if present := slices.Compact(local.Without(commits, missing)); len(present) > 1 {
		loose, _ := p.Repo.History().Commits(ctx, present, "--all") // it is only for a message
		missing = append(missing, loose...)
	}
	myStash := sync.OnceValue(func() []string { return p.Repo.History().StashCommits(ctx) })
	return slices.DeleteFunc(found, func(work git.OtherWork) bool {
		switch {
		case work.Commit == "":
			return false
		case work.Kind == git.InSubmodule:
			return len(p.Repo.Objects().Lacks(ctx, work.Place, []string{work.Commit})) == 0
		case work.Kind == git.StashEntry:
			return slices.Contains(myStash(), work.Commit)
		}
		return !slices.Contains(missing, work.Commit)
	})
}

// otherWorkReport words the work that a pull has left there. Its Copy is that of the user's checkout.
type otherWorkReport struct {
	git.Surroundings
	// inCopy means that Dir is a copy.
	inCopy bool
	// name is how the user spelt the workspace, and host is that without any directory, as --here needs it.
	name, host string
	// again is the line that repeats the pull.
	again string
}

func (p otherWorkFinder) otherWorkReport(dir, branch string, inCopy bool) otherWorkReport {
	r := otherWorkReport{Surroundings: git.Surroundings{Dir: dir, Branch: branch}, inCopy: inCopy, name: p.Name, host: p.Name, again: p.line("pull")}
	if l, _ := readLedger(p.Repo); l.ID != "" && !p.member.isSubmodule() { // the pull has read it already
		p.Branch = ""
		r.Copy = p.copyIn(l)
	}
	spelt, _ := spelling.Parse(p.Name)
	if host, ok := spelt.(spelling.Host); ok && host.Dir != "" {
		host.Dir = ""
		r.host = host.String()
	} else if !inCopy {
		r.again = r.pullFrom(dir) // the line may have had --cwd
	}
	return r
}

const (
	// recent is the age up to which a branch or a stash entry is named after a pull that brought something.
	recent = 24 * time.Hour
	// shownOfKind is how many items of one kind get a line.
	shownOfKind = 3
)

// otherKinds lists the kinds in the order of the report, with the noun by which the rest are counted.
var otherKinds = []struct {
	kind git.OtherKind
	rest string
}{
	{git.OtherCopy, "copies"}, {git.OtherWorktree, "worktrees"}, {git.OtherBranch, "branches"},
	{git.StashEntry, "stash entries"}, {git.InSubmodule, "submodules"}, {git.HiddenEdit, "hidden edits"},
}

// text has a line for each item, with its next step. If brief, it is one line that leaves
// out what is old. It is "" if there is nothing to name.
func (r otherWorkReport) text(found []git.OtherWork, brief bool) string {
	var names, lines []string
	for _, group := range otherKinds {
		var items []string
		for _, work := range found {
			if work.Kind != group.kind || brief && work.Age > recent || r.isCovered(work, found) {
				continue
			}
			if name, step := r.describe(work); !slices.Contains(names, name) {
				names, items = append(names, name), append(items, name+"; "+step)
			}
		}
		if len(items) > shownOfKind {
			items = append(items[:shownOfKind], "and more "+group.rest)
		}
		lines = append(lines, items...)
	}
	switch {
	case len(names) == 0:
		return ""
	case brief:
		return "not pulled: " + git.FirstFew(names) + "; pull again for the next steps"
	}
	return "there is other work, which this pull does not bring:\n  " + strings.Join(lines, "\n  ")
}

// isCovered reports whether work is a branch that was pulled, or that is named with its worktree.
func (r otherWorkReport) isCovered(work git.OtherWork, found []git.OtherWork) bool {
	return work.Kind == git.OtherBranch && (work.Branch == r.Branch || slices.ContainsFunc(found, func(other git.OtherWork) bool {
		return other.Kind == git.OtherWorktree && other.Branch == work.Branch
	}))
}

// describe names one item, and says how to get it.
func (r otherWorkReport) describe(work git.OtherWork) (name, step string) {
	switch work.Kind {
	case git.OtherCopy:
		return r.describeCopy(work)
	case git.OtherWorktree:
		if work.Branch == "" || r.inCopy {
			return "the worktree " + work.Place, "to bring it: " + r.pullFrom(work.Place)
		}
		return "the worktree for " + work.Branch, "to bring it: " + r.pullBranch(work.Branch)
	case git.OtherBranch:
		return "the branch " + work.Branch, "to bring it: " + r.pullBranch(work.Branch)
	case git.StashEntry:
		return work.Place, "to bring it: " + r.gitThenPull("stash", "pop", work.Place)
	case git.InSubmodule:
		return "changes in the submodule " + work.Place, "to bring them, run in that submodule: " + r.pullFrom(path.Join(r.Dir, work.Place))
	}
	// git update-index takes off only one of the marks in a call.
	return "an edit to " + work.Place + " that skip-worktree or assume-unchanged hides",
		"to bring it: " + r.gitLine("update-index", "--no-skip-worktree", "--", work.Place) + " && " + r.gitThenPull("update-index", "--no-assume-unchanged", "--", work.Place)
}

func (r otherWorkReport) describeCopy(work git.OtherWork) (name, step string) {
	switch folder := path.Base(work.Place); {
	case folder == r.Copy.Name:
		return "the copy of this checkout", "to bring it: " + dlLine("pull", r.host, "--here")
	case folder == git.FolderFor(work.Branch):
		return "the copy for " + work.Branch, "to bring it: " + dlLine("pull", r.host, "--here", "-b", work.Branch)
	default:
		_, worktree, _ := strings.Cut(folder, "@")
		return "the copy " + folder, "to bring it, run in " + cmp.Or(worktree, "the main checkout") + ": " + dlLine("pull", r.host, "--here")
	}
}

func (r otherWorkReport) pullFrom(dir string) string { return dlLine("pull", r.name, "-C", dir) }

func (r otherWorkReport) pullBranch(branch string) string {
	if r.name != r.host {
		return dlLine("pull", r.name, "-b", branch)
	}
	return dlLine("pull", r.name, "-C", r.Dir, "-b", branch)
}

func (r otherWorkReport) gitLine(args ...string) string {
	return dlLine(append([]string{r.name, "-C", r.Dir, "--", "git"}, args...)...)
}

func (r otherWorkReport) gitThenPull(args ...string) string {
	return r.gitLine(args...) + " && " + r.again
}

func dlLine(words ...string) string { return shellword.Line(append([]string{"dl"}, words...)) }
