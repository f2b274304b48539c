package transfer

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"aid/launch/internal/fault"
	"aid/launch/internal/filename"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/secret"
	"aid/sshhop/shellword"
)

// Arrival is a copy in which a launch can start.
type Arrival struct {
	// Top is the copy's folder, and Dir its counterpart of the user's directory.
	Top, Dir string
	// Made means that it was not there before.
	Made bool
	// Behind is nil unless the copy lacks changes from here that could not be sent. It is
	// the error for a launch that would start something new there.
	Behind error

	// before and after are the copy's snapshots. They are the zero value if nothing was delivered.
	before, after git.Snapshot
	// ahead means that the copy has work which this checkout lacks, and merged that it was given changes too.
	ahead, merged bool
	// commits counts those that it has gained from here.
	commits int
	// remarks say what was not sent, and why.
	remarks []string
	// submodules has a line for each submodule that was sent something.
	submodules []string
}

// Sending says how a checkout is sent.
type Sending struct {
	// Carry has the patterns of the ignored files that go too.
	Carry []string
	// Agents is nil if files may change in the middle of an agent's turn.
	Agents Agents
}

// Agents are those that run in a workspace's sessions.
type Agents interface {
	// InTurn lists the folders in which one is known to be in a turn.
	InTurn(ctx context.Context) []string
	// AwaitTurns returns once none is, in folder or below it.
	AwaitTurns(ctx context.Context, folder string) error
}

// Send merges the changes in the user's checkout into the copy, or makes it. It changes nothing here.
func (p Peer) Send(ctx context.Context, how Sending) (Arrival, error) {
	arrival, err := sender{Peer: p, Sending: how, mayMake: true}.send(ctx)
	p.noteAll(arrival.remarks)
	switch {
	case err != nil || arrival.Behind != nil || !arrival.ahead:
	case arrival.merged:
		p.UI.Note("merged your changes with the work on " + p.Label + "; to bring that here: " + p.line("pull"))
	case p.Branch != "" && p.Branch != p.Repo.Branch(ctx) && p.Repo.History().Tip(ctx, p.Branch) != "":
		p.UI.Note(p.Label + " has work that this checkout lacks, and stays as it is; to bring that here: " + p.switchAndPull(ctx, p.Branch))
	default:
		p.UI.Note(p.Label + " is ahead of this checkout, and stays as it is; to bring its work here: " + p.line("pull"))
	}
	return arrival, err
}

// Open finds the copy for a launch that sends nothing.
func (p Peer) Open(ctx context.Context) (Arrival, error) {
	there, err := p.open(ctx)
	if remote.CodeOf(err) == git.NoCopy {
		return Arrival{}, fault.New(fault.NoLaunch, "%s has no copy of this checkout", p.Label).WithHint("leave out --no-push to make one")
	}
	return Arrival{Top: there.Dir, Dir: path.Join(there.Dir, p.Repo.Subdirectory)}, p.explain("open the copy on "+p.Label, err)
}

// Top returns the folder of a copy that exists.
func (p Peer) Top(ctx context.Context) (string, error) {
	there, err := p.open(ctx)
	return there.Dir, p.explain("open the copy on "+p.Label, err)
}

func (p Peer) open(ctx context.Context) (git.State, error) {
	c, err := p.sentCopy()
	if err != nil {
		return git.State{}, err
	}
	there, err := c.Open(ctx, p.Copies, p.Repo.Subdirectory)
	fault.WarnAll(p.UI, there.Notes)
	return there, err
}

// Check refuses what Send would refuse for this side's sake. It needs no connection.
func (p Peer) Check(ctx context.Context, carry []string) error {
	return p.explain("send this checkout to "+p.Label, sender{Peer: p, Sending: Sending{Carry: carry}}.checkAll(ctx))
}

// sender has the steps of Send and Push.
type sender struct {
	Peer
	Sending
	// mayMake means that a missing copy is made.
	mayMake bool
}

// send waits out the agents' turns, and starts again if the copy changes under it.
func (p sender) send(ctx context.Context) (arrival Arrival, err error) {
	for retries := 2; ; {
		arrival, err = p.attemptAll(ctx)
		code := remote.CodeOf(err)
		if errors.Is(err, ErrInTurn) {
			if err = p.Agents.AwaitTurns(ctx, arrival.Top); err == nil {
				continue
			}
		} else if (code == git.Changed || code == git.Edited) && retries > 0 {
			retries--
			continue
		}
		arrival.Dir = path.Join(arrival.Top, p.Repo.Subdirectory)
		err = p.explain("send this checkout to "+p.Label, err)
		// The landing has refused, so the copy is whole.
		if arrival.Top != "" && slices.Contains([]remote.Code{git.Changed, git.Edited, git.Hidden, git.Locked}, code) {
			arrival.Behind, err = err, nil
		}
		return arrival, err
	}
}

