package transfer

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/filename"
	"aid/launch/internal/repo/local"
)

// Linux keeps README and readme apart, and a Mac does not. The checks here refuse a transfer in which one such
// name would take the other's place. Ignored files are checked on the disk, when the result is written.

const (
	differOnlyBySpelling = " differ only by case or Unicode form"
	renameOne            = "rename or remove one of them, with git mv or git rm --cached if git tracks it"
)

// changeOf describes the tree files once the differences are made in it.
func changeOf(ctx context.Context, h local.History, files string, differences []local.Difference) (c filename.Change, _ error) {
	for _, d := range differences {
		if d.To.Exists() {
			c.Written = append(c.Written, d.To.Path)
		} else {
			c.Deleted = append(c.Deleted, d.To.Path)
		}
	}
	paths, err := h.Paths(ctx, files)
	c.Kept = local.Without(paths, slices.Concat(c.Written, c.Deleted))
	return c, err
}

// refuseClash saves their side and fails, if this disk cannot take the step between two trees in the checkout mine.
func (p puller) refuseClash(ctx context.Context, mine local.Parts, from, to string) error {
	h, disk := p.Repo.History(), p.Repo.Folding()
	if disk == (filename.Folding{}) || from == to {
		return nil
	}
	differences, err := h.Differences(ctx, from, to)
	if err != nil {
		return err
	}
	change, err := changeOf(ctx, h, mine.Files, differences)
	if clash := disk.Clash(change); err == nil && clash != (filename.Clash{}) {
		return p.setAside(ctx, clash.String()+differOnlyBySpelling+", and the disk here takes them for one", renameOne+", and pull again")
	}
	return err
}

// vetBranchName refuses a branch that this disk takes for another. git keeps a branch in a file, and would move the other.
func (p puller) vetBranchName(ctx context.Context) error {
	if p.branch == "" || p.Repo.Folding() == (filename.Folding{}) || p.branch == p.Repo.Branch(ctx) {
		return nil
	}
	refs, err := p.Repo.History().Refs(ctx, "refs/heads")
	change := filename.Change{Written: []string{p.branch}}
	for _, ref := range refs {
		change.Kept = append(change.Kept, strings.TrimPrefix(ref.Name, "refs/heads/"))
	}
	if clash := p.Repo.Folding().Clash(change); clash != (filename.Clash{}) {
		return p.setAside(ctx, "the branches "+clash.String()+differOnlyBySpelling+", and the disk here takes them for one",
			"rename yours with git branch -m; or take the work to the branch that you are on: "+p.line("pull", "--apply"))
	}
	return err
}

// isDisguisedRules reports whether git here would read a file as its rules, though no check of the trees takes it for that.
func (p puller) isDisguisedRules(e local.Entry) bool {
	return e.Exists() && slices.ContainsFunc([]string{".gitattributes", ".gitignore", ".gitmodules"}, func(name string) bool {
		return path.Base(e.Path) != name && filename.Fold(path.Base(e.Path)) == name && p.Repo.Folding().Case
	})
}

// withoutClash turns an update into a refusal if the disk there cannot hold it, with the carried files.
func (p sender) withoutClash(ctx context.Context, u update) (update, error) {
	h, disk, carried := p.Repo.History(), u.there.Folding, u.mine.carried.Paths()
	if disk == (filename.Folding{}) || u.refusal != nil || !u.changesFiles() && len(carried) == 0 {
		return u, nil
	}
	var differences []local.Difference
	known := u.there.Now.ID != ""
	if known && u.changesFiles() {
		var err error
		differences, err = h.Differences(ctx, u.there.Now.ID, u.result.Files)
		known = err == nil // this repository may lack the copy's snapshot
	}
	change, err := changeOf(ctx, h, cmp.Or(u.result.Files, u.mine.Files), differences)
	if !known {
		change = filename.Change{Written: change.Kept}
	}
	change.Written = append(change.Written, carried...)
	clash := disk.Clash(change)
	if err != nil || clash == (filename.Clash{}) {
		return u, err
	}
	refusal := fault.New(fault.NoLaunch, "%s%s, and the disk on %s takes them for one; nothing was changed there", clash, differOnlyBySpelling, p.Label)
	if u.there.Now.ID == "" {
		return u, refusal.WithHint(renameOne)
	}
	u.result, u.refusal = local.Parts{}, refusal.WithHint(renameOne+p.orNoPush())
	return u, nil
}

// withoutComposedTwins takes out of the merge each untracked file that only repeats a tracked one under its composed
// name. git on a Mac composes the names that it reads from the disk, and so lists a decomposed one twice.
func (p puller) withoutComposedTwins(ctx context.Context, s sides) (_ sides, err error) {
	for _, side := range []*local.Parts{&s.base, &s.theirs} {
		if *side, err = dropComposedTwins(ctx, p.Repo.History(), *side); err != nil {
			break
		}
	}
	return s, err
}

func dropComposedTwins(ctx context.Context, h local.History, side local.Parts) (local.Parts, error) {
	differences, err := h.Differences(ctx, side.Staged, side.Files)
	untracked := map[string]string{}
	for _, d := range differences {
		if !d.From.Exists() && filename.HasForms(d.To.Path) {
			untracked[d.To.Path] = d.To.ID
		}
	}
	if err != nil || len(untracked) == 0 {
		return side, err
	}
	tracked, err := h.Paths(ctx, side.Staged)
	if err != nil {
		return side, err
	}
	var twins []local.Entry
	for _, file := range tracked {
		if twin := filename.Composed(file); untracked[twin] != "" && untracked[twin] == h.BlobAt(ctx, side.Files, file) {
			twins = append(twins, local.Entry{Path: twin})
		}
	}
	return h.Edit(ctx, side, nil, twins)
}
