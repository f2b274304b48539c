package filecopy

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"aid/launch/internal/remote"
	"aid/launch/internal/textfile"
)

// Upload sends what List has found. Relative paths start where there runs its commands.
func (c Copier) Upload(ctx context.Context, there remote.Runner, l *Listing, label string) error {
	r, err := c.receive(ctx, there, "tar", locate(c.Destination), "on "+label)
	if err != nil {
		return err
	}
	defer r.Wait() //nolint:errcheck // finish has reported any failure
	items, err := l.items(r.target)
	if err != nil {
		return err
	}
	m, stop := c.startMeter("copying to "+label, l.bytes)
	err = c.finish(r, func(to io.Writer) error { return writeArchive(to, items, m) })
	if stop(); err != nil {
		return err
	}
	hint := "only files, folders and links can be copied"
	if l.hasSecrets {
		hint = "to send a secret too, add --carry with its path, or --carry '*' for all"
	}
	return l.left.report(c.UI, hint)
}

// item is an entry with its paths: here, as the user would write it, and at the destination.
type item struct {
	entry
	file, shown, name string
}

// items names the entries for their destination.
func (l *Listing) items(to target) (items []item, _ error) {
	if !to.isFolder && len(l.sources) > 1 {
		return nil, to.notFolder()
	}
	taken := map[string]bool{}
	for _, s := range l.sources {
		top, err := to.nameFor(s.name, s.entries[0].mode.IsDir())
		if err != nil {
			return nil, err
		}
		for _, e := range s.entries {
			name := path.Join(".", top, e.below)
			if name == "." {
				continue
			} else if taken[name] {
				return nil, refusal(hintApart, "two sources have the name %s", quote(name))
			}
			if path.Dir(name) == "." {
				taken[name] = true
			}
			items = append(items, item{e, s.path() + e.below, s.typed + e.below, name})
		}
	}
	return items, nil
}

// writeArchive writes the tar that receive.sh takes.
//
// Links come after the files, so that none is written through one where the disk folds names. Folders come
// twice: first open to their owner, and last with their own modes and times, which BusyBox's tar sets at once.
func writeArchive(to io.Writer, items []item, m *meter) error {
	buffered := bufio.NewWriterSize(to, bufferSize)
	archive := tar.NewWriter(buffered)
	var links, folders []*tar.Header
	for _, it := range items {
		// GNU's format has long names of any bytes, which BusyBox and BSD tar read too.
		header := &tar.Header{Name: newFolder + "/" + it.name, Mode: int64(it.mode.Perm()), ModTime: it.modTime, Format: tar.FormatGNU}
		var err error
		switch it.mode.Type() {
		case fs.ModeDir:
			header.Typeflag, header.Mode = tar.TypeDir, header.Mode|0o500
			open := *header
			open.Mode |= 0o700
			folders, err = append(folders, header), archive.WriteHeader(&open)
		case fs.ModeSymlink:
			header.Typeflag, links = tar.TypeSymlink, append(links, header)
			if header.Linkname, err = os.Readlink(it.file); err != nil {
				err = unreadable(it.shown, err)
			}
		default:
			err = writeFile(archive, header, it, m)
		}
		if err != nil {
			return err
		}
	}
	slices.Reverse(folders)
	for _, header := range slices.Concat(links, folders) {
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
	}
	return cmp.Or(writeNote(archive, readOnlyFile, readOnlyNames(folders)), writeNote(archive, countFile, fmt.Sprintln(len(items))),
		archive.Close(), buffered.Flush())
}

// readOnlyNames lists the folders that their owner cannot write in, each ended by NUL.
func readOnlyNames(folders []*tar.Header) string {
	var names strings.Builder
	for _, folder := range folders {
		if folder.Mode&0o200 == 0 {
			names.WriteString(folder.Name + "\x00")
		}
	}
	return names.String()
}

// writeNote adds a file that receive.sh reads.
func writeNote(archive *tar.Writer, name, text string) error {
	err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(text)), ModTime: time.Unix(1e9, 0), Format: tar.FormatGNU})
	if err == nil {
		_, err = io.WriteString(archive, text)
	}
	return err
}

// writeFile fails if the file is not as it was listed, before or after it is read.
func writeFile(archive *tar.Writer, header *tar.Header, it item, m *meter) error {
	flags := os.O_RDONLY | syscall.O_NONBLOCK
	if it.below != "" {
		flags |= syscall.O_NOFOLLOW
	}
	file, err := os.OpenFile(it.file, flags, 0)
	if err != nil {
		return unreadable(it.shown, err)
	}
	defer file.Close()
	header.Size = it.size
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	copied, err := m.copy(archive, file, it.shown, it.size)
	if textfile.Cause(err) != err { //nolint:errorlint // only the file's own errors have a path
		return unreadable(it.shown, err)
	} else if err != nil {
		return err
	}
	more, _ := file.Read(m.buffer[:1])
	if now, err := file.Stat(); err != nil || copied != it.size || more > 0 || !now.ModTime().Equal(it.modTime) {
		return refusal(hintChanged, "%s changed while it was read", quote(it.shown))
	}
	return nil
}
