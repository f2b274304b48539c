package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"aid/launch/internal/devpod"
	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/git"
	"aid/sshhop/shellword"
)

// folderWatch follows what a build does to the workspace's folder on this machine.
// The engine gives that to the container's user, and may write a file into it.
type folderWatch struct {
	driver driver
	// before is the folder's owner. It is nil for a clone of dl's, and if there is no folder.
	before *syscall.Stat_t
	// hadConfig means that the engine has no reason to write a devcontainer file.
	hadConfig bool
}

// watchFolder comes before a build from file, which is a path from the folder. It warns
// if the build is about to take the user's folder from them.
func (d driver) watchFolder(file string) folderWatch {
	path := filepath.Join(d.folder, file)
	w := folderWatch{driver: d, hadConfig: d.folder == "" || localhost.Exists(path)}
	if !d.hasOwnClone() {
		w.before = ownerOf(d.folder)
	}
	if w.before != nil && w.before.Uid != 0 && d.store.ChangesOwner(d.record) && devpod.ReadDevcontainer(path).RunsAsRoot() {
		d.r.UI.Warn(fmt.Sprintf("%s names no user but root, so %s is likely to make %s root's, and git here would then refuse it\n"+
			`hint: press Ctrl-C, and set "remoteUser" there to an ordinary user of the image`, file, d.store.Engine.Title, d.folder))
	}
	return w
}

// finish comes after the build, even one that has failed.
func (w folderWatch) finish() {
	d := w.driver
	if now := ownerOf(d.folder); w.before != nil && now != nil && now.Uid != w.before.Uid {
		change := fmt.Sprint("user ", now.Uid, ", so git here refuses it")
		if now.Uid == 0 {
			change = `root, so git here refuses it; a "remoteUser" in the devcontainer file avoids that`
		}
		d.r.UI.Warn(fmt.Sprintf("%s has given %s to %s\nhint: take it back: sudo chown -R %d:%d %s",
			d.store.Engine.Title, d.folder, change, w.before.Uid, w.before.Gid, shellword.Quote(d.folder)))
	}
	if !w.hadConfig {
		w.noteGenerated()
	}
}

// noteGenerated keeps the text of a devcontainer file that the engine has written, so
// that the guard can tell it from the user's work.
func (w folderWatch) noteGenerated() {
	d := w.driver
	image := devpod.ReadDevcontainer(filepath.Join(d.folder, devpod.GeneratedFile)).Image
	// Where the workspace has a copy of the folder, the file is in the copy. A later
	// build there finds the file as the user has left it.
	if built := d.store.Built(d.id); image == "" && d.record == nil && built != nil && built.File == devpod.GeneratedFile {
		image = built.Image
	}
	if image != "" {
		_ = os.WriteFile(d.stateFile("generated"), []byte(devpod.GeneratedText(image)), 0o600) // without it, the guard refuses
	}
}

// generated is the file that the engine wrote into the workspace's folder, if any.
func (d driver) generated() git.File {
	text, err := os.ReadFile(d.stateFile("generated"))
	if err != nil {
		return git.File{}
	}
	return git.File{Name: devpod.GeneratedFile, Text: string(text)}
}

func ownerOf(path string) *syscall.Stat_t {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return nil
	}
	return &stat
}
