package git

import (
	"bytes"
	"io/fs"
	"os"
	"sync"
	"testing/fstest"
)

// makeRepositories makes a fixture's repositories in its home. To save time, git there copies
// no sample hooks, starts no maintenance and does not wait for the disk.
const makeRepositories = `mkdir -p template/hooks template/info; : >template/info/exclude
	printf '[init]\ntemplateDir = ~/template\n[maintenance]\nauto = false\n[core]\nfsync = none\n' >>.gitconfig
	git init -qb main lib; echo text >lib/file; git -C lib add .; git -C lib commit -qm first
	git init -qb main origin; cd origin; echo text >file; echo build >.gitignore; git submodule -q add ../lib lib
	git add .; git commit -qm first; git clone -q --recurse-submodules ~/origin ~/api`

// firstRepositories is what makeRepositories left in the home of the first fixture.
var firstRepositories struct {
	sync.Mutex
	home  string
	files fstest.MapFS
}

// copyRepositories has the effect of makeRepositories, which only the first fixture has to run.
func (f *fixture) copyRepositories() {
	f.t.Helper()
	first := &firstRepositories
	first.Lock()
	defer first.Unlock()
	if first.files == nil {
		f.run(f.home, makeRepositories)
		first.home, first.files = f.home, f.readHome()
		return
	}
	files := fstest.MapFS{}
	for name, file := range first.files {
		// Configs and reflogs name the other repositories by their full paths.
		files[name] = &fstest.MapFile{Data: bytes.ReplaceAll(file.Data, []byte(first.home), []byte(f.home)), Mode: file.Mode}
	}
	if err := os.CopyFS(f.home, files); err != nil {
		f.t.Fatal(err)
	}
	f.run(f.home, `git -C api update-index --refresh`) // the copies have new inodes and times
}

// readHome returns the files and folders of the home, but for bin.
func (f *fixture) readHome() fstest.MapFS {
	f.t.Helper()
	home, files := os.DirFS(f.home), fstest.MapFS{}
	err := fs.WalkDir(home, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if name == "bin" {
			return fs.SkipDir
		}
		file := &fstest.MapFile{Mode: entry.Type()}
		if files[name] = file; !entry.IsDir() {
			file.Data, err = fs.ReadFile(home, name)
		}
		return err
	})
	if err != nil {
		f.t.Fatal(err)
	}
	return files
}
