package guard

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/tarstream"
)

// maxFetched is the limit, in bytes, for the files that Fetch brings from a container.
const maxFetched = 1 << 30

// Fetch copies the files found.ToKeep from a container to a new dated folder in removed, and
// returns the folder, called name, that has them. If it fails, it leaves nothing, and v must not go ahead.
func (v Verb) Fetch(ctx context.Context, pipe remote.Runner, found git.Findings, removed, name string) (keptIn string, err error) {
	keptIn, err = fetch(ctx, pipe, found, removed, name)
	if failure, ok := errors.AsType[*remote.Error](err); ok && failure.Code == git.TooLarge {
		return "", fault.New(fault.Failed, "the files that git does not have in %s take over %d GiB, too much to keep here; the largest: %s", name, maxFetched>>30, failure.Reason).
			WithHint("move or delete the large ones, or " + v.force())
	} else if err != nil && ctx.Err() == nil {
		return "", fault.New(fault.Failed, "cannot keep the files that git does not have in %s: %w", removed, err).WithHint("try again, or " + v.force())
	}
	return keptIn, err
}

func fetch(ctx context.Context, pipe remote.Runner, found git.Findings, removed, name string) (keptIn string, err error) {
	if err := os.MkdirAll(removed, 0o700); err != nil {
		return "", err
	}
	dated, err := os.MkdirTemp(removed, time.Now().Format(time.DateOnly)+".")
	if err != nil {
		return "", err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dated)
		}
	}()
	root, err := os.OpenRoot(dated)
	if err != nil {
		return "", err
	}
	defer root.Close()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	archives, to := io.Pipe()
	defer archives.Close()
	go func() { to.CloseWithError(git.Pack(ctx, pipe, found.ToKeep, maxFetched, to)) }()
	return filepath.Join(dated, name), newUnpacker(root, found, name).unpack(archives)
}

// unpacker writes the files that were asked for, and no others, inside root.
type unpacker struct {
	root *os.Root
	// places has the path in root for each path in the container, and missing those that have yet to come.
	places  map[string]string
	missing map[string]bool
	room    int64
}

// newUnpacker puts the repository's files in the folder name, and those of worktrees elsewhere in its .dl-elsewhere.
func newUnpacker(root *os.Root, found git.Findings, name string) *unpacker {
	u := &unpacker{root: root, places: map[string]string{}, missing: map[string]bool{}, room: maxFetched}
	for _, file := range found.ToKeep {
		file = path.Join("/", file)
		below, inside := strings.CutPrefix(file, found.Top+"/")
		if !inside {
			below = ".dl-elsewhere" + file
		}
		u.places[file], u.missing[file] = path.Join(name, below), true
	}
	return u
}

// unpack reads tar archives up to the end of from, and fails unless they had every file.
func (u *unpacker) unpack(from io.Reader) error {
	if err := tarstream.Each(from, u.add); err != nil {
		return err
	}
	for file := range u.missing {
		return fmt.Errorf("%s did not arrive", file)
	}
	return nil
}

func (u *unpacker) add(header *tar.Header, content io.Reader) error {
	file := path.Join("/", header.Name)
	if !u.missing[file] {
		return fmt.Errorf("%s was not asked for", file)
	}
	delete(u.missing, file)
	if header.Size > u.room {
		return &remote.Error{Code: git.TooLarge, Reason: file}
	}
	u.room -= max(header.Size, 0)
	return u.write(u.places[file], header, content)
}

func (u *unpacker) write(place string, header *tar.Header, content io.Reader) error {
	if err := u.root.MkdirAll(path.Dir(place), 0o700); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeSymlink:
		return u.root.Symlink(header.Linkname, place)
	case tar.TypeLink:
		return u.root.Link(u.places[path.Join("/", header.Linkname)], place)
	case tar.TypeReg:
		file, err := u.root.OpenFile(place, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode().Perm()|0o400)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return cmp.Or(err, file.Close(), u.root.Chtimes(place, header.ModTime, header.ModTime))
	}
	return fmt.Errorf("%s is no longer a file", header.Name)
}
