package transfer

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// Checkout is the user's checkout, or one of its submodules.
type Checkout struct {
	Repo *local.Repository
	// Path is from the top of the user's checkout, and "" for that itself.
	Path string
}

// Checkouts lists all that a send of repo takes, starting with repo.
func Checkouts(ctx context.Context, repo *local.Repository) ([]Checkout, error) {
	all := []Checkout{{Repo: repo}}
	f, err := Peer{Repo: repo}.findFamily(ctx)
	if f != nil {
		for _, m := range f.members[1:] {
			all = append(all, Checkout{m.Repo, m.path})
		}
	}
	return all, err
}

// Carry returns the patterns as they apply in the checkout. Only one that spells out a submodule's path reaches into it.
func (c Checkout) Carry(patterns []string) (own []string) {
	if c.Path == "" {
		return patterns
	}
	for _, pattern := range patterns {
		plain := strings.TrimPrefix(pattern, "!")
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(plain, "/"), c.Path+"/"); ok && rest != "" {
			own = append(own, strings.TrimSuffix(pattern, plain)+"/"+rest)
		}
	}
	return own
}

// FromTop returns paths in the checkout as paths in the user's.
func (c Checkout) FromTop(files []string) (paths []string) {
	for _, file := range files {
		paths = append(paths, path.Join(c.Path, file))
	}
	return paths
}

// checkAll is Check for the checkout and its submodules.
func (p sender) checkAll(ctx context.Context) error {
	f, err := p.findFamily(ctx)
	if err != nil {
		return err
	} else if f == nil {
		_, err = p.prepareUpload(ctx, p.Carry)
		return err
	} else if err := f.checkNoStrays(); err != nil {
		return err
	}
	f.run(func(m *member) error {
		_, err := sender{Peer: m.Peer}.prepareUpload(ctx, Checkout{Path: m.path}.Carry(p.Carry))
		return err
	})
	return f.failure("send this checkout to " + p.Label)
}

func (f *family) checkNoStrays() error {
	if len(f.strays) == 0 {
		return nil
	}
	return fault.New(fault.NoLaunch, "--here cannot send %s, which is a repository that git submodule has not set up here", listFiles(f.strays[:1])).
		WithHint("if it is meant to be a submodule, run git submodule absorbgitdirs on it; otherwise move it away")
}

// attemptAll is attempt for the checkout and its submodules.
func (p sender) attemptAll(ctx context.Context) (Arrival, error) {
	f, err := p.sentFamily(ctx, p.mayMake)
	if err != nil {
		return Arrival{}, err
	} else if f == nil {
		return p.attempt(ctx)
	} else if err := f.checkNoStrays(); err != nil {
		return Arrival{}, err
	}
	defer f.report()
	defer p.UI.Progress("sending this checkout to " + p.Label)()
	unlock, err := f.lock(ctx)
	if err != nil {
		return Arrival{}, err
	}
	defer unlock()
	if p.Agents != nil {
		agents := p.Agents
		p.Agents = askedOnce{agents, sync.OnceValue(func() []string { return agents.InTurn(ctx) })}
	}
	arrivals := make([]Arrival, len(f.members))
	f.run(func(m *member) (err error) {
		one, arrival := p, &arrivals[slices.Index(f.members, m)]
		one.Peer, one.Carry = m.Peer, Checkout{Path: m.path}.Carry(p.Carry)
		if *arrival, err = one.attempt(ctx); m.isSubmodule() && remote.CodeOf(err) == git.NoCopy {
			m.UI.Warn("nothing is sent, since it has been moved or removed on " + p.Label + "; to bring that change here: " + p.line("pull"))
			return nil
		}
		return err
	})
	return f.joinArrivals(ctx, arrivals)
}

// askedOnce lists the sessions once for a whole family.
type askedOnce struct {
	Agents
	folders func() []string
}

func (a askedOnce) InTurn(context.Context) []string { return a.folders() }

// joinArrivals returns the arrival of the user's checkout, which is behind if any submodule is.
func (f *family) joinArrivals(ctx context.Context, arrivals []Arrival) (Arrival, error) {
	whole := arrivals[0]
	whole.Behind = nil
	for i, m := range f.members {
		one := arrivals[i]
		if whole.Behind == nil && !errors.Is(one.Behind, errHeldBack) {
			whole.Behind = m.locate(one.Behind)
		}
		if !m.isSubmodule() {
			continue
		}
		whole.ahead, whole.merged = whole.ahead || one.ahead, whole.merged || one.merged
		for _, remark := range one.remarks {
			whole.remarks = append(whole.remarks, m.prefix()+remark)
		}
		if one.Made {
			whole.submodules = append(whole.submodules, "sent the submodule "+listFiles([]string{m.path})+" to "+m.Label)
		} else if one.before != one.after {
			whole.submodules = append(whole.submodules, m.prefix()+m.pushSummary(ctx, one))
		}
	}
	// The caller tries again after these, so they keep their codes.
	for _, m := range f.members {
		if code := remote.CodeOf(m.err); errors.Is(m.err, ErrInTurn) || code == git.Changed || code == git.Edited {
			if m.isSubmodule() && code == git.Edited {
				return whole, &remote.Error{Code: code, Reason: path.Join(m.path, m.err.Error())}
			}
			return whole, m.err
		}
	}
	return whole, f.failure("send this checkout to " + f.members[0].Label)
}

