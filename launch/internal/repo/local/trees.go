package local

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Entry is a file of a tree. With only a Path, it stands for the tree not having that file.
type Entry struct{ Path, Mode, ID string }

// Exists reports whether the tree has the file.
func (e Entry) Exists() bool { return e.ID != "" }

// IsLink reports whether the file is a symbolic link.
func (e Entry) IsLink() bool { return e.Mode == "120000" }

// Difference is a path at which two trees differ.
type Difference struct{ From, To Entry }

// Differences compares two trees, or the trees of two commits.
func (h History) Differences(ctx context.Context, from, to string) ([]Difference, error) {
	if from == to {
		return nil, nil
	}
	out, err := h.recall(ctx, []string{from, to}, "diff-tree", "-r", "-z", "--no-renames", withGitlinks, from, to)
	return parseDifferences(out), err
}

// Introduced lists what each of commits changes. For a merge, that is what differs from all of its parents.
func (h History) Introduced(ctx context.Context, commits []string) ([]Difference, error) {
	out, err := h.git.output(ctx, strings.NewReader(lines("", commits)), "diff-tree", "--stdin", "--root", "-c", "--raw", "--no-commit-id", "-r", "-z", "--no-renames", withGitlinks)
	return parseDifferences(out), err
}

// parseDifferences reads git's raw format: the modes of all sides, their ids and a status, and then the path.
func parseDifferences(out string) (found []Difference) {
	for fields := splitNul(out); len(fields) >= 2; fields = fields[2:] {
		words := strings.Fields(strings.TrimLeft(fields[0], ":"))
		sides := len(words) / 2
		entry := func(side int) Entry {
			if words[side] == "000000" {
				return Entry{Path: fields[1]}
			}
			return Entry{fields[1], words[side], words[sides+side]}
		}
		found = append(found, Difference{entry(0), entry(sides - 1)})
	}
	return found
}

// Changed lists the paths of Differences.
func (h History) Changed(ctx context.Context, from, to string) (paths []string, err error) {
	differences, err := h.Differences(ctx, from, to)
	for _, d := range differences {
		paths = append(paths, d.To.Path)
	}
	return paths, err
}

// Paths lists the files of a tree.
func (h History) Paths(ctx context.Context, tree string) ([]string, error) {
	out, err := h.git.run(ctx, "ls-tree", "-r", "-z", "--name-only", tree)
	return splitNul(out), err
}

// HasPath reports whether a tree, or a commit's, has something at a path.
func (h History) HasPath(ctx context.Context, tree, path string) bool {
	_, err := h.git.run(ctx, "cat-file", "-e", tree+":"+path)
	return err == nil
}

// BlobAt is the id of what a tree has at a path, or "".
func (h History) BlobAt(ctx context.Context, tree, path string) string {
	id, _ := h.git.run(ctx, "rev-parse", "--quiet", "--verify", tree+":"+path)
	return id
}

// HasBlob reports whether a tree, or a commit's, has a file with this id.
func (h History) HasBlob(ctx context.Context, tree, id string) bool {
	out, _ := h.git.run(ctx, "ls-tree", "-r", tree) // it fails before the first commit
	return strings.Contains(out, " "+id+"\t")
}

// Edit returns a snapshot with these entries set among its staged files, and those among its working files.
func (h History) Edit(ctx context.Context, p Parts, staged, files []Entry) (_ Parts, err error) {
	if len(staged)+len(files) == 0 {
		return p, nil
	}
	if p.Staged, err = h.editTree(ctx, p.Staged, staged); err != nil {
		return p, err
	}
	if p.Files, err = h.editTree(ctx, p.Files, files); err != nil {
		return p, err
	}
	p.ID, err = h.own.Seal(ctx, p.Head, p.Staged, p.Files)
	return p, err
}

func (h History) editTree(ctx context.Context, tree string, entries []Entry) (string, error) {
	if len(entries) == 0 {
		return tree, nil
	}
	var orders strings.Builder
	for _, e := range entries {
		if !e.Exists() {
			e.Mode, e.ID = "0", strings.Repeat("0", len(tree))
		}
		fmt.Fprintf(&orders, "%s %s\t%s\x00", e.Mode, e.ID, e.Path)
	}
	return h.withIndex(ctx, tree, func(g Git) (string, error) {
		if _, err := g.output(ctx, strings.NewReader(orders.String()), "-c", "core.splitIndex=false", "update-index", "-z", "--index-info"); err != nil {
			return "", err
		}
		return g.run(ctx, "-c", "core.splitIndex=false", "write-tree", "--missing-ok")
	})
}

// withIndex calls use with a git whose index is a temporary one that holds tree.
func (h History) withIndex(ctx context.Context, tree string, use func(Git) (string, error)) (string, error) {
	folder, err := os.MkdirTemp(h.own.GitDir, "dl-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	g := h.git.with("GIT_INDEX_FILE=" + filepath.Join(folder, "index"))
	if _, err := g.run(ctx, "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "read-tree", tree); err != nil {
		return "", err
	}
	return use(g)
}
