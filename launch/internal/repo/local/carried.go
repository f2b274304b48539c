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
	"regexp"
	"slices"
	"strconv"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/secret"
)

// maxCarried is the limit for the carried files together, in bytes.
const maxCarried = 100 << 20

// bulkFiles is how many carried files make an ignored folder count as a whole, as node_modules does.
const bulkFiles = 100

// Carried are files that would stay home, but that the user has named. They travel outside git,
// so that a secret is in no object store, and keeps its mode.
type Carried struct {
	// Roots are the files, or for very many in an ignored folder the outermost such folder.
	Roots []string
	// Warnings name the links and repositories that are left out.
	Warnings []string

	files []carriedFile
}

type carriedFile struct {
	// path is from the top of the checkout, and source where the bytes are. A link has a target instead.
	path, source, target string
	info                 fs.FileInfo
}

// Named lists the files that match any of patterns, which are those of .gitignore, and would not go otherwise.
func (o Outgoing) Named(ctx context.Context, files Files, patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	args := []string{"ls-files", "-z", "--others", "--ignored"}
	for _, pattern := range patterns {
		args = append(args, "--exclude="+pattern)
	}
	out, err := o.repo.git.run(ctx, args...)
	return Without(splitNul(out), files.Untracked), err
}

// Carried gathers the Named files.
func (o Outgoing) Carried(ctx context.Context, files Files, patterns []string) (c Carried, err error) {
	paths, err := o.Named(ctx, files, patterns)
	if err != nil || len(paths) == 0 {
		return c, err
	}
	going := slices.Sorted(slices.Values(slices.Concat(files.Tracked, files.Untracked, paths)))
	var total int64
	for _, name := range paths {
		file := carriedFile{path: name, source: filepath.Join(o.repo.Top, name)}
		if file.info, err = os.Lstat(file.source); err != nil {
			continue // it has just been deleted
		}
		var why string
		switch mode := file.info.Mode(); {
		case mode&fs.ModeSymlink != 0:
			why = o.carryLink(ctx, &file, going)
		case mode.IsDir():
			why = "it is a repository of its own"
		case !mode.IsRegular():
			continue
		}
		if why != "" {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%q is not carried: %s", name, why))
			continue
		}
		c.files, total = append(c.files, file), total+file.info.Size()
	}
	if total > maxCarried {
		largest := slices.MaxFunc(c.files, func(a, b carriedFile) int { return cmp.Compare(a.info.Size(), b.info.Size()) })
		return c, fault.New(fault.NoLaunch, "the files to carry take %s, and the limit is %d MiB; the largest: %s (%s)",
			MiB(total), maxCarried>>20, largest.path, MiB(largest.info.Size())).WithHint("narrow --carry, or carry in the config")
	}
	c.Roots, err = o.roots(ctx, c.Paths())
	return c, err
}

// carryLink decides how a link goes, or returns why it does not. A link of the user's own stands for
// its file if that is not among going, which is sorted. Any other goes as a link if it stays inside the checkout.
func (o Outgoing) carryLink(ctx context.Context, link *carriedFile, going []string) (why string) {
	why = "it is a link that leads out of the checkout, and not to a file"
	end, _ := filepath.EvalSymlinks(link.source)
	_, goes := slices.BinarySearch(going, strings.TrimPrefix(end, o.repo.Top+"/"))
	if info, err := os.Stat(end); err == nil && info.Mode().IsRegular() && !goes {
		if foreignLink(ctx, o.repo.git, link.source) == "" {
			link.source, link.info = end, info
			return ""
		}
		why = "it leads out of the checkout by a link that came from a workspace"
	}
	target, _ := os.Readlink(link.source)
	if filepath.IsAbs(target) {
		target, _ = filepath.Rel(filepath.Dir(link.source), target)
	}
	if target == "" || !filepath.IsLocal(filepath.Join(path.Dir(link.path), target)) {
		return why
	}
	link.target = target
	return ""
}

// roots is Carried.Roots for these files.
func (o Outgoing) roots(ctx context.Context, files []string) ([]string, error) {
	counts := map[string]int{}
	for _, file := range files {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			counts[folder]++
		}
	}
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count < bulkFiles })
	ignored, err := o.repo.git.ignored(ctx, slices.Collect(maps.Keys(counts)))
	roots := map[string]bool{}
	for _, file := range files {
		root := file
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			if ignored[folder] {
				root = folder
			}
		}
		roots[root] = true
	}
	return slices.Sorted(maps.Keys(roots)), err
}

// Blobs returns the ids by which a copy of a carried file is known. It leaves out what anyone may
// write too: a file as short as "x", and one in a bulk folder, unless it looks like a secret.
func (o Outgoing) Blobs(c Carried) (ids []string) {
	const shortest = 4
	for _, file := range c.files {
		_, isRoot := slices.BinarySearch(c.Roots, file.path)
		if file.target == "" && file.info.Size() >= shortest && (isRoot || secret.File("/", file.source)) {
			ids = append(ids, o.repo.blobID(file.source))
		}
	}
	return ids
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
	io.WriteString(sum, c.exclude())
	for _, file := range c.files {
		fmt.Fprintln(sum, strconv.Quote(file.path), file.info.Size(), file.info.Mode(), file.info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// exclude is the lines of a .gitignore for the roots. A line break can only be matched by a wildcard.
func (c Carried) exclude() string {
	special, lineBreaks := regexp.MustCompile(`[\\*?[ ]`), strings.NewReplacer("\n", "?", "\r", "?")
	var patterns []string
	for _, root := range c.Roots {
		patterns = append(patterns, lineBreaks.Replace(special.ReplaceAllString(root, `\$0`)))
	}
	return lines("/", patterns)
}

// WriteTar writes the archive that git.Copy.Unpack takes.
func (c Carried) WriteTar(to io.Writer) error {
	archive := tar.NewWriter(to)
	add := func(header tar.Header, data []byte) error {
		// GNU's format has long names that BusyBox and BSD tar read too.
		header.Size, header.Format = int64(len(data)), tar.FormatGNU
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		_, err := archive.Write(data)
		return err
	}
	for _, file := range c.files {
		header := tar.Header{Name: "files/" + file.path, Mode: int64(file.info.Mode().Perm())}
		var data []byte
		var err error
		if file.target != "" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, file.target
		} else if data, err = os.ReadFile(file.source); err != nil {
			return err
		}
		if err := add(header, data); err != nil {
			return err
		}
	}
	return cmp.Or(add(tar.Header{Name: "exclude", Mode: 0o600}, []byte(c.exclude())), add(tar.Header{Name: "end", Mode: 0o600}, nil), archive.Close())
}
