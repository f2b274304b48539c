package transfer

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/sshhop/shellword"
)

// gitlinkRefs is the folder of refs with which a submodule keeps the commits that pulled gitlinks name.
const gitlinkRefs = "refs/dl-gitlink"

// pullAll is fetchAndApply for the checkout and its submodules.
func pullAll(ctx context.Context, p Peer, options PullOptions) (hasAll bool, _ error) {
	p.started = time.Now().UnixNano()
	f, err := p.sentFamily(ctx, false)
	if err != nil {
		return false, err
	} else if f == nil {
		return fetchAndApply(ctx, p, options)
	}
	done := p.UI.Progress("fetching the work on " + p.Label)
	unlock, err := f.lock(ctx)
	if err != nil {
		done()
		return false, err
	}
	defer unlock()
	f.run(func(m *member) (err error) {
		if !m.isSubmodule() {
			hasAll, err = fetchAndApply(ctx, m.Peer, options)
			return err
		}
		own := options
		own.Apply = false // that is about the superproject's branch
		if _, err = fetchAndApply(ctx, m.Peer, own); remote.CodeOf(err) == git.NoCopy {
			m.park()
			return nil
		}
		return err
	})
	done()
	err = f.failure("pull from " + p.Label)
	f.reportPull(err != nil)
	return hasAll && err == nil, err
}

// reportPull is report, but says only once how to undo the pull, or that it brought nothing.
func (f *family) reportPull(failed bool) {
	top := f.members[0]
	undo, changed, news := top.howToUndo(), false, false
	for _, m := range f.members {
		changed = m.said.drop(undo) || changed
		if m.isSubmodule() {
			m.said.drop(top.nothingNew())
			news = news || len(m.said.notes) > 0
		}
	}
	if news || failed {
		top.said.drop(top.nothingNew())
	}
	if f.report(); changed {
		f.ui.Note(undo)
	}
}

// applyInFamily is apply for a checkout that may be a submodule, or have some. A submodule's files change only if its superproject's may.
func (p puller) applyInFamily(ctx context.Context) (outcome, error) {
	m := p.member
	if m == nil {
		return p.apply(ctx)
	}
	named, err := p.gitlinksBrought(ctx)
	if err != nil {
		return "", err
	}
	m.informed.raise(func() { m.given, m.named = p.theirs, named })
	if m.isSubmodule() {
		m.parent.informed.wait()
		err = p.fetchGitlinks(ctx)
	}
	m.stocked.raise(func() {})
	if err != nil {
		return "", err
	}
	// git needs the submodules' commits to merge gitlinks.
	for _, child := range m.children {
		child.stocked.wait()
	}
	if !m.isSubmodule() {
		return p.apply(ctx)
	}
	if m.parent.checked.wait(); !m.parent.refuses && !m.parent.parks {
		return p.apply(ctx)
	}
	m.park()
	result, err := p.keepWithoutLanding(ctx)
	if err == nil && m.parent.refuses {
		err = errHeldBack
	}
	return result, err
}

// gitlinksBrought lists the gitlinks in their new commits and in their index.
func (p puller) gitlinksBrought(ctx context.Context) ([]local.Difference, error) {
	h := p.Repo.History()
	if len(p.member.children) == 0 {
		return nil, nil
	}
	commits, err1 := h.Commits(ctx, []string{p.theirs.Head}, "HEAD", "--branches", "--remotes")
	committed, err2 := h.Introduced(ctx, commits)
	staged, err3 := h.Differences(ctx, p.theirs.Committed, p.theirs.Staged)
	return slices.DeleteFunc(append(committed, staged...), func(d local.Difference) bool { return !d.To.IsGitlink() }), errors.Join(err1, err2, err3)
}

