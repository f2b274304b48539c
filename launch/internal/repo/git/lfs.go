package git

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"path"
	"strings"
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
func ReadLFS(ctx context.Context, pipe Pipe, dir string, wanted []LFSObject, store func(LFSObject, io.Reader) error) error {
	var paths strings.Builder
	pending := map[string]LFSObject{}
	for _, object := range wanted {
		pending[object.Path()] = object
		paths.WriteString(object.Path() + "\n")
	}
	return lfsJob.start(ctx, pipe, dir).download(paths.String(), func(data io.Reader) error {
		return readTars(data, func(name string, content io.Reader) error {
			object, ok := pending[name]
			if !ok {
				return &Error{Reason: "tar there sent a file that was not asked for"}
			}
			delete(pending, name)
			return store(object, content)
		})
	})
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

// download gives the job all of its input, and then gives read what follows the job's answer.
func (s *stream) download(input string, read func(io.Reader) error) error {
	go func() {
		_, _ = io.WriteString(s.in, input) // if the job does not take it, the job's error says why
		s.in.Close()
	}()
	_, err := s.readPack(func(_ State, data io.Reader) error { return read(data) })
	return err
}
