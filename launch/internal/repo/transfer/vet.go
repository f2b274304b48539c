package transfer

import (
	"context"
	"path"
	"slices"

	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/secret"
)

// vet makes sure that nothing in the fetched work can widen what later leaves this machine. It comes
// before every way in which that work reaches the checkout: a landing, a branch, or a merge by hand.
// local.IgnoreRules sees to the rules for ignoring files.
func (p puller) vet(ctx context.Context) error {
	if err := p.vetBranchName(ctx); err != nil {
		return err
	}
	h := p.Repo.History()
	known, _ := p.lastKnown(ctx)
	before, err := h.Read(ctx, known)
	if err != nil { // there is none, or git has pruned it
		if before, err = h.Snapshot(ctx, "", h.Shared(ctx, h.Resolve(ctx, "HEAD"), p.theirs.Head), "", ""); err != nil {
			return err
		}
	}
	for _, trees := range slices.Compact([][2]string{{before.Files, p.theirs.Files}, {before.Committed, p.theirs.Committed}}) {
		if err := p.vetChanges(ctx, trees[0], trees[1]); err != nil {
			return err
		}
	}
	staged, err := h.Differences(ctx, before.Staged, p.theirs.Staged)
	if err == nil {
		err = p.vetEntries(ctx, laterSides(staged))
	}
	if err != nil {
		return err
	}
	if err := p.checkNoneCarried(ctx, before.Head); err != nil {
		return err
	}
	return p.checkNewSecrets(ctx, staged)
}

func laterSides(differences []local.Difference) (entries []local.Entry) {
	for _, d := range differences {
		entries = append(entries, d.To)
	}
	return entries
}

// vetEntries refuses a file in another repository's folder, after which all that is in there would be sent.
// It also refuses new settings for git-lfs, which would connect to the server that they name during this very pull.
func (p puller) vetEntries(ctx context.Context, entries []local.Entry) error {
	if file, folder := p.Repo.RepositoryInTheWay(ctx, entries); file != "" {
		return p.setAside(ctx, "the work there has the file "+listFiles([]string{file})+", but "+listFiles([]string{folder})+" is another repository here",
			"move that away, or empty it with git submodule deinit, and pull again")
	}
	if i := slices.IndexFunc(entries, p.isDisguisedRules); i >= 0 {
		return p.setAside(ctx, "the work there has the file "+listFiles([]string{entries[i].Path})+", which git here would take for its own, since the disk ignores case",
			"rename or remove it there, and pull again")
	}
	if slices.ContainsFunc(entries, func(e local.Entry) bool { return p.Repo.IsNewLFSConfig(ctx, e) }) {
		return p.setAside(ctx, "the work there changes .lfsconfig, which tells git-lfs here where to connect",
			"revert that there, or make the same change here, and pull again")
	}
	return nil
}

// checkNewSecrets looks at the secret-looking files that git has begun to track there. Once one is tracked
// here too, whatever the user writes in it is sent. So it is refused if the user's rules ignore it.
func (p puller) checkNewSecrets(ctx context.Context, differences []local.Difference) error {
	var files []string
	carried := p.ledger.carried()
	for _, d := range differences {
		if !d.From.Exists() && !d.To.IsLink() && secret.Name(d.To.Path) && !p.Repo.HasFile(d.To.Path) && !carried.hasPath(d.To) {
			files = append(files, d.To.Path)
		}
	}
	if len(files) == 0 {
		return nil
	}
	ignored, err := p.Repo.IgnoreRules().Ignores(ctx, files)
	if len(ignored) > 0 {
		return p.setAside(ctx, "git tracks "+listFiles(ignored)+" there, which looks like a secret and is ignored here",
			"have that taken out with git rm --cached there, or make such a file here and git add --force it, and pull again")
	}
	p.UI.Warn("git tracks " + listFiles(files) + " there, so a secret that you put in such a file would be sent")
	return err
}

// vetChanges records the links that they have made, and refuses attributes that turn off one of the user's filters.
func (p puller) vetChanges(ctx context.Context, from, to string) error {
	differences, err := p.Repo.History().Differences(ctx, from, to)
	if err != nil {
		return err
	}
	if err := p.vetGitlinks(ctx, differences, to == p.theirs.Files); err != nil {
		return err
	}
	entries := laterSides(differences)
	if err := p.vetEntries(ctx, entries); err != nil {
		return err
	}
	if err := p.Repo.Outgoing().RememberLinks(entries); err != nil {
		return err
	}
	if !slices.ContainsFunc(entries, func(e local.Entry) bool { return path.Base(e.Path) == ".gitattributes" }) {
		return nil
	}
	file, filter, err := p.Repo.Outgoing().Unfiltered(ctx, from, to)
	if err != nil || file == "" {
		return err
	}
	return p.setAside(ctx, "the work there turns off the filter "+filter+" for "+listFiles([]string{file})+", which would then be sent as it is on disk",
		"revert that in .gitattributes there, or make the same change here, and pull again")
}

// checkNoneTracked fails with the code InTheWay if a pull would make git track a file that is left out here.
// The landing would not notice, since it need not write that file.
func (p puller) checkNoneTracked(ctx context.Context, mine, result local.Parts) error {
	tracked, err := p.Repo.History().Differences(ctx, mine.Staged, result.Staged)
	if err != nil || len(tracked) == 0 {
		return err
	}
	entries, err := p.leftOut(ctx, git.Snapshot{ID: result.Staged}, mine)
	if len(entries) > 0 {
		return &remote.Error{Code: git.InTheWay, Reason: entries[0].Path}
	}
	return err
}
