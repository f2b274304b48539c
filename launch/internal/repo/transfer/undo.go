package transfer

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/sshhop/shellword"
)

// undo is what it takes to undo a pull.
type undo struct {
	// Label is the peer's, and Worktree git's name for the checkout in which the pull ran.
	Label    string `json:"label"`
	Worktree string `json:"worktree,omitempty"`
	// To is the checkout before the pull, or the commit of the branch that it moved.
	To git.Snapshot `json:"to"`
	// Saved names the folder with the files that it replaced.
	Saved string `json:"saved,omitempty"`
	// Started is as in Peer. One pull has the same in the ledgers of a checkout and of its submodules.
	Started int64 `json:"started,omitempty"`
}

func (p puller) undoTo(before git.Snapshot, saved string) undo {
	return undo{Label: p.Label, Worktree: p.Repo.Worktree(), To: before, Saved: saved, Started: p.started}
}

func (p Peer) howToUndo() string { return "to undo that: " + p.line("pull", "--undo") }

// Undo takes back the latest pull from the peer that stands, so that its work counts as not pulled.
// It needs no connection, and refuses if a later edit or commit would be lost.
func (p Peer) Undo(ctx context.Context) error {
	return p.explain("undo the pull from "+p.Label, undoAll(ctx, p))
}

// UndoLatest is Undo for a peer that has no Label: it takes back the latest pull from anywhere, or with a Branch the latest for that.
func (p Peer) UndoLatest(ctx context.Context) error {
	l, err := readLedger(p.Repo)
	if err != nil {
		return err
	}
	for _, done := range slices.Backward(l.Pulls) {
		p.Label = done.Undo.Label
		fits := p.Label != "" && (p.Branch == "" || strings.HasSuffix(p.Label, " ("+p.Branch+")"))
		if fits && done.Undo.Worktree == p.Repo.Worktree() && !done.undone(ctx, p.Repo.History()) {
			return p.Undo(ctx)
		}
	}
	return fault.New(fault.Failed, "there is no pull to undo in this checkout").WithHint("git for-each-ref " + local.PullRefs + " lists what the pulls have saved")
}

// undoer has the steps of Undo.
type undoer struct{ Peer }

func (p undoer) undo(ctx context.Context) error {
	h := p.Repo.History()
	l, err := readLedger(p.Repo)
	if err != nil {
		return err
	}
	i := p.lastStanding(ctx, l)
	if i < 0 {
		return fault.New(fault.Failed, "there is no pull from %s to undo in this checkout", p.Label).
			WithHint("name the workspace and the branch as that pull did; git for-each-ref " + local.PullRefs + " lists what the pulls have saved")
	}
	// Once the files may change, a signal must not keep that from being recorded and said.
	ctx = context.WithoutCancel(ctx)
	done := l.Pulls[i]
	if done.Outcome == parked {
		err = p.undoParked(ctx, done)
	} else {
		err = p.undoLanded(ctx, done)
	}
	if err != nil {
		return err
	}
	// A later pull from there changed nothing, but vouches for the same work.
	for _, later := range l.Pulls[i:] {
		if later.Source == done.Source && later.Outcome == done.Outcome && later.Result.ID != "" && !later.undone(ctx, h) {
			if err := p.markUndone(ctx, later); err != nil {
				return err
			}
		}
	}
	if err := p.undoInSends(ctx, done); err != nil {
		return err
	}
	p.UI.Note("undid the pull from " + p.Label + "; the next dl pull brings that work again")
	return nil
}

// undoInSends takes a pull's work out of the records of the later sends to its copy. That
// work would otherwise count as this side's own, and the next push would delete it there.
func (p undoer) undoInSends(ctx context.Context, done pull) error {
	h := p.Repo.History()
	result, before := local.Parts{Head: done.Result.ID}, local.Parts{Head: done.Undo.To.ID}
	var err error
	if done.Outcome == landed {
		result, _ = h.Read(ctx, done.Result) // undoLanded has just read both
		before, _ = h.Read(ctx, done.Undo.To)
	} else if before, err = h.Snapshot(ctx, "", before.Head, "", ""); err != nil {
		return err
	}
	return ledgerFile(p.Repo).Update(ctx, func(l *ledger) error {
		for i, s := range l.Sends {
			if s.destination().String() != done.From || s.After < done.Number || s.Head != result.Head {
				continue
			}
			less := before
			if sent, err := h.Read(ctx, s.standing().Snapshot); err == nil && done.Outcome == landed {
				if _, reversed, err := reversal(ctx, h, sent, result, before); err == nil {
					less = reversed
				}
			}
			if s.Undone = (git.Snapshot{ID: less.ID, Branch: s.standing().Branch}); before.Branch != result.Branch {
				s.Undone.Branch, s.From = before.Branch, before.Branch
			}
			s.Head = before.Head
			l.Sends[i] = s
		}
		return nil
	})
}