func (p sender) attempt(ctx context.Context) (Arrival, error) {
	defer p.UI.Progress("sending this checkout to " + p.Label)()
	unlock, err := p.lock(ctx)
	if err != nil {
		return Arrival{}, err
	}
	defer unlock()
	l, err := readLedger(p.Repo)
	if err == nil && l.ID == "" {
		if !p.mayMake {
			return Arrival{}, errNoCopy
		}
		l, err = nameRepository(ctx, p.Repo)
	}
	if err != nil {
		return Arrival{}, err
	}
	// Both sides look at their files at the same time, and the sessions are listed meanwhile.
	receiver := p.copyIn(l).Receive(ctx, p.Copies, p.Repo.Subdirectory)
	defer receiver.Close()
	inTurn := p.askAgents(ctx, l)
	mine, err := p.prepareUpload(ctx, p.Carry)
	if err != nil {
		return Arrival{}, err
	}
	there, err := receiver.State()
	fault.WarnAll(p.UI, there.Notes)
	if err != nil {
		return Arrival{}, onSide("there", err)
	} else if there.Now.ID == "" && !p.mayMake && !p.member.isSubmodule() {
		return Arrival{}, errNoCopy
	}

	next, err := p.planInFamily(ctx, mine, there, l)
	if err == nil {
		next, err = p.withoutClash(ctx, next)
	}
	if err != nil {
		return Arrival{}, err
	}
	mine = next.mine
	arrival := Arrival{Top: there.Dir, ahead: next.ahead, remarks: p.remarks(mine)}
	digest := mine.carried.Digest()
	carries := next.refusal == nil && digest != "" && digest != there.Carried
	if there.Now.ID != "" && (next.changesFiles() || carries) && inTurn(p.member.topOf(there.Dir)) {
		return arrival, ErrInTurn
	}
	if next, err = p.member.agreeOn(next); err != nil {
		return arrival, err
	}
	arrival.Behind = next.refusal
	fault.WarnAll(p.UI, mine.carried.Warnings)
	if next.result.ID != "" {
		if arrival, err = p.deliver(ctx, receiver, next, l, arrival); err != nil {
			return arrival, err
		}
	} else if err := p.configure(ctx, receiver, mine, there); err != nil {
		return Arrival{}, err
	}
	if carries && arrival.Behind == nil {
		if err := recordCarried(ctx, p.Repo, mine.carried); err != nil {
			return Arrival{}, err
		}
		var notes []string
		notes, err = p.copyIn(l).Unpack(ctx, p.Copies, digest, mine.carried.WriteTar)
		fault.WarnAll(p.UI, notes)
	}
	return arrival, err
}

// askAgents starts to find out where agents are in a turn. The function that it returns waits for the answer.
func (p sender) askAgents(ctx context.Context, l ledger) (inTurn func(folder string) bool) {
	if p.Agents == nil {
		return func(string) bool { return false }
	}
	folders := sync.OnceValue(func() []string { return p.Agents.InTurn(ctx) })
	if name := p.copyIn(l).Name; slices.ContainsFunc(l.Sends, func(s send) bool { return s.Copy == name }) {
		go folders()
	}
	return func(folder string) bool {
		return slices.ContainsFunc(folders(), func(dir string) bool { return strings.HasPrefix(dir+"/", folder+"/") })
	}
}

func (p sender) remarks(mine upload) (remarks []string) {
	if mine.isTip && !p.member.isSubmodule() {
		remarks = append(remarks, "the branch "+p.Branch+" has commits of its own here, so the copy follows that, and not this checkout")
	}
	if len(mine.held) > 0 {
		remarks = append(remarks, "staying here, as likely secret or once ignored: "+listFiles(mine.held)+"; "+p.howToSend(mine.held))
	}
	return remarks
}

// howToSend is the next step for files that stay home.
func (p sender) howToSend(held []string) string {
	if slices.ContainsFunc(held, func(file string) bool { return secret.File(p.Repo.Top, file) }) {
		return "git add or --carry sends such a file"
	}
	return "git add sends such a file, and this forgets the earlier rules: rm -r " + shellword.Quote(p.Repo.OwnPath(local.RulesFolder))
}