// topOf returns the copy of the user's checkout, given the member's own.
func (m *member) topOf(folder string) string {
	if !m.isSubmodule() {
		return folder
	}
	return strings.TrimSuffix(folder, "/"+m.path)
}

// planInFamily is planUpdate for a checkout that may be a submodule, or have some.
func (p sender) planInFamily(ctx context.Context, mine upload, there git.State, l ledger) (_ update, err error) {
	m, idle := p.member, false
	if m == nil {
		return p.planUpdate(ctx, mine, there, l)
	}
	if m.isSubmodule() {
		if m.parent.informed.wait(); m.parent.given.ID == "" {
			return update{}, errHeldBack
		}
		if mine, idle, err = p.followGitlinks(ctx, mine, there); err != nil {
			return update{}, err
		}
	}
	m.informed.raise(func() { m.given, m.isTip = mine.Parts, mine.isTip })
	if idle {
		return update{mine: mine, there: there}, nil
	}
	return p.planUpdate(ctx, mine, there, l)
}

// followGitlinks adds to a submodule's upload the commits that its superproject's names. If that is a branch which is
// not checked out here, the upload is just the commit that the branch names. idle means that there is nothing to send.
func (p sender) followGitlinks(ctx context.Context, mine upload, there git.State) (_ upload, idle bool, err error) {
	m, h := p.member, p.Repo.History()
	above := m.parent.given
	var commits []string
	for _, tree := range slices.Compact([]string{above.Committed, above.Staged}) {
		commit := m.parent.Repo.History().Gitlink(ctx, tree, m.gitlink)
		switch {
		case commit == "" || slices.Contains(commits, commit):
		case h.Contains(ctx, mine.Head, commit):
			commits = append(commits, commit)
		case p.maySendGitlink(ctx, commit):
			commits = append(commits, commit)
			mine.refs = append(mine.refs, git.Kept(commit))
			// The settings' digest then differs, so the commit goes even if nothing else has changed.
			mine.settings.Gitlinks = append(mine.settings.Gitlinks, commit)
		default:
			p.UI.Warn("the superproject names the commit " + commit[:12] + ", which is not sent, since it is not checked out here and no remote has it")
		}
	}
	if !m.parent.isTip {
		return mine, false, nil
	}
	mine.isTip, mine.held = true, nil
	if len(commits) == 0 {
		mine.carried = local.Carried{}
		return mine, true, nil
	}
	if commits[0] != mine.Head {
		mine.Branch, mine.from = "", ""
	}
	mine.Parts, err = h.Snapshot(ctx, mine.Branch, commits[0], "", "")
	return mine, there.Now.ID != "" && h.CountNew(ctx, commits[0], there.Has...) == 0, err
}

// maySendGitlink reports whether a commit has come from a remote or a workspace. A workspace can
// write a gitlink, so that alone must not send a commit that only this machine has.
func (p sender) maySendGitlink(ctx context.Context, commit string) bool {
	private, err := p.Repo.History().Commits(ctx, []string{commit}, "--remotes", "--glob="+local.PullRefs, "--glob="+gitlinkRefs)
	return err == nil && len(private) == 0 && len(p.Repo.Objects().Lacks(ctx, "", []string{commit})) == 0
}

// awaitSubmodules returns once they have fetched all that they will. git needs their commits to merge gitlinks.
func (m *member) awaitSubmodules() {
	if m != nil {
		for _, child := range m.children {
			child.checked.wait()
		}
	}
}

// agreeOn waits for all members' plans, and returns next, or a refusal if any of them is one.
// A new submodule's copy also waits for its superproject's, in which it is to lie.
func (m *member) agreeOn(next update) (update, error) {
	if m == nil {
		return next, nil
	}
	m.checked.raise(func() { m.refuses = next.refusal != nil })
	err := m.agree()
	isNew := next.there.Now.ID == ""
	if err == nil && isNew && m.isSubmodule() {
		if m.parent.finished.wait(); m.parent.err != nil {
			err = errHeldBack
		}
	}
	if err != nil && isNew {
		return next, err
	} else if err != nil && next.refusal == nil {
		next.result, next.refusal = local.Parts{}, err
	}
	return next, nil
}
