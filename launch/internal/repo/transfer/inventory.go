package transfer

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
)

// saveInventory stores here the Git LFS objects and the refs that only the copy has. It
// returns the commits of a refsPlan.
func (p remover) saveInventory(ctx context.Context, inventory git.Inventory) (commits []string, _ error) {
	mine, err := p.Repo.History().Refs(ctx)
	if err != nil {
		return nil, err
	}
	plan := planRefs(inventory.Refs, mine)
	if p.trial != nil {
		return plan.commits, nil
	} else if err := p.saveLFS(ctx, inventory); err != nil {
		return nil, err
	}
	if len(plan.create) > 0 {
		if err := p.fetchObjects(ctx, inventory.Dir, plan.create); err != nil {
			return nil, err
		}
		if err := p.Repo.History().Create(ctx, plan.create); err != nil {
			return nil, err
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(plan.names)) {
		p.UI.Note(describeSaved(folder, plan.names[folder]))
	}
	return plan.commits, nil
}

func (p remover) saveLFS(ctx context.Context, inventory git.Inventory) error {
	if len(inventory.LFS) == 0 {
		return nil
	}
	store := p.Repo.LFSStore(ctx)
	wanted := slices.DeleteFunc(slices.Clone(inventory.LFS), store.HasIntact)
	added, err := p.downloadLFS(ctx, p.Copies, inventory.Dir, store, wanted)
	switch {
	case err != nil:
		return err
	case added < len(wanted):
		return &remote.Error{Code: git.Damaged, Reason: "its Git LFS store has an object that is out of place, and cannot be saved"}
	case added > 0:
		p.UI.Note("saved " + count(added, "Git LFS object") + " that only the copy had, in " + store.Folder())
	}
	return nil
}

// fetchObjects stores what refs need, from the copy in dir. It asks only if something is missing.
func (p remover) fetchObjects(ctx context.Context, dir string, refs []git.Ref) error {
	var ids []string
	for _, ref := range refs {
		ids = append(ids, ref.ID)
	}
	if p.Repo.Objects().CheckWhole(ctx, ids) == nil {
		return nil
	}
	known, err := p.Repo.Objects().Known(ctx, nil)
	if err != nil {
		return err
	}
	err = git.ReadObjects(ctx, p.Copies, dir, ids, known, func(pack io.Reader) error { return p.Repo.Objects().Store(ctx, p.metered(pack)) })
	if err != nil {
		return err
	}
	return p.Repo.Objects().CheckWhole(ctx, ids)
}

// refsPlan says how the refs that only a copy has are saved. A copy's refs/NAME
// becomes refs/dl-pull/NUMBER/copy/NAME.
type refsPlan struct {
	// create are the refs to make here. An earlier removal, which was refused, may have made others.
	create []git.Ref
	// names lists every saved NAME, by the folder of refs that has it.
	names map[string][]string
	// commits are saved here, though the copy has no record of that: those of its git notes,
	// and of its other branches that are the same here.
	commits []string
}

// planRefs compares a copy's refs with all of this repository's.
func planRefs(theirs []git.CopyRef, mine []git.Ref) refsPlan {
	ids, savedIn, next := map[string]string{}, map[git.Ref]string{}, pullRefs{newestRefs(mine).number + 1}
	for _, ref := range mine {
		ids[ref.Name] = ref.ID
		if below, ok := strings.CutPrefix(ref.Name, local.PullRefs+"/"); ok {
			_, rest, _ := strings.Cut(below, "/")
			if name, ok := strings.CutPrefix(rest, "copy/"); ok {
				savedIn[git.Ref{Name: "refs/" + name, ID: ref.ID}] = strings.TrimSuffix(ref.Name, name)
			}
		}
	}
	plan := refsPlan{names: map[string][]string{}}
	for _, ref := range theirs {
		if strings.HasPrefix(ref.Name, "refs/notes/") || strings.HasPrefix(ref.Name, "refs/heads/") && ids[ref.Name] == ref.ID {
			plan.commits = append(plan.commits, ref.ID)
		}
		if !needsSaving(ref, ids[ref.Name]) {
			continue
		}
		name := strings.TrimPrefix(ref.Name, "refs/")
		folder, saved := savedIn[ref.Ref]
		if !saved {
			folder = next.name("copy/")
			plan.create = append(plan.create, git.Ref{Name: folder + name, ID: ref.ID})
		}
		plan.names[folder] = append(plan.names[folder], name)
	}
	return plan
}

// needsSaving reports whether a ref would be lost with the copy. mine is what
// the ref of that name points to here, or "".
func needsSaving(ref git.CopyRef, mine string) bool {
	switch kind, _, _ := strings.Cut(strings.TrimPrefix(ref.Name, "refs/"), "/"); kind {
	case "heads": // the guard looks after a branch's commits, so only its name is at stake
		return mine == "" && !ref.Follows
	case "stash", "bisect", "rewritten": // the guard refuses a copy that has these
		return false
	case "prefetch": // a remote has it
		return false
	}
	return mine != ref.ID
}

func describeSaved(folder string, names []string) string {
	if len(names) == 1 {
		return "saved the copy's refs/" + names[0] + " as " + folder + names[0]
	}
	return "saved " + count(len(names), "ref") + " of the copy under " + folder + ": " + git.FirstFew(names)
}