// configure updates the settings and the default branch of a copy that keeps its files. It must
// not push where this checkout no longer would, nor rebase onto an old commit.
func (p sender) configure(ctx context.Context, to git.Receiver, mine upload, there git.State) error {
	d := git.Delivery{To: git.Snapshot{Branch: mine.Branch}, Shallow: p.Repo.Objects().Shallow()}
	if mine.defaultBranch.ShortName() != there.Now.Branch && mine.contents.areIn(there) {
		d.Default = p.defaultToSend(ctx, mine, there)
	}
	if there.Settings != mine.settings.Digest() {
		d.Settings = &mine.settings
	} else if d.Default.ID == "" {
		return nil
	}
	var needed contents
	wants := strings.Fields(d.Default.ID)
	if mine.contents.partial != nil && len(wants) > 0 {
		needed.partial, wants = mine.contents.partial, []string{mine.ID, d.Default.ID}
	}
	pack, err := p.supply(ctx, &d, needed, wants, there, git.Copy{})
	if err != nil {
		return err
	}
	defer pack.Close()
	d.Pack = p.metered(pack)
	done, err := to.Deliver(d)
	fault.WarnAll(p.UI, done.Notes)
	return err
}

// deliver sends what the copy lacks, has it land there, and completes the arrival.
func (p sender) deliver(ctx context.Context, to git.Receiver, next update, l ledger, arrival Arrival) (Arrival, error) {
	mine, there := next.mine, next.there
	d := git.Delivery{
		Snapshot: mine.Snapshot, From: there.Now, To: next.result.Snapshot,
		Token: rand.Text(), Format: p.Repo.Format, Shallow: p.Repo.Objects().Shallow(), Refs: slices.Concat(mine.refs, next.keep),
	}
	for _, file := range mine.ignored {
		d.Leave = append(d.Leave, file.Path)
	}
	if there.Settings != mine.settings.Digest() {
		d.Settings = &mine.settings
	}
	made := there.Now.ID == ""
	if made && mine.Head != "" {
		tags, err := p.Repo.History().Refs(ctx, "--merged="+mine.Head, "refs/tags")
		if err != nil {
			return Arrival{}, err
		}
		d.Refs = append(d.Refs, tags...)
	}
	d.Default = p.defaultToSend(ctx, mine, there)
	wants := append([]string{mine.ID, next.result.ID}, strings.Fields(d.Default.ID)...)
	for _, ref := range d.Refs {
		wants = append(wants, ref.ID)
	}
	pack, err := p.supply(ctx, &d, mine.contents, wants, there, p.copyIn(l))
	if err != nil {
		return Arrival{}, err
	}
	defer pack.Close()
	d.Pack = p.metered(pack)

	// git packs meanwhile.
	record := send{Account: p.Account, Copy: p.copyIn(l).Name, Token: d.Token, Snapshot: mine.Snapshot, Head: mine.Head, From: mine.from, Stash: newestStash(there), OwnStash: mine.stash}
	if err := recordSend(ctx, p.Repo, record); err != nil {
		return Arrival{}, err
	}
	done, err := to.Deliver(d)
	fault.WarnAll(p.UI, done.Notes)
	switch remote.CodeOf(err) {
	case git.BadBranch:
		arrival.Behind = fault.New(fault.NoLaunch, "the branch %s on %s has commits that you have not pulled", d.To.Branch, p.Label).
			WithHint("bring them here with: " + shellword.Line([]string{"dl", p.Name, "-C", there.Dir, "--", "git", "switch", d.To.Branch}) + " && " + p.line("pull"))
		return arrival, nil
	case git.InTheWay:
		hint := "move it away in " + there.Dir + ", and run this again"
		if there.Folding != (filename.Folding{}) {
			hint += "; its name there may have another case or Unicode form"
		}
		arrival.Behind = fault.New(fault.NoLaunch, "sending would overwrite %s, which is ignored on %s", listFiles([]string{err.Error()}), p.Label).WithHint(hint)
		return arrival, nil
	}
	if err == nil {
		arrival.Top, arrival.Made, arrival.before, arrival.after = done.Dir, made, d.From, d.To
		if !made && next.result.Head != there.Head {
			arrival.commits = p.Repo.History().CountNew(ctx, mine.Head, there.Head, there.Sent.ID)
		}
		arrival.merged = next.ahead && next.changesFiles()
	}
	return arrival, err
}
