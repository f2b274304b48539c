package transfer

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"aid/launch/internal/filename"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/sshhop/shellword"
)

// offer saves both sides, and returns the error that tells the user how to merge them.
func (p puller) offer(ctx context.Context, s sides, why string) (outcome, error) {
	h, base, mine, theirs := p.Repo.History(), s.base, s.mine, s.theirs
	if err := p.refuseClash(ctx, mine, base.Files, theirs.Files); err != nil {
		return offered, err
	}
	// git merge would overwrite an ignored file unasked.
	if err := p.Repo.CheckWay(ctx, s.sendable.Snapshot, theirs.Snapshot); remote.CodeOf(err) == git.InTheWay {
		return p.refuseInTheWay(ctx, err)
	} else if err != nil {
		return "", err
	}
	if p.sync != nil {
		return offered, p.setAside(ctx, why, "make the two sides agree; or merge by hand, with the line that this prints: "+p.sync.pullLine())
	} else if p.dryRun {
		return offered, p.setAside(ctx, why, "the pull prints a line with which to merge by hand")
	}
	// In a squash, what is merged is an empty commit, by which dl knows that their changes have come.
	merge, merged := "git merge --ff ", theirs
	squash := p.mustSquash(ctx, base, mine.Head)
	if squash {
		merge, merged = "git merge --no-ff ", local.Parts{Head: mine.Head, Committed: mine.Committed, Files: mine.Committed}
	}
	work, err := p.workCommit(ctx, merged, mine.Head)
	if err != nil {
		return "", err
	}
	// git merge would start from the last shared commit. If the base had more than that, as when
	// uncommitted work was sent, it would find false conflicts in what both sides began with.
	shared, err := h.Snapshot(ctx, "", h.Shared(ctx, mine.Head, work), "", "")
	var changes string
	if err == nil && (squash || shared.Files != base.Files) {
		changes, err = h.Change(ctx, base.Files, theirs.Files)
	}
	if err != nil {
		return "", err
	}
	refs, err := p.saveRefs(ctx, map[refName]string{mineRef: s.sendable.ID, workRef: work, changesRef: changes})
	if err != nil {
		return "", err
	}
	if err := p.record(ctx, pull{Outcome: offered, Number: refs.number, Work: work}); err != nil {
		return "", err
	}

	var steps []string
	if !s.sendable.Clean() {
		// git add --all would also take the files that are to stay home.
		steps = append(steps, "git read-tree --reset "+refs.name(mineRef), "git commit --allow-empty -m 'Work in progress'")
	}
	if shared.Head == "" {
		merge += "--allow-unrelated-histories "
	}
	if changes == "" {
		steps = append(steps, merge+refs.name(workRef))
	} else {
		steps = append(steps, merge+"--no-commit --strategy=ours "+refs.name(workRef), "git cherry-pick --no-commit "+refs.name(changesRef))
	}
	// Merging would also remove the files that are outside a sparse checkout, even one with a conflict.
	if p.Repo.IsSparse(ctx) {
		for i, step := range steps {
			steps[i] = strings.Replace(step, "git ", "git -c core.sparseCheckout=false ", 1)
		}
	}
	for i, step := range steps {
		steps[i] = p.member.gitLine(step)
	}
	return offered, refs.refuse(why, "to merge by hand: "+strings.Join(steps, " && "))
}

// switchAndPull is the line that pulls into a branch which is not checked out.
func (p Peer) switchAndPull(ctx context.Context, branch string) string {
	line := p.member.gitLine(shellword.Line([]string{"git", "switch", "--no-overwrite-ignore", branch})) + " && " + p.line("pull")
	if p.Repo.HasEdits(ctx) {
		return p.member.gitLine("git stash --include-untracked") + " && " + line
	}
	return line
}

// refuseInTheWay saves their side, and words an error with the code InTheWay.
func (p puller) refuseInTheWay(ctx context.Context, err error) (outcome, error) {
	theirs := err.Error()
	mine := strings.TrimPrefix(filename.Spelt(filepath.Join(p.Repo.Top, theirs)), filename.Spelt(p.Repo.Top)+"/")
	why := "pulling would overwrite " + listFiles([]string{mine}) + ", which is ignored here or stays home"
	if mine != theirs {
		why += ": " + filename.Clash{A: mine, B: theirs}.String() + differOnlyBySpelling
	}
	return offered, p.setAside(ctx, why, "move it away, and pull again")
}

// refuseNotForward saves their side, and words errNotForward.
func (p puller) refuseNotForward(ctx context.Context) (outcome, error) {
	return offered, p.setAside(ctx, errNotForward.Error(), "pull again with --rebase or --no-rebase")
}

// tense chooses the words for what a pull has done, or for what it would do.
func (p puller) tense(done, would string) string {
	if p.dryRun {
		return would
	}
	return done
}

// summary says what a landing brings.
func (p puller) summary(ctx context.Context, mine, theirs, result local.Parts) string {
	if result.Snapshot == mine.Snapshot {
		return p.nothingNew()
	}
	files, _ := p.Repo.History().Changed(ctx, mine.Files, result.Files) // the pull is done, even if this fails
	text := fmt.Sprintf("%s from %s: %s, %s changed", p.tense("pulled", "would pull"), p.Label, count(p.countBrought(ctx, mine.Head, result.Head), "commit"), count(len(files), "file"))
	if result.ID != theirs.ID {
		text += ", merged with your own work"
	}
	if result.Branch != mine.Branch {
		text += p.tense("; you are now on ", "; you would be on ") + cmp.Or(result.Branch, "no branch") + ", as it is"
	}
	return text
}

// countBrought counts the commits that a branch has gained from there. A merge that the pull made is none of them.
func (p puller) countBrought(ctx context.Context, from, to string) int {
	if p.Repo.History().Contains(ctx, to, p.theirs.Head) {
		to = p.theirs.Head
	}
	return p.Repo.History().CountNew(ctx, to, from)
}

// dropped warns if a branch that has moved no longer has all of its commits.
func (p puller) dropped(ctx context.Context, from, to string) []string {
	n := p.history.CountNew(ctx, from, to)
	if n > 0 && p.style == local.ByRebase { // the user has asked for those to be replayed
		n -= len(p.history.Picked(ctx, to, from))
	}
	if n > 0 {
		return []string{count(n, "commit") + " of this branch had been amended, rebased or dropped there, and " + p.tense("now also here", "would be here too")}
	}
	return nil
}

func (p Peer) nothingNew() string { return "no new commit or edit on " + p.Label }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// listChanges has a line for each file, with the letter that git status would give it.
func listChanges(changes []local.Difference) string {
	var text strings.Builder
	for _, d := range changes {
		letter := "M"
		if !d.From.Exists() {
			letter = "A"
		} else if !d.To.Exists() {
			letter = "D"
		}
		text.WriteString("\n  " + letter + " " + listFiles([]string{d.To.Path}))
	}
	return text.String()
}

// listFiles names the first few of files. One with a control character is quoted, since a workspace may have named it.
func listFiles(files []string) string {
	shown := make([]string, min(len(files), 8))
	for i := range shown {
		if shown[i] = files[i]; strings.ContainsFunc(shown[i], func(c rune) bool { return !strconv.IsPrint(c) }) {
			shown[i] = strconv.Quote(shown[i])
		}
	}
	return git.FirstFew(shown)
}
