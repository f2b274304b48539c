package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// fakeRepo is a repository in memory. A tree's id spells its files, as in "{a=1 b=2}", and a
// file merges only as a whole.
type fakeRepo struct {
	commits map[string]fakeCommit
	sealed  map[string]local.Parts
	// refs has full names, and HEAD.
	refs map[string]string
	// rewritten are the commits that an amend or a rebase here has replaced, and stashed the files in the stash.
	rewritten, stashed []string
	// branch is checked out here, and elsewhere in another worktree.
	branch, elsewhere string
}

type fakeCommit struct {
	parents []string
	tree    string
}

// newFakeRepo has these commits. Each adds the file of its own letter. S2 and S3 are amended
// versions of S, and C adds the file t with other content than T does. P is a cherry-pick of T.
//
//	A ─┬─ M ── P            R (unrelated)
//	   ├─ T ── U
//	   ├─ C
//	   ├─ S ─┬─ N
//	   │     └─ V ── W
//	   ├─ S2
//	   └─ S3
func newFakeRepo() *fakeRepo {
	r := &fakeRepo{commits: map[string]fakeCommit{}, sealed: map[string]local.Parts{}, refs: map[string]string{}}
	for _, c := range [][3]string{
		{"A", "", "a=1"}, {"R", "", "r=1"}, {"M", "A", "m=1"}, {"T", "A", "t=1"}, {"U", "T", "u=1"}, {"C", "A", "t=2"}, {"P", "M", "t=1"},
		{"S", "A", "s=1"}, {"S2", "A", "s=2"}, {"S3", "A", "s=3"}, {"N", "S", "n=1"}, {"V", "S", "v=1"}, {"W", "V", "w=1"},
	} {
		r.commits[c[0]] = fakeCommit{strings.Fields(c[1]), withEdits(r.tree(c[1]), c[2])}
	}
	return r
}

// parts makes the snapshot that spec spells: a commit, any uncommitted edits, and the branch unless that
// is main. "T e=1 a= @fix" has the new file e and lacks a, and "T @" is on no branch.
func (r *fakeRepo) parts(spec string) local.Parts {
	spec, branch, named := strings.Cut(spec, " @")
	if !named {
		branch = "main"
	}
	head, edits, _ := strings.Cut(spec, " ")
	p, _ := r.Snapshot(context.Background(), branch, head, "", withEdits(r.tree(head), edits))
	return p
}

// spell is the reverse of parts, less the branch.
func (r *fakeRepo) spell(p local.Parts) string {
	words, files := []string{p.Head}, filesOf(p.Files)
	changed, _ := r.Changed(context.Background(), r.tree(p.Head), p.Files)
	for _, name := range changed {
		words = append(words, name+"="+files[name])
	}
	return strings.Join(words, " ")
}

func filesOf(tree string) map[string]string {
	files := map[string]string{}
	for word := range strings.FieldsSeq(strings.Trim(tree, "{}")) {
		name, content, _ := strings.Cut(word, "=")
		files[name] = content
	}
	return files
}

func treeWith(files map[string]string) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name] != "" {
			words = append(words, name+"="+files[name])
		}
	}
	return "{" + strings.Join(words, " ") + "}"
}

func withEdits(tree, edits string) string {
	files := filesOf(tree)
	maps.Copy(files, filesOf(edits))
	return treeWith(files)
}

// tree is that of a commit, a snapshot or a tree.
func (r *fakeRepo) tree(id string) string {
	if strings.HasPrefix(id, "{") {
		return id
	}
	return cmp.Or(r.commits[strings.TrimSuffix(id, "^{tree}")].tree, r.sealed[id].Files, "{}")
}

// reach lists the commits of revisions, which are as git rev-list takes them. Each comes before its first parent.
func (r *fakeRepo) reach(revisions ...string) (all []string) {
	for _, revision := range revisions {
		var next []string
		for name, id := range r.refs {
			if name == revision || revision == "--branches" && strings.HasPrefix(name, "refs/heads/") ||
				revision == "--remotes" && strings.HasPrefix(name, "refs/remotes/") {
				next = append(next, id)
			}
		}
		if commit, ok := r.commits[revision]; ok {
			all, next = append(all, local.Without([]string{revision}, all)...), commit.parents
		} else if snapshot, ok := r.sealed[revision]; ok {
			next = []string{snapshot.Head}
		}
		all = append(all, local.Without(r.reach(next...), all)...)
	}
	return all
}

func (r *fakeRepo) Resolve(_ context.Context, ref string) string { return r.refs[ref] }
func (r *fakeRepo) Tip(_ context.Context, branch string) string  { return r.refs["refs/heads/"+branch] }
func (r *fakeRepo) Branch(context.Context) string                { return r.branch }

