package filecopy

import (
	"archive/tar"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/localhost"
	"aid/launch/internal/textfile"
)

// unpacker writes a workspace's archives into an empty folder, and trusts nothing in them.
// It makes the links last, so it never writes through one, and it never writes a name twice.
type unpacker struct {
	root *os.Root
	to   target
	// stage is the name of the hidden folder around root.
	stage string
	// asked has the last part of each source, which is "" for all that a folder holds.
	asked     []string
	recursive bool
	meter     *meter

	// only is the source that becomes the destination, if that is no folder.
	only string
	// folders and links wait for finish, under their names in root.
	folders, links []*tar.Header
	isFolder       map[string]bool
	// skipped is the last name that was passed over, with a slash. What it holds follows it in a tar.
	skipped string
	// held is roughly the memory that the entries other than files take.
	held int
	// count is how many entries root has.
	count int
	left  leftOut
	// failure is why add has failed.
	failure error
}

const hintUntrusted = "check which tar the workspace runs, and what its start-up files do"

// maxHeld is the limit of unpacker.held, and perEntry what an entry takes besides its names.
const maxHeld, perEntry = 256 << 20, 256

// add takes the next entry.
func (u *unpacker) add(header *tar.Header, content io.Reader) error {
	name, err := u.nameOf(header)
	if err == nil {
		err = u.hold(header)
	}
	if err == nil && name != "." && !u.skips(name) {
		err = u.explain(name, u.write(name, header, content))
	}
	u.failure = err
	return err
}

// hold bounds the entries that stay in memory. For files, the disk is the bound.
func (u *unpacker) hold(header *tar.Header) error {
	if header.Typeflag != tar.TypeReg {
		u.held += perEntry + len(header.Name) + len(header.Linkname)
	}
	if u.held > maxHeld {
		return refusal("copy it in parts", "the workspace sent too many folders and links")
	}
	return nil
}

// skips reports whether an entry is passed over. A .git that the line does not name stays out of a
// folder that is here already, since git would run the programs that its config and hooks name.
func (u *unpacker) skips(name string) bool {
	if u.skipped != "" && strings.HasPrefix(name, u.skipped) {
		return true
	}
	parent, base := path.Split(name)
	switch isNamed := parent == "" && (!u.to.isFolder || !u.to.isSource && slices.Contains(u.asked, name)); {
	case isNamed:
		return false
	case strings.EqualFold(base, ".git") && localhost.IsDir(u.to.into()+"/"+parent):
		u.left.add(name, "which would change how git acts in a folder of yours")
		u.held += len(name) + perEntry
	case !isHidden(base):
		return false
	}
	u.skipped = name + "/"
	return true
}

// nameOf returns an entry's name in root, or refuses it.
func (u *unpacker) nameOf(header *tar.Header) (string, error) {
	name, isFolder := path.Clean(header.Name), header.Typeflag == tar.TypeDir
	parts := strings.Split(name, "/")
	top, wantsAll := parts[0], u.recursive && slices.Contains(u.asked, "")
	isAsked := wantsAll || name != "." && slices.ContainsFunc(u.asked, func(source string) bool { return asksFor(source, top) })
	switch {
	case !isAsked || top == "" || top == ".." || name == "." && !isFolder || isFolder && !u.recursive:
		return "", refusal(hintUntrusted, "the workspace sent %s, which was not asked for", quote(header.Name))
	case slices.Contains(parts, u.stage):
		return "", refusal("name a destination outside of it", "a folder cannot be copied into itself")
	case u.to.isFolder && !u.to.isSource:
		return name, nil
	case wantsAll:
		return path.Join(u.to.name, name), nil
	}
	if u.only = cmp.Or(u.only, top); top != u.only {
		return "", u.to.notFolder()
	}
	renamed, err := u.to.nameFor(top, isFolder || len(parts) > 1)
	return path.Join(".", renamed, name[len(top):]), err
}

