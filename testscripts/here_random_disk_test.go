package testscripts

// What TestHereAtRandom reads off the two disks. Files are read as raw bytes. git is asked only
// what its store and its index hold, never what a folder holds.

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// rawFile is a file's bytes, or a link's target. Its mode is written as git does.
type rawFile struct{ mode, text string }

// fileSet has files by their paths.
type fileSet map[string]rawFile

// id names the file's version as git would name a blob with those bytes.
func (f rawFile) id() string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(f.text), f.text)))
}

// walk calls visit with each file under root, but for those in folders named skip. It follows no link.
func (w *twoSides) walk(root, skip string, visit func(path string, file rawFile)) {
	check(w.t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == skip:
			err = fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			var target string
			target, err = os.Readlink(path)
			visit(path, rawFile{"120000", target})
		case entry.Type().IsRegular():
			data, failure := os.ReadFile(path)
			info, statFailure := entry.Info()
			if err = errors.Join(failure, statFailure); err == nil {
				visit(path, rawFile{map[bool]string{false: "100644", true: "100755"}[info.Mode()&0o100 != 0], string(data)})
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // such as a temporary file of a keeper's spare session
		}
		return err
	}))
}

// filesUnder reads all of a folder but .git, ignored or not.
func (w *twoSides) filesUnder(dir string) fileSet {
	files := fileSet{}
	w.walk(dir, ".git", func(path string, file rawFile) { files[strings.TrimPrefix(path, dir+"/")] = file })
	return files
}

// git reads a repository. Nothing stands before it.
func (w *twoSides) git(gitDir string, args ...string) string {
	w.t.Helper()
	cmd := w.s.Command(w.s.Dir+"/system/git", append([]string{"--git-dir=" + gitDir}, args...)...)
	var stderr strings.Builder // a copy that was left half made causes warnings
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// objects returns the text of every object in a repository's store, reachable or not, by its id.
func (w *twoSides) objects(gitDir string) map[string]string {
	objects := map[string]string{}
	for rest := w.git(gitDir, "cat-file", "--batch-all-objects", "--batch"); rest != ""; {
		header, body, _ := strings.Cut(rest, "\n")
		fields := strings.Fields(header)
		size, err := strconv.Atoi(fields[2])
		check(w.t, err)
		objects[fields[0]], rest = body[:size], body[size+1:]
	}
	return objects
}

// checkout returns a side's files, with those that a sparse checkout has only in its index.
func (w *twoSides) checkout(at *side) fileSet {
	files := w.filesUnder(at.dir)
	if !pathExists(at.dir + "/.git/info/sparse-checkout") {
		return files
	}
	objects := w.objects(at.dir + "/.git")
	for entry := range strings.SplitSeq(w.git(at.dir+"/.git", "ls-files", "-z", "-t", "--stage"), "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		_, folderIsFile := files[filepath.Dir(path)]
		if fields := strings.Fields(about); strings.HasPrefix(about, "S ") && !folderIsFile && !pathExists(at.dir+"/"+path) {
			files[path] = rawFile{fields[1], objects[fields[2]]}
		}
	}
	return files
}

// commits returns those on a side's branches.
func (w *twoSides) commits(at *side) stringSet {
	return setOf(strings.Fields(w.git(at.dir+"/.git", "rev-list", "--branches")))
}

// blobs returns those that a side's index and these refs keep reachable.
func (w *twoSides) blobs(at *side, refs ...string) []string {
	return strings.Fields(w.git(at.dir+"/.git", append([]string{
		"rev-list", "--objects", "--no-object-names", "--filter=object:type=blob", "--filter-provided-objects", "--indexed-objects",
	}, refs...)...))
}

// sideState is one side at one moment. It is empty if there is no copy.
type sideState struct {
	// files are on the disk, and checkout is as the function of that name returns it.
	files, checkout fileSet
	head, index     string
	commits         stringSet
}

func (s sideState) equal(other sideState) bool {
	return maps.Equal(s.files, other.files) && s.samePosition(other)
}

func (s sideState) samePosition(other sideState) bool {
	return s.head == other.head && s.index == other.index && maps.Equal(s.commits, other.commits)
}

// disks is both machines at one moment.
type disks struct {
	here, there sideState
	// versions has the id of each version of a file that a user can get, and one place where it is.
	versions map[string]string
}

var (
	// temporary matches a copy that is half made or half deleted.
	temporary = regexp.MustCompile(`/copies\.v1/[^/]+/\.(new|removed)`)
	// inGitFolder matches git's and dl's own files, and keptInGitFolder those among them that are the user's.
	inGitFolder     = regexp.MustCompile(`/(\.git|\.objects)/`)
	keptInGitFolder = regexp.MustCompile(`/(dl\.v1/saved\.v1|lfs/objects)/`)
)

func (w *twoSides) readDisks() disks {
	d := disks{versions: map[string]string{}}
	for at, state := range map[*side]*sideState{w.here: &d.here, w.there: &d.there} {
		if at.hasRepository() {
			head, err := os.ReadFile(at.dir + "/.git/HEAD")
			check(w.t, err)
			*state = sideState{w.filesUnder(at.dir), w.checkout(at), string(head), w.git(at.dir+"/.git", "ls-files", "--stage"), w.commits(at)}
			for _, id := range w.blobs(at, "--all", "--reflog") {
				d.versions[id] = "git " + at.name
			}
		}
	}
	for _, root := range []string{w.top(w.here), w.here.home + "/papers", w.here.home + "/.local/share", w.there.home + "/.local/share"} {
		w.walk(root, "", func(path string, file rawFile) {
			if !temporary.MatchString(path) && (!inGitFolder.MatchString(path) || keptInGitFolder.MatchString(path)) {
				d.versions[file.id()] = path
			}
		})
	}
	return d
}

// textsOnHost returns all that the host has, by where it is: each file, and each object of each repository.
func (w *twoSides) textsOnHost() map[string]string {
	texts := map[string]string{}
	for _, root := range []string{w.there.home, w.s.Short + "/remote-tmp"} {
		w.walk(root, "", func(path string, file rawFile) {
			texts[path] = file.text
			if gitDir, found := strings.CutSuffix(path, "/HEAD"); found && pathExists(gitDir+"/objects") {
				for id, text := range w.objects(gitDir) {
					texts[gitDir+" "+id] = text
				}
			}
		})
	}
	return texts
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