func (r *fakeRepo) CheckoutOf(_ context.Context, branch string) (string, error) {
	if branch == r.branch || branch == r.elsewhere {
		return "/" + branch, nil
	}
	return "", nil
}

func (r *fakeRepo) Tree(_ context.Context, revision string) string { return r.tree(revision) }

func first(ids []string) string { return cmp.Or(ids...) }

func (r *fakeRepo) Ancestor(_ context.Context, commit string, n int) string {
	for range n {
		commit = first(r.commits[commit].parents)
	}
	return commit
}

func (r *fakeRepo) Contains(_ context.Context, newer, older string) bool {
	return older == "" || older == newer || slices.Contains(r.reach(newer), older)
}

func (r *fakeRepo) AllShared(_ context.Context, one, other string) []string {
	shared := local.Without(r.reach(one), local.Without(r.reach(one), r.reach(other)))
	for _, commit := range shared {
		shared = local.Without(shared, r.reach(r.commits[commit].parents...))
	}
	return shared
}

func (r *fakeRepo) Shared(ctx context.Context, one, other string) string {
	return first(r.AllShared(ctx, one, other))
}

func (r *fakeRepo) Commits(_ context.Context, tips []string, others ...string) ([]string, error) {
	return local.Without(r.reach(tips...), r.reach(others...)), nil
}

func (r *fakeRepo) CountNew(_ context.Context, newer string, older ...string) int {
	return len(local.Without(r.reach(newer), r.reach(older...)))
}

// Picked knows that P is T.
func (r *fakeRepo) Picked(ctx context.Context, mine, theirs string) []string {
	if r.Contains(ctx, mine, "P") && r.Contains(ctx, theirs, "T") {
		return []string{"T"}
	}
	return nil
}

func (r *fakeRepo) Rewrote(_ context.Context, commits ...string) bool {
	return len(local.Without(commits, r.rewritten)) < len(commits)
}

func (r *fakeRepo) StashHasAny(_ context.Context, files []string, _ string) bool {
	return len(local.Without(files, r.stashed)) < len(files)
}

// Replay knows no merges. V replayed on S2 is "S2>V".
func (r *fakeRepo) Replay(ctx context.Context, base, tip, onto string) (string, error) {
	commits, _ := r.Commits(ctx, []string{tip}, base, onto)
	for _, id := range slices.Backward(commits) {
		tree, err := r.MergeTrees(ctx, r.tree(first(r.commits[id].parents)), r.tree(onto), r.tree(id))
		if err != nil {
			return "", err
		}
		r.commits[onto+">"+id] = fakeCommit{[]string{onto}, tree}
		onto += ">" + id
	}
	return onto, nil
}

// CommitMerge names the merge of M and T "M+T".
func (r *fakeRepo) CommitMerge(_ context.Context, _, tree, mine, theirs string) (string, error) {
	r.commits[mine+"+"+theirs] = fakeCommit{[]string{mine, theirs}, tree}
	return mine + "+" + theirs, nil
}

func (r *fakeRepo) MergeCommits(ctx context.Context, mine, theirs string) (string, error) {
	return r.MergeTrees(ctx, r.Shared(ctx, mine, theirs), mine, theirs)
}

func (r *fakeRepo) MergeTrees(ctx context.Context, base, mine, theirs string) (string, error) {
	old, merged, other := filesOf(r.tree(base)), filesOf(r.tree(mine)), filesOf(r.tree(theirs))
	changed, _ := r.Changed(ctx, base, theirs)
	for _, name := range changed {
		if merged[name] != old[name] && merged[name] != other[name] {
			return "", &local.ConflictError{Files: []string{name}}
		}
		merged[name] = other[name]
	}
	return treeWith(merged), nil
}

func (r *fakeRepo) Changed(_ context.Context, from, to string) ([]string, error) {
	before, after := filesOf(r.tree(from)), filesOf(r.tree(to))
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)))))
	return slices.DeleteFunc(names, func(name string) bool { return before[name] == after[name] }), nil
}

func (r *fakeRepo) Read(_ context.Context, s git.Snapshot) (local.Parts, error) {
	p, ok := r.sealed[s.ID]
	if !ok {
		return p, errors.New("there is no such snapshot")
	}
	p.Snapshot = s
	return p, nil
}

func (r *fakeRepo) Snapshot(_ context.Context, branch, head, staged, files string) (local.Parts, error) {
	tree := r.tree(head)
	p := local.Parts{Head: head, Committed: tree, Staged: cmp.Or(staged, tree), Files: cmp.Or(files, tree)}
	p.Snapshot = git.Snapshot{ID: "snapshot:" + head + p.Staged + p.Files, Branch: branch}
	r.sealed[p.ID] = p
	return p, nil
}

