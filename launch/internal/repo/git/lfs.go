package git

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"aid/launch/internal/remote"
)

// LFSObject is the id of a file's content in Git LFS: its SHA-256, in lower-case hex.
type LFSObject string

// ParseLFSObject reports whether word is such an id.
func ParseLFSObject(word string) (LFSObject, bool) {
	return LFSObject(word), len(word) == 64 && objectID(word) != ""
}

// Path is where the object lies in a store's folder of objects.
func (o LFSObject) Path() string { return path.Join(string(o[:2]), string(o[2:4]), string(o)) }

var lfsJob = job{"export_lfs", []string{"lfs.sh"}}

// ReadLFS gives store the content of each of wanted that the repository in dir has.
// The content is as the workspace sent it, so store must check it.
func ReadLFS(ctx context.Context, r remote.Runner, dir string, wanted []LFSObject, store func(LFSObject, io.Reader) error) error {
	var paths strings.Builder
	pending := map[string]LFSObject{}
	for _, object := range wanted {
		pending[object.Path()] = object
		paths.WriteString(object.Path() + "\n")
	}
	_, err := lfsJob.download(ctx, r, paths.String(), func(_ State, data io.Reader) error {
		return readTars(data, func(name string, content io.Reader) error {
			object, ok := pending[name]
			if !ok {
				return &remote.Error{Reason: "tar there sent a file that was not asked for"}
			}
			delete(pending, name)
			return store(object, content)
		})
	}, dir)
	return err
}

// readTars calls visit for each entry of the archives that follow each other in data.
func readTars(data io.Reader, visit func(name string, content io.Reader) error) error {
	for in := bufio.NewReader(data); ; {
		// An archive starts with a name, and is padded with zeros.
		switch first, err := in.Peek(1); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case first[0] == 0:
			_, _ = in.Discard(1)
		default:
			if err := readTar(tar.NewReader(in), visit); err != nil {
				return err
			}
		}
	}
}

func readTar(archive *tar.Reader, visit func(name string, content io.Reader) error) error {
	for {
		entry, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(entry.Name, archive); err != nil {
			return err
		}
	}
}