// lastStanding returns the index of the pull to undo, or -1.
func (p undoer) lastStanding(ctx context.Context, l ledger) int {
	for i, done := range slices.Backward(l.Pulls) {
		if done.Undo.Label == p.Label && done.Undo.Worktree == p.Repo.Worktree() && !done.undone(ctx, p.Repo.History()) {
			return i
		}
	}
	return -1
}

func (p undoer) markUndone(ctx context.Context, done pull) error {
	if done.Expired {
		return updatePulls(ctx, p.Repo, func(record *pull) { record.Undone = record.Undone || *record == done })
	}
	refs := pullRefs{done.Number}
	return p.Repo.History().Rename(ctx, git.Ref{Name: refs.name(resultRef), ID: done.Result.ID}, refs.name(undoneRef))
}

func (p undoer) undoParked(ctx context.Context, done pull) error {
	h, to := p.Repo.History(), done.Undo.To
	folder, err := p.Repo.CheckoutOf(ctx, to.Branch)
	switch {
	case err != nil:
		return err
	case folder != "":
		return cannotUndo(done, branchRef, "the branch "+to.Branch+" is checked out in "+folder)
	case h.Tip(ctx, to.Branch) != done.Result.ID:
		return cannotUndo(done, branchRef, "the branch "+to.Branch+" has moved since")
	}
	if err := p.member.agree(); err != nil {
		return err
	}
	return h.Move(ctx, to.Branch, done.Result.ID, to.ID)
}

// undoLanded changes only what the pull changed, so later work on other files stays.
func (p undoer) undoLanded(ctx context.Context, done pull) error {
	h := p.Repo.History()
	here, err := p.settleAndLook(ctx)
	if err != nil {
		return err
	}
	var now, result, before local.Parts
	for parts, snapshot := range map[*local.Parts]git.Snapshot{&now: here.Now, &result: done.Result, &before: done.Undo.To} {
		if *parts, err = h.Read(ctx, snapshot); err != nil {
			return err
		}
	}
	if now.Head != result.Head || now.Branch != result.Branch || here.Operation != "" ||
		before.Branch != result.Branch && before.Branch != "" && h.Tip(ctx, before.Branch) != before.Head {
		return cannotUndo(done, mineRef, "there has been a commit, a merge or a change of branch since")
	}
	from, to, err := reversal(ctx, h, now, result, before)
	if why := whyUnmerged(err); why != "" {
		return cannotUndo(done, mineRef, "a file that it changed has been staged since")
	} else if err != nil {
		return err
	}
	// What a filter strips, such as a notebook's outputs, may be newer than the pull.
	differences, _ := h.Differences(ctx, from.Files, to.Files) // reversal has just read them
	converted := slices.ContainsFunc(differences, func(d local.Difference) bool { return p.Repo.HasFile(d.From.Path) && !p.Repo.HasBytes(d.From) })
	saved, notes, err := p.change(ctx, from.Snapshot, to.Snapshot, done.Undo.Saved)
	fault.WarnAll(p.UI, notes)
	if err == nil && converted {
		p.UI.Note("git does not show all that the pulled files held; as they were just now, they are in " + shellword.Quote(filepath.Join(p.Repo.GitDir, "dl.v1", "saved.v1", saved)))
	}
	if code := remote.CodeOf(err); code == git.Edited || code == git.InTheWay {
		return cannotUndo(done, mineRef, listFiles([]string{err.Error()})+" has been edited since")
	}
	return err
}

// reversal returns the landing that undoes the step from before to result. from has the pull's own version
// of each file that it changed, so the landing refuses if that is no longer on disk.
func reversal(ctx context.Context, h local.History, now, result, before local.Parts) (from, to local.Parts, err error) {
	differences, err := h.Differences(ctx, result.Files, before.Files)
	if err != nil {
		return from, to, err
	}
	var pulled, original []local.Entry
	for _, d := range differences {
		pulled, original = append(pulled, d.From), append(original, d.To)
	}
	if from, err = h.Edit(ctx, now, nil, pulled); err != nil {
		return from, to, err
	}
	if to, err = h.Edit(ctx, now, nil, original); err != nil {
		return from, to, err
	}
	staged, err := h.MergeTrees(ctx, result.Staged, now.Staged, before.Staged)
	if err != nil {
		return from, to, err
	}
	to, err = h.Snapshot(ctx, before.Branch, before.Head, staged, to.Files)
	return from, to, err
}

func cannotUndo(done pull, before refName, why string) error {
	where := pullRefs{done.Number}.name(before)
	if done.Expired {
		where = "the commit " + done.Undo.To.ID
	}
	return fault.New(fault.Failed, "cannot undo that pull: %s; nothing was changed", why).
		WithHint("what you had before it is in " + where)
}
