package filecopy

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/secret"
	"aid/launch/internal/textfile"
)

// Listing is what an upload sends.
type Listing struct {
	sources []source
	bytes   int64
	left    leftOut
	// hasSecrets means that some of left look like secrets.
	hasSecrets bool
}

// source is a file or a folder that the line names.
type source struct {
	location
	// typed is its word on the line.
	typed string
	// entries has the source itself first, and each folder before what it holds.
	entries []entry
}

// entry is a file, a folder or a link, as it was when it was listed.
type entry struct {
	// below is its path from the source on: empty, or starting with a slash.
	below   string
	mode    fs.FileMode
	size    int64
	modTime time.Time
}

func entryOf(below string, info fs.FileInfo) entry {
	return entry{below, info.Mode(), info.Size(), info.ModTime()}
}

// List finds what Upload will send. It follows a source that is a link, and no link below one. It needs no connection.
func (c Copier) List(ctx context.Context) (*Listing, error) {
	l := new(Listing)
	var private []fs.FileInfo
	for _, place := range secret.Places(c.Machine) {
		if info, err := os.Stat(place); err == nil {
			private = append(private, info)
		}
	}
	for _, typed := range c.Sources {
		s := source{location: c.locateHere(typed), typed: typed}
		info, err := os.Stat(s.path())
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, refusal("check the path; one in a workspace is WS:PATH", "there is no %s here", quote(typed))
		case err != nil:
			return nil, unreadable(typed, err)
		case info.IsDir() && !c.Recursive:
			return nil, refusal(hintRecursive, "%s is a folder", quote(typed))
		case !info.IsDir() && !info.Mode().IsRegular():
			return nil, refusal("for a stream, use: dl WS -- sh -c 'cat >PATH'", "%s is no ordinary file", quote(typed))
		}
		resolved, err := filepath.EvalSymlinks(s.path())
		if err != nil {
			return nil, unreadable(typed, err)
		}
		// Naming a folder such as .ssh asks for what it holds.
		w := walker{Listing: l, source: &s, resolved: resolved, private: private, carry: c.Carry, allAsked: secret.Name(path.Clean(s.path()))}
		if err := w.add(ctx, "", info); err != nil {
			return nil, err
		}
		l.sources = append(l.sources, s)
	}
	return l, nil
}

// walker lists one source.
type walker struct {
	*Listing
	*source
	// resolved is the source's path with no link or .. in it.
	resolved string
	// private are the places of [secret.Places], and inPrivate means that the walk has entered one.
	private   []fs.FileInfo
	inPrivate bool
	carry     []string
	allAsked  bool
}

func (w walker) add(ctx context.Context, below string, info fs.FileInfo) error {
	file, shown := w.path()+below, path.Clean(w.typed+below)
	w.inPrivate = w.inPrivate || below != "" && slices.ContainsFunc(w.private, func(place fs.FileInfo) bool { return os.SameFile(place, info) })
	switch mode := info.Mode(); {
	case mode.IsRegular() && below != "" && !w.isAsked(shown, below) && w.isSecret(below):
		w.left.add(shown, "which looks like a secret")
		w.hasSecrets = true
		return nil
	case mode.IsRegular():
		w.bytes += info.Size()
	case !mode.IsDir() && mode.Type() != fs.ModeSymlink:
		w.left.add(shown, notOrdinary)
		return nil
	}
	if w.entries = append(w.entries, entryOf(below, info)); !info.IsDir() {
		return ctx.Err()
	}
	children, err := os.ReadDir(file)
	if err != nil {
		return unreadable(shown, err)
	}
	for _, child := range children {
		if isHidden(child.Name()) {
			continue
		}
		info, err := child.Info()
		if err != nil {
			return unreadable(shown+"/"+child.Name(), err)
		}
		if err := w.add(ctx, below+"/"+child.Name(), info); err != nil {
			return err
		}
	}
	return nil
}

const notOrdinary = "which is a socket, a pipe or a device"

// isSecret judges a file by its place, by its name as it is reached and as it really is, and by its content.
func (w walker) isSecret(below string) bool {
	return w.inPrivate || secret.Name(path.Clean(w.path()+below)) || secret.File("/", w.resolved+below)
}

// isAsked reports whether a file may go even if it looks like a secret. A pattern of --carry
// may fit its path as it is shown, its path in the source, or its name.
func (w walker) isAsked(shown, below string) bool {
	return w.allAsked || slices.ContainsFunc(w.carry, func(pattern string) bool {
		return slices.ContainsFunc([]string{shown, strings.TrimPrefix(below, "/"), path.Base(below)}, func(name string) bool {
			matches, _ := path.Match(path.Clean(pattern), name) // a bad pattern may still be the name itself
			return matches || path.Clean(pattern) == name
		})
	})
}

func unreadable(name string, err error) error {
	return refusal("check that it is there, and its permissions", "cannot read %s: %w", quote(name), textfile.Cause(err))
}
