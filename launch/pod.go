package launch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/repo/clone"
	"aid/launch/internal/spelling"
	"aid/launch/internal/textfile"
)

// pod is a devpod workspace, which may not exist yet.
type pod struct {
	store devpod.Store
	// id is empty while a repository's default branch is unknown.
	id string
	// record is nil until devpod has the workspace.
	record *devpod.Workspace
	// folder is its source on this machine, if it has one.
	folder string
	// repo is set if it was spelt as a repository.
	repo *spelling.Repo
	// dir is the directory in ID.devpod:dir.
	dir string
}

func (c Caller) devpods() devpod.Store { return devpod.Open(c.home(), c.getenv) }

func (j *job) clones() clone.Store {
	store := clone.Store{Root: j.dataDir(), Git: j.program("git")}
	if j.Flags.Batch {
		// Having no terminal is not enough: these ask in a window.
		store.Git.Environ = append(store.Git.Environ, "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	} else if term.IsTerminal(int(j.Stderr.Fd())) {
		store.Asking = j.UI.Pause
	}
	return store
}

func (j *job) existingPod(id string) (*pod, error) {
	p := &pod{store: j.devpods(), id: id}
	if err := p.reload(); err != nil {
		return nil, err
	}
	if p.record == nil {
		return nil, j.noSuchPod(id)
	}
	return p, nil
}

func (j *job) noSuchPod(id string) error {
	return fault.New(fault.NoLaunch, "there is no devpod workspace %s", id).
		WithHint(cmp.Or(j.didYouMean(id), "dl ls lists the workspaces"))
}

func (j *job) folderPod(path string) (*pod, error) {
	p := &pod{store: j.devpods()}
	folder, err := filepath.EvalSymlinks(path)
	switch {
	case err != nil:
		// Its workspace may have outlived it, and must still be removable.
		folder = filepath.Clean(path)
	case !isDir(folder):
		return nil, fault.New(fault.NoLaunch, "%s is not a folder", folder).WithHint("name the folder that holds it")
	}
	p.folder = folder
	isSource := func(ws *devpod.Workspace) bool { return sameFolder(ws.Source.Folder, folder) }
	id := devpod.FolderID(folder)
	if record, _ := p.store.Get(id); record == nil || !isSource(record) {
		all, _ := p.store.All()
		if i := slices.IndexFunc(all, isSource); i >= 0 {
			id = all[i].ID
		} else if err != nil {
			return nil, fault.New(fault.NoLaunch, "cannot use the folder %s: %w", folder, textfile.Cause(err)).
				WithHint("check the path; a directory on a host is host:dir")
		}
	}
	return p, p.claim(id, isSource)
}

func (j *job) repoPod(repo spelling.Repo) (*pod, error) {
	p := &pod{store: j.devpods(), repo: &repo}
	clones := j.clones()
	if repo.Branch == "" {
		known, err := clones.KnownDefault(repo)
		if err != nil || known == "" {
			return p, err
		}
		// The default branch as last seen holds for as long as it has a workspace.
		repo := repo
		repo.Branch = known
		if seen, err := j.repoPod(repo); err != nil || seen.record != nil || exists(seen.folder) {
			return seen, err
		}
		return p, nil
	}
	p.folder = clones.Dir(repo)
	return p, p.claim(devpod.RepoID(repo.Owner(), repo.Name(), repo.Branch), func(ws *devpod.Workspace) bool {
		if folder := ws.Source.Folder; folder != "" {
			return sameFolder(folder, p.folder) || !clones.Owns(folder) && clone.Holds(folder, repo)
		}
		return clone.Names(ws.Source.Repository, repo)
	})
}

// identify asks a repository for its default branch, if the workspace's id depends on it.
func (j *job) identify(ctx context.Context) error {
	if j.ws.pod == nil || j.ws.pod.id != "" {
		return nil
	}
	repo := *j.ws.pod.repo
	return j.slowly("looking up "+repo.Key(), func() (err error) {
		if repo.Branch, err = j.clones().AskDefault(ctx, repo); err == nil {
			j.ws.pod, err = j.repoPod(repo)
		}
		return err
	})
}

// claim settles on id, or on a spare one if id belongs to another source.
func (p *pod) claim(id string, isSource func(*devpod.Workspace) bool) error {
	ids := []string{id, devpod.SpareID(id, p.source())}
	for _, id := range ids {
		record, err := p.store.Get(id)
		if err != nil {
			return unreadablePod(id, err)
		}
		if record != nil && isSource(record) {
			p.id, p.record, p.folder = id, record, record.Source.Folder
			return nil
		}
		if record == nil && p.id == "" {
			p.id = id
		}
	}
	if p.id == "" {
		return fault.New(fault.NoLaunch, "the ids %s both belong to other sources", strings.Join(ids, " and ")).
			WithHint("remove one of them with dl rm")
	}
	return nil
}

func (p *pod) reload() (err error) {
	if p.record, err = p.store.Get(p.id); err != nil {
		return unreadablePod(p.id, err)
	}
	if p.record != nil {
		p.folder = p.record.Source.Folder
	}
	return nil
}

func unreadablePod(id string, err error) error {
	return fault.New(fault.NoLaunch, "%w", err).WithHint("mend it, or run: devpod delete --force " + id)
}

// hasCopy reports whether the workspace works on a copy of its folder, elsewhere.
func (p *pod) hasCopy() bool { return p.store.HasCopy(p.record) }

// source says what the workspace is made from.
func (p *pod) source() string {
	switch {
	case p.record != nil:
		return p.record.Source.String()
	case p.folder != "":
		return p.folder
	}
	return p.repo.Key()
}

func (p *pod) describe() string {
	switch {
	case p.record != nil:
		return "devpod workspace " + p.id + ", from " + p.source()
	case p.id == "":
		return "a devpod workspace for the default branch of " + p.repo.Key()
	case p.repo != nil:
		return "new devpod workspace " + p.id + ", from " + p.repo.Key() + "@" + p.repo.Branch
	}
	return "new devpod workspace " + p.id + ", from " + p.source()
}

func sameFolder(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
