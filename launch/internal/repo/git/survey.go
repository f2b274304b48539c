package git

import (
	"context"
	"slices"
	"strings"

	"aid/launch/internal/remote"
)

// Survey says how to look for unsaved work in a whole repository.
type Survey struct {
	// Dir is the repository, or empty for where the shell runs.
	Dir string
	// Outside means that the shell is not in the repository's container, so a
	// worktree that it cannot see may well exist, and no program that the
	// repository's config names may run.
	Outside bool
	// Stays means that the folder outlives the container in which the shell runs. Only
	// the repository's worktrees elsewhere in that container are then at risk.
	Stays bool
	// Generated is a file that a tool wrote into the folder. While it is untracked and
	// still has this text, it is nobody's work.
	Generated File
	// Removed is this machine's RemovedFolder. A survey from Outside that finds no
	// obstacle keeps there the files that git does not have.
	Removed string
}

// Findings are what a Survey has found.
type Findings struct {
	Removal
	// Top is the repository's folder. ToKeep has the absolute paths of the files that git does not
	// have, there and in its worktrees. Both are set only inside a container, and with no obstacle.
	Top    string
	ToKeep []string
}

// File is a name at the top of a checkout, and its text.
type File struct {
	Name, Text string
}

// Run finds what speaks against removing the repository. If it fails, it still
// returns what it had found by then.
func (s Survey) Run(ctx context.Context, r remote.Runner) (Findings, error) {
	flag := map[bool]string{true: "yes"}
	answer, err := surveyJob.run(ctx, r, s.Dir, flag[s.Outside], flag[s.Stays], s.Generated.Name, s.Generated.Text, s.Removed)
	return Findings{Removal: answer.removal, Top: answer.checkout.Dir, ToKeep: answer.toKeep}, err
}

// Obstacles are the reasons not to remove a folder.
type Obstacles struct {
	Users []Process
	// Unsaved has only the first few items of each kind in each checkout.
	Unsaved []Work
}

// Process is one whose working directory is in the folder.
type Process struct{ ID, Name string }

// Work is a file, a commit, a tag, a stash entry or an operation that exists nowhere else.
type Work struct {
	Kind Kind
	Item string
}

// Kind is a kind of unsaved work.
type Kind string

// The kinds, as the scripts name them.
const (
	Operation Kind = "operation"
	Stash     Kind = "stash"
	Changes   Kind = "changes"
	Commits   Kind = "commits"
	Reflog    Kind = "reflog"
	Tags      Kind = "tags"
	LFS       Kind = "lfs"
	Untracked Kind = "untracked"
)

// headings name the kinds to the user, in the order in which they are listed.
var headings = []struct {
	kind Kind
	text string
}{
	{Operation, "an operation in progress"},
	{Stash, "stashed changes"},
	{Changes, "uncommitted changes"},
	{Commits, "unpushed commits"},
	{Reflog, "commits on no branch"},
	{Tags, "tags that no remote is known to have"},
	{LFS, "LFS content that no remote is known to have"},
	{Untracked, "untracked files"},
}

// shownItems is one less than the scripts send, so that a longer list shows as such.
const shownItems = 3

// Any reports whether there is an obstacle.
func (o Obstacles) Any() bool { return len(o.Users)+len(o.Unsaved) > 0 }

// String completes a sentence that starts with the folder's name. For unsaved
// work, a line for each kind follows, with its first few items.
func (o Obstacles) String() string {
	if len(o.Users) > 0 {
		var users []string
		for _, p := range o.Users {
			users = append(users, p.Name+" (process "+p.ID+")")
		}
		return "is in use by " + FirstFew(users)
	}
	var kinds, lines []string
	for _, heading := range headings {
		var items []string
		for _, work := range o.Unsaved {
			if work.Kind == heading.kind && !slices.Contains(items, work.Item) {
				items = append(items, work.Item)
			}
		}
		if len(items) > 0 {
			kinds = append(kinds, heading.text)
			lines = append(lines, "  "+string(heading.kind)+": "+FirstFew(items))
		}
	}
	return "has " + strings.Join(kinds, ", ") + "\n" + strings.Join(lines, "\n")
}

// ObstaclesError is the cause of a refusal for Obstacles.
type ObstaclesError struct{ Obstacles }

func (e ObstaclesError) Error() string { return e.String() }

// Remedy is what the user can do to clear the obstacles.
func (o Obstacles) Remedy() string {
	switch {
	case len(o.Users) > 0:
		return "end what runs there"
	case o.Has(Operation):
		return "finish or abort it"
	case o.Has(Reflog):
		return "put them on a branch and push it"
	case o.Has(Tags):
		return "push them with git push --tags"
	case o.Has(LFS):
		return "push it with git lfs push --all origin HEAD"
	}
	return "commit and push it"
}

// Has reports whether there is unsaved work of that kind.
func (o Obstacles) Has(kind Kind) bool {
	return slices.ContainsFunc(o.Unsaved, func(w Work) bool { return w.Kind == kind })
}

// FirstFew lists the start of items, for a message.
func FirstFew(items []string) string {
	if len(items) > shownItems {
		return strings.Join(items[:shownItems], ", ") + " and more"
	}
	return strings.Join(items, ", ")
}
