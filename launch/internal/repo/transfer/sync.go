package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// Sync pushes and pulls for dl sync, which nobody watches. It says only what has changed, and saves nothing
// for a transfer that is refused, since that is tried again after each edit.
type Sync struct {
	peer Peer
	how  Sending
	// tell is for what has changed. The peer's own UI says each thing once.
	tell UI
	// branch is the one here that is kept current.
	branch string
}

// ErrInTurn is the error for a push that would change files in the middle of an agent's turn.
var ErrInTurn = errors.New("an agent there is in a turn")

// NewSync is for the branch that is checked out here.
func (p Peer) NewSync(ctx context.Context, how Sending) *Sync {
	s := &Sync{peer: p, how: how, tell: p.UI, branch: p.Repo.Branch(ctx)}
	s.peer.UI, s.peer.Checkout = &onceUI{UI: p.UI}, nil
	if how.Agents != nil {
		s.how.Agents = impatient{how.Agents}
	}
	return s
}

// FindCopy returns the folder of the copy, which must exist.
func (p Peer) FindCopy(ctx context.Context) (string, error) {
	there, err := p.open(ctx)
	return there.Dir, p.explain("open the copy on "+p.Label, err)
}

// Carried lists the files and folders that are sent though git may ignore them.
func (s *Sync) Carried() []string {
	l, _ := readLedger(s.peer.Repo) // a transfer reports a damaged ledger
	return l.carriedRoots()
}

// Push is Peer.Push, but fails with ErrInTurn where that would wait.
func (s *Sync) Push(ctx context.Context) error {
	if err := s.checkBranch(ctx); err != nil {
		return err
	}
	arrival, err := sender{Peer: s.peer, Sending: s.how}.send(ctx)
	s.peer.noteAll(arrival.remarks)
	if err = cmp.Or(err, arrival.Behind); err == nil && arrival.before != arrival.after {
		s.tell.Note(s.peer.pushSummary(ctx, arrival))
	}
	for _, summary := range arrival.submodules {
		s.tell.Note(summary)
	}
	return err
}

// Pull brings the work into the checkout, or else fails. A copy for another branch has its work applied to this one.
func (s *Sync) Pull(ctx context.Context) error {
	p := s.peer
	if err := s.checkBranch(ctx); err != nil {
		return err
	}
	_, err := pullAll(ctx, p, PullOptions{Apply: s.applies(), sync: s})
	var checkouts []Checkout
	if err == nil {
		checkouts, err = Checkouts(ctx, p.Repo)
	}
	for _, c := range checkouts {
		err = cmp.Or(err, forgetSynced(ctx, c.Repo, p.Label))
	}
	return p.explain("pull from "+p.Label, err)
}

func (s *Sync) applies() bool { return s.peer.Branch != "" && s.peer.Branch != s.branch }

// pullLine is the command line that pulls as s does.
func (s *Sync) pullLine() string {
	if s.applies() {
		return s.peer.line("pull", "--apply")
	}
	return s.peer.line("pull")
}

// pulled is told of a pull that has changed the checkout, or one of its submodules.
func (s *Sync) pulled(m *member, summary string, result git.Snapshot) {
	if m.isSubmodule() {
		summary = m.prefix() + summary
	} else {
		s.branch = result.Branch
	}
	s.tell.Note(summary)
}

// checkBranch keeps a rebase here, or a look at another branch, from reaching the agent.
func (s *Sync) checkBranch(ctx context.Context) error {
	switch now := s.peer.Repo.Branch(ctx); {
	case now == s.branch:
		return nil
	case s.branch == "": // it began during a rebase
		s.branch = now
		return nil
	case now == "":
		return fault.New(fault.Failed, "this checkout is on no branch, as during a rebase").WithHint("finish that, or return to " + s.branch)
	default:
		return fault.New(fault.Failed, "this checkout has left %s for %s", s.branch, now).WithHint("switch back; or start dl sync again, to have the copy follow")
	}
}

// keptSyncs is how many of a sync's latest pulls keep their refs and their records, and so can be undone.
const keptSyncs = 10

// forgetSynced deletes the refs and the records of the older ones. The files that they replaced stay saved.
func forgetSynced(ctx context.Context, repo *local.Repository, label string) error {
	if l, err := readLedger(repo); err != nil || len(l.staleSyncs(label)) == 0 {
		return err
	}
	return ledgerFile(repo).Update(ctx, func(l *ledger) error {
		stale := l.staleSyncs(label)
		l.Pulls = slices.DeleteFunc(l.Pulls, func(done pull) bool { return slices.Contains(stale, done) })
		refs, err := repo.History().Refs(ctx, local.PullRefs)
		if err != nil {
			return err
		}
		// A pull that finds all as the one before did shares that one's refs.
		return repo.History().Delete(ctx, slices.DeleteFunc(refs, func(ref git.Ref) bool {
			owns := func(done pull) bool { return done.Number == numberOf(ref) }
			return !slices.ContainsFunc(stale, owns) || slices.ContainsFunc(l.Pulls, owns)
		}))
	})
}

// staleSyncs leaves out the last pull from a copy that was removed, whose refs may be all that is left of its work.
func (l ledger) staleSyncs(label string) []pull {
	synced := slices.DeleteFunc(slices.Clone(l.Pulls), func(done pull) bool { return done.Synced != label || done.Final })
	return synced[:max(len(synced)-keptSyncs, 0)]
}

// impatient is Agents for a push that does not wait.
type impatient struct{ Agents }

func (impatient) AwaitTurns(context.Context, string) error { return ErrInTurn }

// onceUI says each thing only the first time.
type onceUI struct {
	UI
	said sync.Map
}

func (u *onceUI) isNew(msg string) bool {
	_, said := u.said.LoadOrStore(msg, true)
	return !said
}

func (u *onceUI) Note(msg string) {
	if u.isNew(msg) {
		u.UI.Note(msg)
	}
}

func (u *onceUI) Warn(msg string) {
	if u.isNew(msg) {
		u.UI.Warn(msg)
	}
}

func (u *onceUI) Progress(msg string) func() {
	if u.isNew(msg) {
		return u.UI.Progress(msg)
	}
	return func() {}
}