// fetchGitlinks keeps under refs the commits of a submodule that its superproject's work names. It fetches those
// that the copy's HEAD has left behind, which takes a round trip each, and names one that the copy lacks too.
func (p puller) fetchGitlinks(ctx context.Context) error {
	m, h, objects := p.member, p.Repo.History(), p.Repo.Objects()
	var commits []string
	for _, d := range m.parent.named {
		if d.To.Path == m.gitlink && !slices.Contains(commits, d.To.ID) {
			commits = append(commits, d.To.ID)
		}
	}
	if p.dryRun {
		return nil
	}
	for _, commit := range commits {
		if len(objects.Lacks(ctx, "", []string{commit})) > 0 {
			if err := p.fetchCommit(ctx, commit); ctx.Err() != nil {
				return err
			} else if err != nil {
				p.UI.Warn("the superproject's work names the commit " + commit[:12] + ", which cannot be had from " + p.Label + ": " + err.Error())
				continue
			}
		} else if !h.Contains(ctx, p.theirs.Head, commit) {
			continue // it was here before, and is not to count as theirs
		}
		if ref := (git.Ref{Name: gitlinkRefs + "/" + commit, ID: commit}); h.Resolve(ctx, ref.Name) == "" {
			if err := h.Create(ctx, []git.Ref{ref}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p puller) fetchCommit(ctx context.Context, commit string) error {
	objects := p.Repo.Objects()
	known, err := objects.Known(ctx, []string{p.theirs.ID})
	if err == nil {
		err = git.ReadObjects(ctx, p.pipe, p.there.Dir, []string{commit}, known, func(pack io.Reader) error { return objects.Store(ctx, pack) })
	}
	if err != nil {
		return err
	}
	return objects.CheckWhole(ctx, []string{commit})
}

// keepWithoutLanding saves a submodule's work under a ref. It records no pull, so the first that lands brings all of it.
func (p puller) keepWithoutLanding(ctx context.Context) (outcome, error) {
	if known, _ := p.lastKnown(ctx); known.ID == p.theirs.ID || p.dryRun {
		return "", nil
	}
	refs, err := p.saveRefs(ctx, nil)
	if err != nil {
		return "", err
	}
	if !p.member.parent.refuses {
		p.UI.Note("its work is in " + refs.name(theirsRef) + "; a pull checks it out once the superproject is on that branch")
	}
	return parked, nil
}

// park notes that the member's files stay as they are, and so those of its submodules.
func (m *member) park() {
	if m != nil {
		m.parks = true
	}
}

// change is local.Repository.Change, once all members of a family have found that they can change.
func (p Peer) change(ctx context.Context, from, to git.Snapshot, originals string) (saved string, notes []string, err error) {
	if p.member != nil {
		if err = p.Repo.CheckChange(ctx, from, to, originals); err == nil {
			err = p.member.agree()
		}
		if err != nil {
			return "", nil, err
		}
	}
	return p.Repo.Change(ctx, from, to, originals)
}

// vetGitlinks refuses work that would make a submodule of another repository of the user's, and so have it sent.
// With warn, it names the submodules that the work adds or removes, since a pull neither clones nor deletes a repository.
func (p puller) vetGitlinks(ctx context.Context, differences []local.Difference, warn bool) error {
	if !slices.ContainsFunc(differences, func(d local.Difference) bool { return d.From.IsGitlink() != d.To.IsGitlink() }) {
		return nil
	}
	submodules, err := p.Repo.Submodules(ctx)
	if err != nil {
		return err
	}
	for _, d := range differences {
		file := d.To.Path
		isOne := slices.ContainsFunc(submodules, func(sub local.Submodule) bool { return file == sub.Path })
		added := d.To.IsGitlink() && !d.From.IsGitlink() && !isOne
		switch name := listFiles([]string{file}); {
		case added && p.Repo.HasRepositoryAt(file):
			return p.setAside(ctx, "the work there makes a submodule of "+name+", which is another repository here", "move it away, and pull again")
		case warn && added && p.Repo.History().Gitlink(ctx, "HEAD", file) == "":
			p.UI.Warn("the work there adds the submodule " + name + ", whose folder stays empty here; check its URL in .gitmodules, run this and pull again: " + p.howToCheckOut(file))
		case warn && isOne && d.From.IsGitlink() && !d.To.Exists():
			p.UI.Warn("the work there removes or moves the submodule " + name + "; its folder stays here, for you to move or delete")
		}
	}
	return nil
}

// howToCheckOut is the line that clones a new submodule. If only the workspace has the commit that its
// gitlink names, the first command fails and checks out no file, which a pull would take for deletions.
func (p puller) howToCheckOut(folder string) string {
	if p.Repo.Subdirectory != "" || strings.ContainsAny(folder, `*?[\:`) {
		folder = ":(top,literal)" + folder
	}
	update := func(flags ...string) string {
		return p.member.gitLine(shellword.Line(slices.Concat([]string{"git", "submodule", "update"}, flags, []string{"--", folder})))
	}
	return update("--init") + " || " + update("--remote", "--force")
}

// undoAll is undo for the checkout and its submodules: in each that the latest pull has changed.
func undoAll(ctx context.Context, p Peer) error {
	f, err := p.findFamily(ctx)
	if err != nil {
		return err
	} else if f == nil {
		return undoer{p}.undo(ctx)
	}
	var latest int64
	started := map[*member]int64{}
	for _, m := range f.members {
		l, err := readLedger(m.Repo)
		if err != nil {
			return err
		}
		if i := (undoer{m.Peer}).lastStanding(ctx, l); i >= 0 {
			started[m] = l.Pulls[i].Undo.Started
			latest = max(latest, started[m])
		}
	}
	if len(started) == 0 {
		return undoer{p}.undo(ctx)
	}
	f.run(func(m *member) error {
		if at, ok := started[m]; !ok || at != latest {
			return nil
		}
		return undoer{m.Peer}.undo(ctx)
	})
	f.report()
	return f.failure("undo the pull from " + p.Label)
}

// withoutMembers drops from the other work that of the submodules which pull for themselves.
func (m *member) withoutMembers(found []git.OtherWork) []git.OtherWork {
	return slices.DeleteFunc(found, func(work git.OtherWork) bool {
		return work.Kind == git.InSubmodule && m != nil && slices.ContainsFunc(m.children, func(child *member) bool {
			child.informed.wait()
			return child.given.ID != "" && strings.HasPrefix(work.Place+"/", child.gitlink+"/")
		})
	})
}
