// Command folding-disk mounts a disk that treats names as APFS does: it keeps each as it was
// written, and finds it in any case and any Unicode form.
//
//	folding-disk STORE FOLDER
//
// It prints a line once FOLDER is mounted, and unmounts it when its input ends, so a test that
// is killed leaves no mount. Unlike APFS it has no hard links, and getcwd gives a folder as it was typed.
package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/fuse/nodefs"
	"github.com/hanwen/go-fuse/v2/fuse/pathfs"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

func main() {
	store, folder := os.Args[1], os.Args[2]
	signal.Ignore(syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGPIPE)
	syscall.Umask(0)
	// pathfs gives each spelling a node of its own. With one node, the kernel would skip a rename from one to the other.
	root := pathfs.NewPathNodeFs(disk{pathfs.NewLoopbackFileSystem(store), store}, nil).Root()
	// The zero options cache no name, since a change under one spelling must show under the others.
	server, _, err := nodefs.Mount(folder, root, &fuse.MountOptions{DirectMount: true, DisableXAttrs: true, DisableReadDirPlus: true}, &nodefs.Options{})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	go server.Serve()
	fmt.Println("mounted")
	_, _ = io.Copy(io.Discard, os.Stdin)
	// A lazy unmount succeeds even while a process is still in the folder.
	if syscall.Unmount(folder, syscall.MNT_DETACH) != nil && exec.Command("fusermount3", "-uz", folder).Run() != nil {
		_ = exec.Command("fusermount", "-uz", folder).Run()
	}
}

// disk passes each call on to the store, with the name as it is spelt there.
type disk struct {
	pathfs.FileSystem
	store string
}

func fold(name string) string { return norm.NFD.String(cases.Fold().String(norm.NFD.String(name))) }

func (d disk) stored(name string) string {
	if _, err := os.Lstat(path.Join(d.store, name)); err == nil || name == "" {
		return name
	}
	folder, base := path.Split(name)
	folder = d.stored(strings.TrimSuffix(folder, "/"))
	entries, _ := os.ReadDir(path.Join(d.store, folder))
	wanted := fold(base)
	for _, entry := range entries {
		if fold(entry.Name()) == wanted {
			return path.Join(folder, entry.Name())
		}
	}
	return path.Join(folder, base)
}

// Rename gives a file the new spelling if both names are its own. A file that it replaces keeps its spelling.
func (d disk) Rename(from, to string, c *fuse.Context) fuse.Status {
	source, target := d.stored(from), d.stored(to)
	if source == target {
		target = path.Join(path.Dir(target), path.Base(to))
	}
	return d.FileSystem.Rename(source, target, c)
}

func (d disk) GetAttr(name string, c *fuse.Context) (*fuse.Attr, fuse.Status) {
	return d.FileSystem.GetAttr(d.stored(name), c)
}

func (d disk) Chmod(name string, mode uint32, c *fuse.Context) fuse.Status {
	return d.FileSystem.Chmod(d.stored(name), mode, c)
}

func (d disk) Chown(name string, uid, gid uint32, c *fuse.Context) fuse.Status {
	return d.FileSystem.Chown(d.stored(name), uid, gid, c)
}

func (d disk) Utimens(name string, accessed, modified *time.Time, c *fuse.Context) fuse.Status {
	return d.FileSystem.Utimens(d.stored(name), accessed, modified, c)
}

func (d disk) Truncate(name string, size uint64, c *fuse.Context) fuse.Status {
	return d.FileSystem.Truncate(d.stored(name), size, c)
}

func (d disk) Access(name string, mode uint32, c *fuse.Context) fuse.Status {
	return d.FileSystem.Access(d.stored(name), mode, c)
}

func (d disk) Mkdir(name string, mode uint32, c *fuse.Context) fuse.Status {
	return d.FileSystem.Mkdir(d.stored(name), mode, c)
}

func (d disk) Mknod(name string, mode, device uint32, c *fuse.Context) fuse.Status {
	return d.FileSystem.Mknod(d.stored(name), mode, device, c)
}

func (d disk) Rmdir(name string, c *fuse.Context) fuse.Status {
	return d.FileSystem.Rmdir(d.stored(name), c)
}

func (d disk) Unlink(name string, c *fuse.Context) fuse.Status {
	return d.FileSystem.Unlink(d.stored(name), c)
}

func (d disk) Open(name string, flags uint32, c *fuse.Context) (nodefs.File, fuse.Status) {
	return d.FileSystem.Open(d.stored(name), flags, c)
}

func (d disk) Create(name string, flags, mode uint32, c *fuse.Context) (nodefs.File, fuse.Status) {
	return d.FileSystem.Create(d.stored(name), flags, mode, c)
}

func (d disk) OpenDir(name string, c *fuse.Context) ([]fuse.DirEntry, fuse.Status) {
	return d.FileSystem.OpenDir(d.stored(name), c)
}

func (d disk) Symlink(target, name string, c *fuse.Context) fuse.Status {
	return d.FileSystem.Symlink(target, d.stored(name), c)
}

func (d disk) Readlink(name string, c *fuse.Context) (string, fuse.Status) {
	return d.FileSystem.Readlink(d.stored(name), c)
}
