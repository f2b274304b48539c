package transfer

import (
	"context"
	"crypto/rand"
	"path"
	"slices"

	"aid/launch/internal/fault"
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
}

// Send brings the copy up to date with the user's checkout, or makes it. It leaves alone
// a copy that has work which was not pulled, or in which something runs.
func (p Peer) Send(ctx context.Context, carry []string) (Arrival, error) {
	defer p.UI.Progress("sending this checkout to " + p.Label)()
	arrival, err := sender{p}.send(ctx, carry)
	arrival.Dir = path.Join(arrival.Top, p.Repo.Subdirectory)
	return arrival, p.explain("send this checkout to "+p.Label, err)
}

// Check refuses what Send would refuse for this side's sake. It needs no connection.
func (p Peer) Check(ctx context.Context, carry []string) error {
	_, err := sender{p}.prepareUpload(ctx, carry)
	return p.explain("send this checkout to "+p.Label, err)
}

// sender has the steps of Send.
type sender struct{ Peer }

func (p sender) send(ctx context.Context, carry []string) (Arrival, error) {
	unlock, err := p.lock(ctx)
	if err != nil {
		return Arrival{}, err
	}
	defer unlock()
	l, err := nameRepository(ctx, p.Repo)
	if err != nil {
		return Arrival{}, err
	}
	// Both sides look at their files at the same time.
	receiver := p.copyIn(l).Receive(ctx, p.Copies, p.Repo.Subdirectory)
	defer receiver.Close()
	mine, err := p.prepareUpload(ctx, carry)
	if err != nil {
		return Arrival{}, err
	}
	there, err := receiver.State()
	p.warnAll(there.Notes)
	if err != nil {
		return Arrival{}, onSide("there", err)
	}

	if mine.isTip {
		p.UI.Note("the branch " + p.Branch + " has commits of its own here, so the copy follows that, and not this checkout")
	}
	arrival := Arrival{Top: there.Dir}
	mine, verdict, err := copyJudge(p).checkCopy(ctx, mine, there, l)
	p.warnAll(mine.carried.Warnings)
	if err == nil && len(mine.held) > 0 {
		p.UI.Note("staying here, as likely secret or once ignored: " + listFiles(mine.held) + "; " + p.howToSend(mine.held))
	}
	switch {
	case err != nil:
		return Arrival{}, err
	case verdict == hereAhead:
		if arrival, err = p.deliver(ctx, receiver, mine, there, l); err != nil {
			return Arrival{}, err
		}
	case verdict == thereAhead:
		p.UI.Note(p.Label + " is ahead of this checkout, and stays as it is; to bring its work here: " + p.line("pull"))
	case verdict == onlyParked:
		p.UI.Note(p.Label + " has work that this checkout lacks, and stays as it is; to bring that here: " + p.switchAndPull(ctx, p.Branch))
	case verdict == bothAhead:
		arrival.Behind = p.bothAheadError(ctx, mine, there, l)
	}
	// A copy that keeps its files must still not push where this checkout no longer would.
	if verdict != hereAhead && there.Settings != mine.settings.Digest() {
		if err := receiver.Configure(mine.Branch, mine.settings); err != nil {
			return Arrival{}, err
		}
	}
	if digest := mine.carried.Digest(); arrival.Behind == nil && digest != "" && digest != there.Carried {
		if err := recordCarried(ctx, p.Repo, mine.carried); err != nil {
			return Arrival{}, err
		}
		var notes []string
		notes, err = p.copyIn(l).Unpack(ctx, p.Copies, digest, mine.carried.WriteTar)
		p.warnAll(notes)
	}
	return arrival, err
}

// bothAheadError is the refusal for that verdict.
func (p sender) bothAheadError(ctx context.Context, mine upload, there git.State, l ledger) error {
	next := p.line("pull")
	if _, isParked := l.parkedPull(there); isParked && there.Now.Branch != mine.Branch {
		next = p.switchAndPull(ctx, there.Now.Branch)
	}
	return fault.New(fault.NoLaunch, "both sides are ahead: %s has work that you have not pulled, and this checkout has changed too", p.Label).
		WithHint("bring that work here first, with: " + next + "; or drop it with: " + p.line("rm", "--here", "--force"))
}

// howToSend is the next step for files that stay home.
func (p sender) howToSend(held []string) string {
	if slices.ContainsFunc(held, func(file string) bool { return secret.File(p.Repo.Top, file) }) {
		return "git add or --carry sends such a file"
	}
	return "git add sends such a file, and this forgets the earlier rules: rm -r " + shellword.Quote(p.Repo.OwnPath(local.RulesFolder))
}

// deliver sends what the copy lacks, and has it land there.
func (p sender) deliver(ctx context.Context, to git.Receiver, mine upload, there git.State, l ledger) (Arrival, error) {
	d := git.Delivery{Snapshot: mine.Snapshot, Token: rand.Text(), Format: p.Repo.Format, Shallow: p.Repo.Objects().Shallow(), Refs: mine.refs}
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
	wants := []string{mine.ID}
	for _, ref := range d.Refs {
		wants = append(wants, ref.ID)
	}
	pack, err := p.Repo.Objects().Pack(ctx, wants, git.Known{Commits: there.Has, Shallow: there.Shallow})
	if err != nil {
		return Arrival{}, err
	}
	defer pack.Close()
	d.Pack = p.metered(pack)

	// git packs meanwhile.
	record := send{Account: p.Account, Copy: p.copyIn(l).Name, Token: d.Token, Snapshot: mine.Snapshot, Head: mine.Head, From: mine.from, Stash: newestStash(there)}
	if err := recordSend(ctx, p.Repo, record); err != nil {
		return Arrival{}, err
	}
	done, users, err := to.Deliver(d)
	p.warnAll(done.Notes)
	switch remote.CodeOf(err) {
	case git.InUse:
		return Arrival{Top: there.Dir, Behind: fault.New(fault.NoLaunch, "this checkout is ahead, but the copy on %s %v, so its files stay as they are", p.Label, git.Obstacles{Users: users}).
			WithHint("let that end, and run this again; or send to a copy of its own, with another -b")}, nil
	case git.BadBranch:
		return Arrival{}, fault.New(fault.NoLaunch, "the branch %s on %s has commits that you have not pulled", mine.Branch, p.Label).
			WithHint("bring them here with: " + shellword.Line([]string{"dl", p.Name, "-C", there.Dir, "--", "git", "switch", mine.Branch}) + " && " + p.line("pull"))
	case git.InTheWay:
		return Arrival{}, fault.New(fault.NoLaunch, "sending would overwrite %w, which is ignored on %s", err, p.Label).
			WithHint("move it away in " + there.Dir + ", and run this again")
	}
	return Arrival{Top: done.Dir, Made: made}, err
}
