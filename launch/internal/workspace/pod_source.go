package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/clone"
	"aid/launch/internal/spelling"
	"aid/launch/internal/textfile"
)

// source is a way to spell a container: by its id, its folder or its repository.
type source interface {
	// find reads an engine's records for the workspace that it means now.
	find(r *Resolver, store devpod.Store) (found, error)
}

// found is what an engine's records say of a source at one moment.
type found struct {
	// id is empty while a repository's default branch is unknown.
	id string
	// record is nil until the engine has the workspace.
	record *devpod.Workspace
	// folder is where its files are on this machine, if anywhere.
	folder string
	// repo is set if it was spelt as a repository.
	repo *spelling.Repo
}

// origin is what the workspace is made from.
func (f found) origin() string {
	switch {
	case f.record != nil:
		return f.record.Source.String()
	case f.folder != "":
		return f.folder
	}
	return f.repo.Key()
}

func (f found) describe(engine *devpod.Engine) string {
	kind := engine.Title + " workspace "
	switch {
	case f.record != nil:
		return kind + f.id + ", from " + f.origin()
	case f.id == "":
		return "a " + kind + "for the default branch of " + f.repo.Key()
	case f.repo != nil:
		if pull, ok := f.repo.Pull(); ok {
			return "new " + kind + f.id + ", from " + pull.String() + " of " + f.repo.Key()
		}
		return "new " + kind + f.id + ", from " + f.repo.Key() + "@" + f.repo.Branch
	}
	return "new " + kind + f.id + ", from " + f.origin()
}

// withID returns f under id, or under a spare id if that one belongs to another source.
func (f found) withID(store devpod.Store, id string, isOurs func(*devpod.Workspace) bool) (found, error) {
	ids := []string{id, devpod.SpareID(id, f.origin())}
	for _, id := range ids {
		record, err := readRecord(store, id)
		switch {
		case err != nil:
			return found{}, err
		case record == nil:
			f.id = cmp.Or(f.id, id)
		case isOurs(record):
			return found{id: id, record: record, folder: record.Source.Folder, repo: f.repo}, nil
		}
	}
	if f.id == "" {
		return found{}, fault.New(fault.NoLaunch, "the ids %s both belong to other sources", strings.Join(ids, " and ")).
			WithHint("remove one of them with dl rm")
	}
	return f, nil
}

// reread returns f with the record that its id has now. Unlike a new look-up of the
// source, it cannot lead to another workspace.
func (f found) reread(store devpod.Store) (_ found, err error) {
	if f.record, err = readRecord(store, f.id); f.record != nil {
		f.folder = f.record.Source.Folder
	}
	return f, err
}

func readRecord(store devpod.Store, id string) (*devpod.Workspace, error) {
	record, err := store.Get(id)
	if err != nil {
		return nil, fault.New(fault.NoLaunch, "%w", err).WithHint("mend it, or run: " + store.Typed("delete --force "+id))
	}
	return record, nil
}

// idSource is the id of a workspace that must exist already.
type idSource string

func (s idSource) find(r *Resolver, store devpod.Store) (found, error) {
	f, err := found{id: string(s)}.reread(store)
	if err == nil && f.record == nil {
		return found{}, r.noSuchPod(store, f.id)
	}
	return f, err
}

func (r *Resolver) noSuchPod(store devpod.Store, id string) error {
	missing := fault.New(fault.NoLaunch, "%w %s workspace %s", ErrNoContainer, store.Engine.Title, id)
	return missing.WithHint(cmp.Or(r.didYouMean(id), "dl ls lists the workspaces"))
}

// folderSource is the absolute path of a folder on this machine.
type folderSource string

func (s folderSource) find(_ *Resolver, store devpod.Store) (found, error) {
	folder, missing := filename.Real(string(s))
	switch {
	case missing != nil:
		// Its workspace may have outlived it, and must still be removable.
		folder = filepath.Clean(string(s))
	case !localhost.IsDir(folder):
		return found{}, fault.New(fault.NoLaunch, "%s is not a folder", folder).WithHint("name the folder that holds it")
	}
	isOurs := func(ws *devpod.Workspace) bool { return sameFolder(ws.Source.Folder, folder) }
	id := devpod.FolderID(folder)
	if record, _ := store.Get(id); record == nil || !isOurs(record) {
		all, _ := store.All()
		if i := slices.IndexFunc(all, isOurs); i >= 0 {
			id = all[i].ID
		} else if missing != nil {
			return found{}, fault.New(fault.NoLaunch, "cannot use the folder %s: %w", folder, textfile.Cause(missing)).
				WithHint("check the path; a directory on a host is host:dir")
		}
	}
	return found{folder: folder}.withID(store, id, isOurs)
}

// repoSource is a branch or a pull request of a repository, of which dl keeps a clone.
type repoSource spelling.Repo

func (s repoSource) find(r *Resolver, store devpod.Store) (found, error) {
	repo, clones := spelling.Repo(s), r.clones()
	if repo.Branch == "" {
		return s.findDefault(r, store)
	}
	_, isPull := repo.Pull()
	if isPull {
		// A repository whose path only looks like such a link keeps the workspace that it has.
		if other, err := repoSource(repo.AsRepository()).findDefault(r, store); err != nil || other.id != "" {
			return other, err
		}
	}
	folder := clones.Dir(repo)
	id := devpod.RepoID(repo.Owner(), repo.Name(), repo.Branch)
	return found{folder: folder, repo: &repo}.withID(store, id, func(ws *devpod.Workspace) bool {
		switch theirs := ws.Source.Folder; {
		case sameFolder(theirs, folder):
			return true
		case isPull:
			return false // another tool's workspace under this id is for a branch
		case theirs != "":
			return !clones.Owns(theirs) && clone.Holds(theirs, repo)
		}
		return clone.Names(ws.Source.Repository, repo)
	})
}

// findDefault goes by the default branch as it was last seen, for as long as that
// has a workspace or a clone. Otherwise the id stays unknown until Identify.
func (s repoSource) findDefault(r *Resolver, store devpod.Store) (found, error) {
	unknown := found{repo: new(spelling.Repo(s))}
	branch, err := r.clones().KnownDefault(*unknown.repo)
	if err != nil || branch == "" {
		return unknown, err
	}
	s.Branch = branch
	if last, err := s.find(r, store); err != nil || last.record != nil || localhost.Exists(last.folder) {
		return last, err
	}
	return unknown, nil
}

func sameFolder(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
