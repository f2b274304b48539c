package local

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"aid/launch/internal/fault"
)

// maxCarried is the limit for the carried files together, in bytes.
const maxCarried = 100 << 20

// Carried are ignored files that go along with a checkout. They travel outside git, so
// that a secret is in no object store, and keeps its mode.
type Carried struct {
	top   string
	files []carriedFile
}

type carriedFile struct {
	path string
	info fs.FileInfo
}

// Carried finds the ignored files that match patterns. A link stands for the file that it
// leads to, since that may be outside the checkout. A link to anything else is left out.
func (r *Repository) Carried(ctx context.Context, patterns []string) (Carried, error) {
	c := Carried{top: r.Top}
	if len(patterns) == 0 {
		return c, nil
	}
	paths, err := r.Ignored(ctx, patterns)
	if err != nil {
		return c, err
	}
	var total int64
	for _, file := range r.withIgnoreFiles(ctx, paths) {
		if info, err := os.Stat(filepath.Join(r.Top, file)); err == nil && info.Mode().IsRegular() {
			c.files, total = append(c.files, carriedFile{file, info}), total+info.Size()
		}
	}
	if total > maxCarried {
		largest := slices.MaxFunc(c.files, func(a, b carriedFile) int { return cmp.Compare(a.info.Size(), b.info.Size()) })
		return c, fault.New(fault.NoLaunch, "the files to carry take %s, and the limit is %d MiB; the largest: %s (%s)",
			MiB(total), maxCarried>>20, largest.path, MiB(largest.info.Size())).WithHint("narrow --carry, or carry in the config")
	}
	return c, nil
}

// withIgnoreFiles adds to paths each .gitignore above them that ignores itself. Without
// that file they would not be ignored in the copy.
func (r *Repository) withIgnoreFiles(ctx context.Context, paths []string) []string {
	above := map[string]bool{}
	for _, file := range paths {
		for dir := file; dir != "."; {
			dir = path.Dir(dir)
			above[path.Join(dir, ".gitignore")] = true
		}
	}
	// check-ignore fails if none is ignored.
	ignored, _ := r.git.output(ctx, strings.NewReader(strings.Join(slices.Collect(maps.Keys(above)), "\x00")), "check-ignore", "-z", "--stdin")
	return slices.Compact(slices.Sorted(slices.Values(append(paths, splitNul(ignored)...))))
}

// MiB spells a number of bytes for a message.
func MiB(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }

// Paths lists the files, from the top of the checkout.
func (c Carried) Paths() (paths []string) {
	for _, file := range c.files {
		paths = append(paths, file.path)
	}
	return paths
}

// Digest changes with any of the files. It is "" if there are none.
func (c Carried) Digest() string {
	if len(c.files) == 0 {
		return ""
	}
	sum := sha256.New()
	for _, file := range c.files {
		fmt.Fprintln(sum, strconv.Quote(file.path), file.info.Size(), file.info.Mode(), file.info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// WriteTar writes the archive that git.Copy.Unpack takes.
func (c Carried) WriteTar(to io.Writer) error {
	archive := tar.NewWriter(to)
	add := func(name string, mode fs.FileMode, data []byte) error {
		// GNU's format has long names that BusyBox and BSD tar read too.
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: int64(len(data)), Format: tar.FormatGNU}); err != nil {
			return err
		}
		_, err := archive.Write(data)
		return err
	}
	for _, file := range c.files {
		data, err := os.ReadFile(filepath.Join(c.top, file.path))
		if err != nil {
			return err
		}
		if err := add("files/"+file.path, file.info.Mode().Perm(), data); err != nil {
			return err
		}
	}
	return cmp.Or(add("end", 0o600, nil), archive.Close())
}