func (u *unpacker) write(name string, header *tar.Header, content io.Reader) error {
	if parent := path.Dir(name); parent != "." && !u.isFolder[parent] {
		return refusal(hintUntrusted, "the workspace sent %s without its folder", quote(header.Name))
	}
	kept := &tar.Header{Name: name, Linkname: header.Linkname, Mode: header.Mode, ModTime: header.ModTime}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		u.count++
		return u.writeFile(name, header, content)
	case tar.TypeDir:
		if u.isFolder == nil {
			u.isFolder = map[string]bool{}
		}
		u.count, u.folders, u.isFolder[name] = u.count+1, append(u.folders, kept), true
		return u.root.Mkdir(name, 0o700)
	case tar.TypeSymlink:
		u.links = append(u.links, kept)
	case tar.TypeLink:
		first, err := u.nameOf(&tar.Header{Name: header.Linkname, Typeflag: tar.TypeReg})
		if err != nil {
			return err
		}
		if err = u.root.Link(first, name); err == nil {
			u.count++
		} else if i := slices.IndexFunc(u.links, func(link *tar.Header) bool { return link.Name == first }); i >= 0 {
			kept.Linkname, u.links = u.links[i].Linkname, append(u.links, kept)
			return nil
		}
		return err
	default:
		u.left.add(name, notOrdinary)
	}
	return nil
}

func (u *unpacker) writeFile(name string, header *tar.Header, content io.Reader) error {
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = u.meter.copy(file, content, name, header.Size)
	return cmp.Or(err, file.Chmod(permissions(header)), file.Close(), u.root.Chtimes(name, time.Time{}, header.ModTime))
}

// permissions leaves out the setuid, setgid and sticky bits.
func permissions(header *tar.Header) fs.FileMode { return fs.FileMode(header.Mode) & fs.ModePerm }

// finish makes the links, and gives the folders their modes and times.
func (u *unpacker) finish() error {
	if u.only == "" && u.count+len(u.links) == 0 && u.skipped == "" && !slices.Contains(u.asked, "") {
		return refusal(hintUntrusted, "the workspace sent no file")
	}
	if err := u.makeLinks(); err != nil {
		return err
	}
	for _, folder := range slices.Backward(u.folders) {
		if err := cmp.Or(u.root.Chtimes(folder.Name, time.Time{}, folder.ModTime), u.root.Chmod(folder.Name, permissions(folder)|0o500)); err != nil {
			return u.explain(folder.Name, err)
		}
	}
	return nil
}

// makeLinks keeps the links that lead to something which came with them. Any other could have
// a later command read or write a file of the user's.
func (u *unpacker) makeLinks() error {
	for _, link := range u.links {
		if err := u.root.Symlink(link.Linkname, link.Name); err != nil {
			return u.explain(link.Name, err)
		}
	}
	u.count += len(u.links)
	// Those that turn back go first, so that the links through them are then found to lead nowhere.
	for _, isBad := range []func(*tar.Header) bool{turnsBack, u.leadsOut} {
		for _, link := range u.links {
			if link.Linkname == "" || !isBad(link) {
				continue
			}
			if err := u.root.Remove(link.Name); err != nil {
				return u.explain(link.Name, err)
			}
			u.left.add(link.Name, "a link to "+quote(link.Linkname)+", which is not among the files")
			u.count, link.Linkname = u.count-1, ""
		}
	}
	return nil
}

// turnsBack reports whether a link has .. after a name. If that name is a link, a later copy could move it, and so lead this one out.
func turnsBack(link *tar.Header) bool {
	parts := strings.Split(link.Linkname, "/")
	first := slices.IndexFunc(parts, func(part string) bool { return part != ".." && part != "." && part != "" })
	return first >= 0 && slices.Contains(parts[first:], "..")
}

// leadsOut also holds for a link to root itself, which stands for the user's own folder.
func (u *unpacker) leadsOut(link *tar.Header) bool {
	top, _ := u.root.Stat(".")
	info, err := u.root.Stat(link.Name)
	return err != nil || os.SameFile(info, top)
}

// explain words a failure of this machine's disk.
func (u *unpacker) explain(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrExist):
		return refusal(hintApart, "two files have the name %s, or names that this disk takes for one", quote(name))
	case textfile.Cause(err) != err: //nolint:errorlint // only the disk's errors have a path
		return refusal(hintSpace, "cannot write %s here: %w", quote(name), textfile.Cause(err))
	}
	return err
}
