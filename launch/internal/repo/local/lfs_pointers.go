package local

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"aid/launch/internal/repo/git"
)

// LFSPointer is the small blob that git has in the place of a file in Git LFS.
type LFSPointer struct {
	Object git.LFSObject
	Size   int64
	// extended means that the object is not the file, but what an extension of git-lfs has made of it.
	extended bool
}

// LFSFile is a path in the checkout, and the pointer at it.
type LFSFile struct {
	Path string
	LFSPointer
}

// maxPointer is the size that every pointer is below, by the specification of Git LFS.
const maxPointer = 1024

// parsePointer reports whether a blob is a pointer. It is lenient, since at worst
// an object is asked for in vain.
func parsePointer(blob string) (pointer LFSPointer, ok bool) {
	words := strings.Fields(blob)
	if len(words) == 0 || words[0] != "version" {
		return pointer, false
	}
	var named, sized bool
	for pair := range slices.Chunk(words[:len(words)&^1], 2) {
		switch key, value := pair[0], pair[1]; key {
		case "oid":
			pointer.Object, named = git.ParseLFSObject(strings.TrimPrefix(value, "sha256:"))
		case "size":
			size, err := strconv.ParseInt(value, 10, 64)
			pointer.Size, sized = size, err == nil && size >= 0
		default:
			pointer.extended = pointer.extended || strings.HasPrefix(key, "ext-")
		}
	}
	return pointer, named && sized
}

// LFSPointers finds the pointers that a fetched snapshot brings. files are those of its files
// that differ from HEAD's. all has these too, and those in its history that no ref here reaches.
func (o Objects) LFSPointers(ctx context.Context, snapshot string) (files []LFSFile, all []LFSPointer, err error) {
	h := o.repo.History()
	mine, err := h.treeOf(ctx, h.Resolve(ctx, "HEAD"))
	if err != nil {
		return nil, nil, err
	}
	changes, err1 := h.git.run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--diff-filter=d", mine, snapshot)
	fresh, err2 := h.git.run(ctx, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", snapshot, "--not", "--all", "--")
	if err := cmp.Or(err1, err2); err != nil {
		return nil, nil, err
	}
	var paths, blobs []string
	for change := range slices.Chunk(splitNul(changes), 2) {
		// The first part has the old and the new mode, and then the old and the new id.
		if words := strings.Fields(change[0]); strings.HasPrefix(words[1], "100") {
			paths, blobs = append(paths, change[1]), append(blobs, words[3])
		}
	}
	present := blobs
	if o.IsPartial() {
		if present, err = o.repo.git.existing(ctx, blobs); err != nil {
			return nil, nil, err
		}
	}
	pointers, err := h.readPointers(ctx, slices.Concat(present, strings.Fields(fresh)))
	for i, blob := range blobs {
		if pointer, ok := pointers[blob]; ok {
			files = append(files, LFSFile{paths[i], pointer})
		}
	}
	for _, pointer := range pointers {
		all = append(all, pointer)
	}
	return files, all, err
}

// readPointers returns the pointers among git's objects, by their ids. It reads only the small blobs.
func (h History) readPointers(ctx context.Context, ids []string) (map[string]LFSPointer, error) {
	kinds, err := h.git.output(ctx, strings.NewReader(lines("", ids)), "cat-file", "--batch-check", "--buffer")
	if err != nil {
		return nil, err
	}
	var small []string
	for line := range strings.Lines(kinds) {
		if id, size, ok := parseBlobHeader(line); ok && size < maxPointer {
			small = append(small, id)
		}
	}
	cmd := h.git.command(ctx, "cat-file", "--batch", "--buffer")
	blobs, stdout := io.Pipe()
	defer blobs.Close()
	cmd.Stdin, cmd.Stdout = strings.NewReader(lines("", small)), stdout
	go func() { stdout.CloseWithError(runToEnd(cmd)) }()

	pointers, out := map[string]LFSPointer{}, bufio.NewReader(blobs)
	for range small {
		header, err := out.ReadString('\n')
		id, size, ok := parseBlobHeader(header)
		if !ok {
			return nil, cmp.Or(err, fmt.Errorf("git cat-file answered %q", header))
		}
		blob := make([]byte, size+len("\n"))
		if _, err := io.ReadFull(out, blob); err != nil {
			return nil, err
		}
		if pointer, ok := parsePointer(string(blob)); ok {
			pointers[id] = pointer
		}
	}
	return pointers, nil
}

// parseBlobHeader reads the line with which git cat-file describes an object, if that is a blob.
func parseBlobHeader(line string) (id string, size int, ok bool) {
	id, digits, _ := strings.Cut(strings.TrimSpace(line), " blob ")
	size, err := strconv.Atoi(digits)
	return id, size, err == nil
}
