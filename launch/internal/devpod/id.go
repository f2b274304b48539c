package devpod

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxID      = 47
	suffixSize = 4
	shortRepo  = 20
)

// RepoID is the workspace id for a branch of a repository. It is the id that
// devlaunch uses, so that workspaces made with devlaunch open here. Two sources can
// get the same id.
func RepoID(owner, repo, branch string) string {
	end := suffix(strings.ToLower(owner) + "\x00" + strings.ToLower(repo) + "\x00" + branch)
	name := slugOf(repo)
	id := join(name, fitBranch(branch, room(name)), end)
	if len(id) > maxID {
		name = cut(name, shortRepo)
		id = join(name, fitBranch(branch, room(name)), end)
	}
	return id
}

// FolderID is the id that a folder gets unless another source has it.
func FolderID(folder string) string {
	return cmp.Or(cut(slugOf(filepath.Base(folder)), maxID), "folder")
}

// SpareID is the id for source when id belongs to something else.
func SpareID(id, source string) string {
	return join(cut(id, maxID-suffixSize-1), suffix(source))
}

// slugOf is s in lower case, with each run of other than a-z and 0-9 as one dash,
// and no dash at either end.
func slugOf(s string) string {
	return join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})...)
}

// room is the length left for the branch in an id, after the repository's slug, the
// suffix and two dashes.
func room(repo string) int { return max(0, maxID-len(repo)-suffixSize-2) }

func fitBranch(branch string, size int) string {
	var segments []string
	for segment := range strings.SplitSeq(branch, "/") {
		if slug := slugOf(segment); slug != "" {
			segments = append(segments, slug)
		}
	}
	for len(join(segments...)) > size && len(segments) > 2 {
		segments = slices.Delete(segments, 1, 2)
	}
	return cut(join(segments...), size)
}

func suffix(source string) string {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyz"
	sum := sha256.Sum256([]byte(source))
	n := binary.BigEndian.Uint64(sum[:])
	var out [suffixSize]byte
	for i := range out {
		out[i], n = digits[n%36], n/36
	}
	return string(out[:])
}

func cut(s string, size int) string { return strings.Trim(s[:min(len(s), size)], "-") }

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), "-")
}

// FirstID returns the id that SpareID made id from, or id itself if it is not a
// spare one. Which of the two a source gets is settled only when its workspace is
// built.
func FirstID(id, source string) string {
	if i := strings.LastIndex(id, "-"); i > 0 && SpareID(id[:i], source) == id {
		return id[:i]
	}
	return id
}
