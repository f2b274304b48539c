package transfer

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/sshhop/shellword"
)

// family is a checkout and all of its submodules, for one run of a verb. Each is a Peer with its own
// ledger and copy. They take the verb's usual steps side by side, and none writes until all have checked.
type family struct {
	// members starts with the user's checkout, and has each superproject before its submodules.
	members []*member
	// strays are the repositories at gitlinks that the user has not set up as submodules.
	strays []string
	ui     UI
	// copy is that of the user's checkout.
	copy git.Copy
}

// member is one checkout of a family. A Peer that has no submodules and is none has a nil member.
type member struct {
	Peer
	family   *family
	parent   *member
	children []*member
	// path is from the top of the user's checkout, and gitlink from that of the parent.
	path, gitlink string
	said          *messages

	// informed is raised once given is set: the snapshot that a send takes there, or that a pull has fetched.
	informed signal
	given    local.Parts
	// isTip is as in upload, and named lists the changes in the commits that a pull brings.
	isTip bool
	named []local.Difference

	// stocked is raised once a pull has stored all that it will.
	stocked signal

	// checked is raised once the member is about to write, or has finished. Then refuses and parks are set.
	checked signal
	refuses bool
	// parks means that a pull leaves this checkout's files alone.
	parks bool

	finished signal
	err      error
}

// signal is raised once, and stays so.
type signal struct {
	once   sync.Once
	raised chan struct{}
}

// raise calls set first, unless the signal is up already.
func (s *signal) raise(set func()) { s.once.Do(func() { set(); close(s.raised) }) }

func (s *signal) wait() { <-s.raised }

// errHeldBack ends the part of a member that could go on, when another cannot.
var errHeldBack = errors.New("another repository of this checkout was refused")

// findFamily returns nil if no submodule is checked out.
func (p Peer) findFamily(ctx context.Context) (*family, error) {
	if p.Repo == nil || p.member != nil || !p.Repo.HasGitmodules() {
		return nil, nil
	}
	f := &family{ui: p.UI}
	if err := f.add(ctx, &member{Peer: p}); err != nil || len(f.members)+len(f.strays) == 1 {
		return nil, err
	}
	return f, nil
}

// join makes m the family's next member.
func (m *member) join(f *family) {
	m.family, m.member, m.said = f, m, &messages{}
	m.UI = m.said
	for _, s := range []*signal{&m.informed, &m.stocked, &m.checked, &m.finished} {
		s.raised = make(chan struct{})
	}
	f.members = append(f.members, m)
}

// add adds a checkout, and then its submodules.
func (f *family) add(ctx context.Context, m *member) error {
	m.join(f)
	submodules, err := m.Repo.Submodules(ctx)
	for _, sub := range submodules {
		child := &member{Peer: m.Peer, parent: m, path: path.Join(m.path, sub.Path), gitlink: sub.Path}
		if sub.Repo == nil {
			f.strays = append(f.strays, child.path)
			continue
		}
		child.Repo, child.Branch, child.Checkout = sub.Repo, "", nil
		m.children = append(m.children, child)
		if err := f.add(ctx, child); err != nil {
			return err
		}
	}
	return err
}

// sentFamily is findFamily for a verb on the copies. Unless mayName, it returns nil if the checkout was never sent.
func (p Peer) sentFamily(ctx context.Context, mayName bool) (*family, error) {
	f, err := p.findFamily(ctx)
	if f == nil || p.Copies == nil {
		return nil, err
	}
	if l, err := readLedger(p.Repo); err != nil || l.ID == "" && !mayName {
		return nil, err
	}
	for _, m := range f.members {
		l, err := nameRepository(ctx, m.Repo)
		if err != nil {
			return nil, err
		} else if m.parent == nil {
			f.copy = p.copyIn(l)
		}
	}
	return f, nil
}

// lock takes the locks of all members in their order, since each waits for the others while it holds its own.
func (f *family) lock(ctx context.Context) (unlock func(), err error) {
	held := map[string]func(){}
	unlock = func() {
		for _, release := range held {
			release()
		}
	}
	for _, m := range f.members {
		alone := m.Peer
		if alone.member = nil; held[m.Repo.Common] != nil {
			continue
		}
		release, err := alone.lock(ctx)
		if err != nil {
			unlock()
			return nil, err
		}
		held[m.Repo.Common] = release
	}
	return unlock, nil
}

// run calls work for all members at once, and waits for them.
func (f *family) run(work func(m *member) error) {
	var working sync.WaitGroup
	for _, m := range f.members {
		working.Go(func() {
			err := work(m)
			m.informed.raise(func() {})
			m.stocked.raise(func() {})
			m.checked.raise(func() { m.refuses = err != nil })
			m.finished.raise(func() { m.err = err })
		})
	}
	working.Wait()
}

// failure is the first error of a member's own. doing is as for explain.
func (f *family) failure(doing string) error {
	for _, m := range f.members {
		if m.err != nil && !errors.Is(m.err, errHeldBack) {
			return m.locate(m.explain(doing, m.err))
		}
	}
	return nil
}

// agree waits until all members have made their checks. It fails with errHeldBack if one has refused.
func (m *member) agree() error {
	if m == nil {
		return nil
	}
	m.checked.raise(func() {})
	for _, other := range m.family.members {
		if other.checked.wait(); other.refuses {
			return errHeldBack
		}
	}
	return nil
}

func (m *member) isSubmodule() bool { return m != nil && m.parent != nil }

// prefix starts each message about a submodule.
func (m *member) prefix() string {
	if m.parent == nil {
		return ""
	}
	return "in the submodule " + listFiles([]string{m.path}) + ": "
}

// locate adds to an error which submodule it is about.
func (m *member) locate(err error) error {
	if err == nil || m.parent == nil {
		return err
	}
	worded := fault.From(err)
	return fault.New(worded.Code, "%s%w", m.prefix(), err).WithHint(worded.Hint)
}

// gitLine makes a line that starts with "git " act on the member, from the user's directory.
func (m *member) gitLine(line string) string {
	if !m.isSubmodule() {
		return line
	}
	folder, _ := filepath.Rel("/"+m.family.members[0].Repo.Subdirectory, "/"+m.path) // both are absolute
	return shellword.Line([]string{"git", "-C", folder}) + strings.TrimPrefix(line, "git")
}

// messages is a member's UI. It keeps what is said, so that the family can say it in order.
type messages struct {
	mu              sync.Mutex // guards both lists
	warnings, notes []string
}

func (k *messages) Warn(msg string) { k.add(&k.warnings, msg) }

func (k *messages) Note(msg string) { k.add(&k.notes, msg) }

func (k *messages) Progress(string) (done func()) { return func() {} }

func (k *messages) add(list *[]string, msg string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	*list = append(*list, msg)
}

// drop takes out a note, and reports whether it was there.
func (k *messages) drop(note string) bool {
	before := len(k.notes)
	k.notes = local.Without(k.notes, []string{note})
	return len(k.notes) < before
}

// report says what the members have said.
func (f *family) report() {
	for _, m := range f.members {
		for _, note := range m.said.notes {
			f.ui.Note(m.prefix() + note)
		}
		for _, warning := range m.said.warnings {
			f.ui.Warn(m.prefix() + warning)
		}
	}
}
