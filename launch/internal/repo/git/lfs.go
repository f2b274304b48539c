package git

import (
	"archive/tar"
	"context"
	"io"
	"path"
	"strings"

	"aid/launch/internal/remote"
	"aid/launch/internal/tarstream"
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
		return tarstream.Each(data, func(header *tar.Header, content io.Reader) error {
			object, ok := pending[header.Name]
			if !ok {
				return &remote.Error{Reason: "tar there sent a file that was not asked for"}
			}
			delete(pending, header.Name)
			return store(object, content)
		})
	}, dir)
	return err
}
