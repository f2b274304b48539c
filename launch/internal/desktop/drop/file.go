package drop

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"aid/launch/internal/desktop/filetype"
	"aid/launch/internal/localhost"
	"aid/launch/internal/secret"
	"aid/launch/internal/textfile"
)

const (
	// MaxSize is the largest file that is sent, in bytes.
	MaxSize = 25 << 20
	// maxStem and maxExtension are the lengths of the longest parts of a Name.
	maxStem, maxExtension = 48, 16
)

// The reasons for which Read refuses a file. Each reads well after the file's name.
var (
	ErrFolder   = errors.New("is a folder")
	ErrSpecial  = errors.New("is no ordinary file")
	ErrTooLarge = errors.New("is over 25 MiB")
	ErrSecret   = errors.New("looks like a secret")
	ErrChanged  = errors.New("has changed since the drop")
)

// File is something that was dropped: a file of any kind, or a folder.
type File struct {
	// Path is where it is on this machine, as it was dropped, and Real is that with no link in it.
	Path, Real string
	// Name suits a copy of it. It is short and needs no quoting. Two files may have the same Name.
	Name string
	// Image means that it is an image or a PDF, by name and by content. Name then has the content's extension.
	Image bool
	Info  fs.FileInfo
}

// inspect describes what is at path, if anything is.
func inspect(path string) (File, bool) {
	if !filepath.IsAbs(path) {
		return File{}, false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return File{}, false
	}
	info, err := os.Lstat(resolved)
	if err != nil {
		return File{}, false
	}
	f := File{Path: path, Real: resolved, Info: info}
	stem, extension := splitName(filepath.Base(path))
	if filetype.KnownName(path) {
		if byContent := filetype.ByContent(f.head()); byContent != "" {
			f.Image, extension = true, byContent
		}
	}
	f.Name = safeStem(stem) + extension
	return f, true
}

func (f File) head() []byte {
	file, err := f.Open()
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, filetype.HeadSize)) // what cannot be read is no image
	return head
}

// Open opens the regular file that was dropped, and no other that has taken its place.
func (f File) Open() (*os.File, error) {
	switch {
	case f.Info.IsDir():
		return nil, ErrFolder
	case !f.Info.Mode().IsRegular():
		return nil, ErrSpecial
	}
	// O_NONBLOCK is for a FIFO that has taken the file's place.
	file, err := os.OpenFile(f.Real, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, unreadable(err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || !os.SameFile(info, f.Info) {
		file.Close()
		return nil, ErrChanged
	}
	return file, nil
}

func unreadable(err error) error {
	return errors.New("cannot be read: " + textfile.Cause(err).Error())
}

// Read returns the file's content, if that may leave this machine. The bytes that it has
// checked are those that it returns. Of a file that grows, they are those it had at the drop.
func (f File) Read(machine localhost.Machine) ([]byte, error) {
	if secret.Name(filepath.Clean(f.Path)) || secret.Name(f.Real) || f.isPrivate(machine) {
		return nil, ErrSecret
	}
	file, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size := f.Info.Size()
	if size > MaxSize {
		return nil, ErrTooLarge
	}
	content := make([]byte, max(size, 1))
	n, err := io.ReadFull(file, content)
	switch content = content[:n]; {
	case int64(n) > size: // the kernel's own files, such as a process's environment, claim to be empty
		return nil, ErrSpecial
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, unreadable(err)
	case secret.Content(f.Real, bytes.NewReader(content)):
		return nil, ErrSecret
	}
	return content, nil
}

// isPrivate reports whether the file is in a place where programs keep logins, or dl its
// saved variables. It goes by identity, so it knows such a place under any other name.
func (f File) isPrivate(machine localhost.Machine) bool {
	_, found := below(f.Real, secret.Places(machine)...)
	return found
}

// In returns the file's path from folder, if it is in there. A link in the folder keeps its own name.
func (f File) In(folder string) (_ string, ok bool) {
	parent, base := filepath.Split(f.Path)
	if parent, err := filepath.EvalSymlinks(parent); err == nil {
		if name, ok := below(filepath.Join(parent, base), folder); ok {
			return name, true
		}
	}
	return below(f.Real, folder)
}

// below returns the rest of path after the nearest of places that it is in, or "." if it is that place.
// It compares files and not names, which a disk may take in any case.
func below(path string, places ...string) (rest string, ok bool) {
	var known []fs.FileInfo
	for _, place := range places {
		if info, err := os.Stat(place); err == nil {
			known = append(known, info)
		}
	}
	for rest = "."; ; path, rest = filepath.Dir(path), filepath.Join(filepath.Base(path), rest) {
		info, err := os.Lstat(path)
		if err == nil && slices.ContainsFunc(known, func(place fs.FileInfo) bool { return os.SameFile(place, info) }) {
			return rest, true
		}
		if path == filepath.Dir(path) {
			return "", false
		}
	}
}

// splitName takes the extension off a name, if it has one that needs no quoting.
func splitName(name string) (stem, extension string) {
	extension = filepath.Ext(name)
	if len(extension) < 2 || len(extension) > maxExtension || extension == name || strings.ContainsFunc(extension[1:], isUnsafe) {
		return name, ""
	}
	stem = strings.TrimSuffix(name, extension)
	if stem, isArchive := strings.CutSuffix(stem, ".tar"); isArchive {
		return stem, ".tar" + extension
	}
	return stem, extension
}

func isUnsafe(r rune) bool { return !isLetter(r) && (r < '0' || r > '9') && r != '_' }

// safeStem reduces a name to ASCII words joined by dashes.
func safeStem(name string) string {
	stem := strings.Join(strings.FieldsFunc(name, isUnsafe), "-")
	return cmp.Or(strings.TrimRight(stem[:min(len(stem), maxStem)], "-"), "file")
}
