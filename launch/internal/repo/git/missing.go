package git

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"aid/launch/internal/remote"
)

var missingJob = job{"find_missing", []string{"missing.sh"}}

// Whereabouts says what has become of work that a workspace's snapshot lacks.
type Whereabouts struct {
	// OnDisk are still there, but ignored.
	OnDisk map[string]bool
	// Stashed are changed by the stash, and Branched by commits of other branches and tags.
	Stashed, Branched map[string]bool
	// BranchedBlobs has the ids of the versions in those commits.
	BranchedBlobs map[string]bool
}

// FindMissing looks for paths in the checkout in dir, and reads those entries of its stash.
func FindMissing(ctx context.Context, r remote.Runner, dir string, paths, stash []string) (Whereabouts, error) {
	text, err := missingJob.feed(ctx, r, func(to io.Writer) error {
		_, err := io.WriteString(to, NulEnded(paths))
		return err
	}, append([]string{dir}, stash...)...)
	found := Whereabouts{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for i, line := range strings.Split(text, "\n") {
		switch key, path, _ := strings.Cut(line, " "); {
		case key == "exists" && i < len(paths):
			found.OnDisk[paths[i]] = true
		case key == "stashed":
			found.Stashed[unquote(path)] = true
		case key == "branched":
			blob, path, _ := strings.Cut(path, " ")
			found.Branched[unquote(path)], found.BranchedBlobs[blob] = true, true
		}
	}
	return found, err
}

// NulEnded is a list as git's -z has it.
func NulEnded(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, "\x00") + "\x00"
}

// unquote reads a path as git prints it. Its escapes are among Go's.
func unquote(path string) string {
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}

// quote spells a path on one line, as git reads it.
func quote(path string) string {
	var out strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&out, `\%03o`, c)
		} else {
			out.WriteByte(c)
		}
	}
	return `"` + out.String() + `"`
}
