package local

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"aid/launch/internal/repo/git"
)

// History is a repository's commits, trees and refs. None of its methods touches the
// checkout. For all of them, the commit "" is the start of a history that has no commit yet.
type History struct {
	git  Git
	own  git.Own
	memo *memo
}

// Parts are what a snapshot is made of.
type Parts struct {
	git.Snapshot
	Head string
	// Committed, Staged and Files are trees.
	Committed, Staged, Files string
}

// Clean reports whether all of the snapshot is committed.
func (p Parts) Clean() bool { return p.Files == p.Committed && p.Staged == p.Committed }

// Read takes a snapshot apart. It fails if the repository does not have it.
func (h History) Read(ctx context.Context, s git.Snapshot) (Parts, error) {
	if s.ID == "" {
		return Parts{}, errors.New("there is no snapshot")
	}
	out, err := h.recall(ctx, []string{s.ID}, "rev-list", "--max-count=3", "--first-parent", "--format=%T", s.ID, "--")
	// Each commit gives the word "commit", its id and its tree.
	switch words := strings.Fields(out); {
	case err != nil:
		return Parts{}, err
	case len(words) == 9:
		return Parts{Snapshot: s, Files: words[2], Staged: words[5], Head: words[7], Committed: words[8]}, nil
	case len(words) == 6:
		empty, err := h.treeOf(ctx, "")
		return Parts{Snapshot: s, Files: words[2], Staged: words[5], Committed: empty}, err
	}
	return Parts{}, errors.New(s.ID + " is not a snapshot")
}

// Snapshot makes one from its parts. For "", staged and files are head's tree.
func (h History) Snapshot(ctx context.Context, branch, head, staged, files string) (Parts, error) {
	tree, err := h.treeOf(ctx, head)
	if err != nil {
		return Parts{}, err
	}
	p := Parts{Snapshot: git.Snapshot{Branch: branch}, Head: head, Committed: tree, Staged: cmp.Or(staged, tree), Files: cmp.Or(files, tree)}
	p.ID, err = h.own.Seal(ctx, head, p.Staged, p.Files)
	return p, err
}

func (h History) treeOf(ctx context.Context, commit string) (string, error) {
	if commit == "" {
		return h.git.run(ctx, "mktree")
	}
	return h.git.run(ctx, "rev-parse", "--verify", commit+"^{tree}")
}

// Tree is the id of a commit's tree, or of a tree however it is spelt. It is "" if the repository lacks that.
func (h History) Tree(ctx context.Context, revision string) string {
	tree, _ := h.treeOf(ctx, revision)
	return tree
}

// Resolve returns what HEAD or a full ref name points to, or "".
func (h History) Resolve(ctx context.Context, ref string) string {
	id, _ := h.git.run(ctx, "show-ref", "--verify", "--hash", ref)
	return id
}

// Tip is the commit of a branch, or "".
func (h History) Tip(ctx context.Context, branch string) string {
	return h.Resolve(ctx, "refs/heads/"+branch)
}

// Ancestor is the commit that lies n first parents before commit, or "".
func (h History) Ancestor(ctx context.Context, commit string, n int) string {
	id, _ := h.git.run(ctx, "rev-parse", "--quiet", "--verify", commit+"~"+strconv.Itoa(n))
	return id
}

// Contains reports whether older is in the history of newer. A commit that the
// repository lacks is in none.
func (h History) Contains(ctx context.Context, newer, older string) bool {
	if older == "" || newer == "" || older == newer {
		return older == "" || older == newer
	}
	_, err := h.git.run(ctx, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// Shared is the newest commit in the histories of both, or "".
func (h History) Shared(ctx context.Context, one, other string) string {
	if one == "" || other == "" {
		return ""
	}
	if one == other {
		return one
	}
	shared, _ := h.git.run(ctx, "merge-base", one, other)
	return shared
}

// AllShared is Shared for histories that have met in more than one place.
func (h History) AllShared(ctx context.Context, one, other string) []string {
	if one == other {
		return strings.Fields(one)
	}
	shared, _ := h.git.run(ctx, "merge-base", "--all", one, other)
	return strings.Fields(shared)
}

// StashHasAny reports whether a recent entry of the stash changes one of files. The entry since, and those before it, do not count.
func (h History) StashHasAny(ctx context.Context, files []string, since string) bool {
	entries := h.StashCommits(ctx)
	if old := slices.Index(entries, since); old >= 0 {
		entries = entries[:old]
	}
	return slices.ContainsFunc(entries[:min(len(entries), 10)], func(entry string) bool {
		stashed, _ := h.Changed(ctx, entry+"~", entry)
		untracked, _ := h.git.run(ctx, "ls-tree", "-r", "-z", "--name-only", entry+"^3") // it fails if the entry has none
		return len(Without(files, append(stashed, splitNul(untracked)...))) < len(files)
	})
}

// Commits lists the commits of tips that none of others has. Either may name commits that the repository lacks.
func (h History) Commits(ctx context.Context, tips []string, others ...string) ([]string, error) {
	args := slices.Concat([]string{"rev-list", "--ignore-missing"}, tips, []string{"--not"}, others, []string{"--"})
	out, err := h.git.run(ctx, slices.DeleteFunc(args, func(arg string) bool { return arg == "" })...)
	return strings.Fields(out), err
}

// Picked lists those of theirs' own commits whose patches mine has under other ids, as after git cherry-pick.
func (h History) Picked(ctx context.Context, mine, theirs string) (commits []string) {
	out, _ := h.git.run(ctx, "rev-list", "--cherry-mark", "--right-only", "--no-merges", mine+"..."+theirs, "--") // then none is known
	for line := range strings.FieldsSeq(out) {
		if commit, ok := strings.CutPrefix(line, "="); ok {
			commits = append(commits, commit)
		}
	}
	return commits
}

// Rewrote reports whether one of the latest amends, rebases or filters took any of commits out of a branch. A reset is none of those.
func (h History) Rewrote(ctx context.Context, commits ...string) bool {
	log, _ := h.git.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count=500", "--format=%gD %H %gs", "--branches", "HEAD", "--") // there may be none
	// The log goes back in time. rewroteTo has, by ref, the result of a rewrite whose start is the next entry.
	rewroteTo := map[string]string{}
	rewrites := regexp.MustCompile(`^[^:]*(amend|rebase.*finish|filter)`)
	for line := range strings.Lines(log) {
		words := append(strings.SplitN(line, " ", 3), "")
		ref, _, _ := strings.Cut(words[0], "@{")
		if to := rewroteTo[ref]; to != "" {
			if taken, _ := h.Commits(ctx, words[1:2], to); len(Without(commits, taken)) < len(commits) {
				return true
			}
		}
		if delete(rewroteTo, ref); rewrites.MatchString(words[2]) {
			rewroteTo[ref] = words[1]
		}
	}
	return false
}

// Without returns those of files that are not among others.
func Without(files, others []string) []string {
	sorted := slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, found := slices.BinarySearch(sorted, file)
		return found
	})
}

