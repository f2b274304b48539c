package transfer

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/shellword"
)

// offer saves both sides, and returns the error that tells the user how to merge them.
func (p puller) offer(ctx context.Context, base, mine local.Parts, why string) (outcome, error) {
	h := p.history
	// git merge would overwrite an ignored file unasked.
	if err := p.Repo.CheckWay(ctx, p.theirs.Snapshot); codeOf(err) == git.InTheWay {
		refs, failure := p.keep(ctx, nil)
		if failure != nil {
			return "", failure
		}
		return offered, refs.refuseOverwrite(err)
	} else if err != nil {
		return "", err
	}
	work, err := p.workCommit(ctx, mine.Head)
	if err != nil {
		return "", err
	}
	// git merge would start from the last shared commit. If the base had more than that, as when
	// uncommitted work was sent, it would find false conflicts in what both sides began with.
	shared, err := h.Snapshot(ctx, "", h.Shared(ctx, mine.Head, work), "", "")
	var changes string
	if err == nil && shared.Files != base.Files {
		changes, err = h.Change(ctx, base.Files, p.theirs.Files)
	}
	if err != nil {
		return "", err
	}
	refs, err := p.keep(ctx, map[refName]string{mineRef: mine.ID, workRef: work, changesRef: changes})
	if err != nil {
		return "", err
	}
	if err := p.record(ctx, pull{Outcome: offered, Number: refs.number, Work: work}); err != nil {
		return "", err
	}

	var steps []string
	if !mine.Clean() {
		steps = append(steps, "git add --all", "git commit --allow-empty -m 'Work in progress'")
	}
	merge := "git merge --ff "
	if shared.Head == "" {
		merge += "--allow-unrelated-histories "
	}
	if changes == "" {
		steps = append(steps, merge+refs.name(workRef))
	} else {
		steps = append(steps, merge+"--no-commit --strategy=ours "+refs.name(workRef), "git cherry-pick --no-commit "+refs.name(changesRef))
	}
	return offered, refs.refuse(why, "to merge by hand: "+strings.Join(steps, " && "))
}

// undoLine is the git line that takes the checkout from result back to mine. It keeps
// later edits to other files, and stops at one to a file that the pull changed.
func (r pullRefs) undoLine(mine, result local.Parts) string {
	before, after := r.name(mineRef), r.name(resultRef)
	forget := r.forgetResult()
	if mine.Clean() && result.Clean() && mine.Branch == result.Branch && mine.Head != "" {
		return "git reset --keep " + before + "~2" + forget
	}
	var steps []string
	if result.Staged != result.Files {
		steps = append(steps, "git read-tree --reset "+after)
	}
	steps = append(steps, "git update-index -q --refresh", "git read-tree -mu "+after+" "+before)
	switch {
	case mine.Branch == "" && result.Branch != "":
		steps = append(steps, "git update-ref --no-deref HEAD "+before+"~2")
	case mine.Branch != result.Branch:
		steps = append(steps, "git symbolic-ref HEAD "+shellword.Quote("refs/heads/"+mine.Branch))
	case mine.Head == "" && result.Head != "":
		steps = append(steps, "git update-ref -d HEAD")
	case mine.Head != result.Head:
		steps = append(steps, "git reset --soft "+before+"~2")
	}
	if mine.Staged != mine.Files {
		steps = append(steps, "git read-tree --reset "+before+"~1")
	}
	return strings.Join(steps, " && ") + forget
}

// forgetResult ends each line that undoes a pull. It tells dl that the work is to be pulled again.
func (r pullRefs) forgetResult() string { return " && git update-ref -d " + r.name(resultRef) }

// summary says what a pull that has landed has brought.
func (p puller) summary(ctx context.Context, mine, result local.Parts) string {
	if result.Snapshot == mine.Snapshot {
		return p.nothingNew()
	}
	files, _ := p.history.Changed(ctx, mine.Files, result.Files) // the pull is done, even if this fails
	text := fmt.Sprintf("pulled from %s: %s, %s changed", p.Label, count(p.history.CountNew(ctx, mine.Head, p.theirs.Head), "commit"), count(len(files), "file"))
	if result.ID != p.theirs.ID {
		text += ", merged with your own work"
	}
	if result.Branch != mine.Branch {
		text += "; you are now on " + cmp.Or(result.Branch, "no branch") + ", as it is"
	}
	return text
}

// surprises lists what a pull that has landed has done that its summary does not suggest.
func (p puller) surprises(ctx context.Context, base, mine, result local.Parts) (warnings []string) {
	h := p.history
	if result.Branch == mine.Branch {
		warnings = p.dropped(ctx, mine.Head, result.Head)
	}
	if n := h.CountNew(ctx, mine.Head, base.Head); n > 0 && h.Contains(ctx, result.Head, base.Head) {
		warnings = append(warnings, "the work there builds on "+count(n, "commit")+" that you had since amended, rebased or dropped; your history has that again")
	}
	if files := p.Repo.Exposed(ctx, mine.Files, result.Files); len(files) > 0 {
		warnings = append(warnings, "git no longer ignores "+git.FirstFew(files)+", so the next --here would send that")
	}
	return warnings
}

// dropped warns if a branch that has moved no longer has all of its commits.
func (p puller) dropped(ctx context.Context, from, to string) []string {
	if n := p.history.CountNew(ctx, to, from); n > 0 {
		return []string{count(n, "commit") + " of this branch had been amended, rebased or dropped there, and now also here"}
	}
	return nil
}

func (p puller) nothingNew() string { return "no new commit or edit on " + p.Label }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