func (r *fakeRepo) Edit(ctx context.Context, p local.Parts, staged, files []local.Entry) (local.Parts, error) {
	for tree, entries := range map[*string][]local.Entry{&p.Staged: staged, &p.Files: files} {
		for _, e := range entries {
			*tree = withEdits(*tree, e.Path+"="+e.ID)
		}
	}
	return r.Snapshot(ctx, p.Branch, p.Head, p.Staged, p.Files)
}

// story is what has happened between a checkout and one there. Snapshots are spelt as for fakeRepo.parts.
type story struct {
	// sent is "" for a checkout that is no copy. sentBefore went to the same copy earlier.
	sent, sentBefore string
	// claimed is what the copy says that it was sent, if that is false.
	claimed      string
	pulls        []pulled
	mine, theirs string
	// asked is that of --branch.
	asked string
	// branches are those here but the one that is checked out, as in "fix=T". pushed is a commit that a remote has.
	branches, pushed              string
	rewritten, stashed, elsewhere string
	busyHere, busyThere           bool
	style                         local.PullStyle
	// apply is --apply.
	apply bool
}

// pulled is an earlier pull. Its result is a snapshot if it landed, and otherwise a commit.
type pulled struct {
	outcome        outcome
	theirs, result string
	undone         bool
}

// scene is the state in which a story ends.
type scene struct {
	pullDecider
	repo *fakeRepo
	mine local.Parts
}

func (s story) play() scene {
	r := newFakeRepo()
	mine, theirs := r.parts(s.mine), r.parts(s.theirs)
	r.branch, r.elsewhere, r.rewritten, r.stashed = mine.Branch, s.elsewhere, strings.Fields(s.rewritten), strings.Fields(s.stashed)
	r.refs["HEAD"], r.refs["refs/remotes/origin/main"] = mine.Head, s.pushed
	r.refs["refs/stash"] = s.stashed
	if mine.Branch != "" {
		r.refs["refs/heads/"+mine.Branch] = mine.Head
	}
	for name, id := range filesOf(s.branches) {
		r.refs["refs/heads/"+name] = id
	}

	d := decider{history: r, to: destination{"me@box", "api"}, askedBranch: s.asked}
	d.there = git.State{Now: theirs.Snapshot, Head: theirs.Head, Token: "latest", Settings: git.Settings{}.Digest()}
	if s.busyThere {
		d.there.Operation = "a rebase"
	}
	for _, sent := range [][2]string{{"earlier", s.sentBefore}, {"latest", s.sent}} {
		if sent[1] != "" {
			p := r.parts(sent[1])
			d.ledger.Sends = append(d.ledger.Sends, send{Account: "me@box", Copy: "api", Token: sent[0], Snapshot: p.Snapshot, Head: p.Head, From: "main"})
			d.there.Sent = r.parts(cmp.Or(s.claimed, sent[1])).Snapshot
		}
	}
	for i, p := range s.pulls {
		done := pull{Source: sourceOf(d.there), Outcome: p.outcome, Number: i + 1, Theirs: r.parts(p.theirs).Snapshot}
		switch p.outcome {
		case landed:
			done.Result = r.parts(cmp.Or(p.result, p.theirs)).Snapshot
		case parked:
			done.Result.ID = p.result
		case offered:
			done.Work = p.result
		}
		if !p.undone {
			r.refs[pullRefs{done.Number}.name(resultRef)] = done.Result.ID
		}
		d.ledger.Pulls = append(d.ledger.Pulls, done)
	}
	puller := pullDecider{decider: d, worktrees: r, theirs: theirs, branch: cmp.Or(s.asked, theirs.Branch), style: s.style, applies: s.apply}
	if s.apply {
		puller.branch = mine.Branch
	}
	return scene{puller, r, mine}
}

// sides finds the base, as a pull does.
func (sc scene) sides(ctx context.Context) (sides, agreement) {
	last := sc.lastAgreement(ctx, sc.mine.Head)
	base, _ := sc.findBase(ctx, sc.mine, last) // only git itself can fail
	return sides{base: base, mine: sc.mine, theirs: sc.theirs}, last
}

// orWhy is result, or else why there is none.
func orWhy(result string, err error) string {
	if conflict, ok := errors.AsType[*local.ConflictError](err); ok {
		return fmt.Sprint("conflict in ", conflict.Files)
	} else if errors.Is(err, local.ErrTangled) {
		return "tangled"
	}
	if errors.Is(err, errNotForward) {
		return "not forward"
	} else if err != nil {
		return err.Error()
	}
	return result
}