// CountNew counts the commits of newer that none of older has.
func (h History) CountNew(ctx context.Context, newer string, older ...string) int {
	if slices.Contains(older, newer) {
		return 0
	}
	commits, _ := h.Commits(ctx, []string{newer}, older...) // it is only for a message
	return len(commits)
}

// Commit makes a commit in the user's name, or if git knows none in dl's.
func (h History) Commit(ctx context.Context, message, tree string, parents ...string) (string, error) {
	if _, err := h.git.run(ctx, "var", "GIT_COMMITTER_IDENT"); err != nil {
		return commit(ctx, h.git.with(anonymous...), message, tree, parents...)
	}
	return commit(ctx, h.git, message, tree, parents...)
}

// CommitMerge is Commit for one that goes on a branch, and so is signed if the user's are.
func (h History) CommitMerge(ctx context.Context, message, tree, mine, theirs string) (string, error) {
	if h.signs(ctx) {
		return h.git.run(ctx, "commit-tree", "-S", "-m", message, "-p", mine, "-p", theirs, tree)
	}
	return h.Commit(ctx, message, tree, mine, theirs)
}

func (h History) signs(ctx context.Context) bool {
	signs, _ := h.git.run(ctx, "config", "--bool", "commit.gpgSign") // it fails if that is not set
	return signs == "true"
}

// Change makes a commit of the tree to, on top of a commit of the tree from that has no
// history. The same trees give the same commit.
func (h History) Change(ctx context.Context, from, to string) (string, error) {
	g := h.git.with(anonymous...).with("GIT_AUTHOR_DATE=@1 +0000", "GIT_COMMITTER_DATE=@1 +0000")
	root, err := commit(ctx, g, "Before", from)
	if err != nil {
		return "", err
	}
	return commit(ctx, g, "The work there", to, root)
}

var anonymous = []string{"GIT_AUTHOR_NAME=dl", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=dl", "GIT_COMMITTER_EMAIL="}

func commit(ctx context.Context, g Git, message, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return g.run(ctx, args...)
}

// Create adds refs, all or none. It fails if one exists.
func (h History) Create(ctx context.Context, refs []git.Ref) error {
	var orders strings.Builder
	for _, ref := range refs {
		orders.WriteString("create " + ref.Name + " " + ref.ID + "\n")
	}
	_, err := h.git.output(ctx, strings.NewReader(orders.String()), "update-ref", "--stdin")
	return err
}

// Rename gives a ref another name.
func (h History) Rename(ctx context.Context, ref git.Ref, name string) error {
	_, err := h.git.output(ctx, strings.NewReader("update "+name+" "+ref.ID+"\ndelete "+ref.Name+" "+ref.ID+"\n"), "update-ref", "--stdin")
	return err
}

// Delete removes refs, all or none. It fails if one has moved.
func (h History) Delete(ctx context.Context, refs []git.Ref) error {
	var orders strings.Builder
	for _, ref := range refs {
		orders.WriteString("delete " + ref.Name + " " + ref.ID + "\n")
	}
	_, err := h.git.output(ctx, strings.NewReader(orders.String()), "update-ref", "--stdin")
	return err
}

// RetainedRef is the ref whose log keeps the commits that need no ref of their own.
const RetainedRef = PullRefs + "/expired"

// Retain adds a commit to the log of RetainedRef. The entry is dated 2099, so that git gc does not expire it.
func (h History) Retain(ctx context.Context, commit, name string) error {
	_, err := h.git.with(anonymous...).with("GIT_COMMITTER_DATE=@4070908800 +0000").run(ctx, "update-ref", "--create-reflog", "-m", name, RetainedRef, commit)
	return err
}

// Move points a branch at a commit, if it is still at from.
func (h History) Move(ctx context.Context, branch, from, to string) error {
	_, err := h.git.run(ctx, "update-ref", "-m", "dl pull", "refs/heads/"+branch, to, from)
	return err
}

// Refs lists the refs that match args, which are those of git for-each-ref.
func (h History) Refs(ctx context.Context, args ...string) ([]git.Ref, error) {
	out, err := h.git.run(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, args...)...)
	var refs []git.Ref
	for line := range strings.Lines(out) {
		name, id, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs = append(refs, git.Ref{Name: name, ID: id})
	}
	return refs, err
}

// StashCommits lists the entries of the stash.
func (h History) StashCommits(ctx context.Context) []string {
	entries, _ := h.git.run(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--") // it fails if there is none
	return strings.Fields(entries)
}
