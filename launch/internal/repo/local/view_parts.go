package local

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// ViewPart is the changes in one of the repositories that a View shows together.
type ViewPart struct {
	View *View
	// Path is that of the repository in the checkout, or "" for the checkout itself.
	Path string
	// Before and After are the trees to compare, or "" for no changes.
	Before, After string
}

// NewPart makes an empty view for one of those repositories. It goes when v is closed.
func (v *View) NewPart(repo *Repository) (*View, error) {
	folder, err := os.MkdirTemp(v.folder, "part-")
	return &View{git: repo.git, folder: folder, within: repo}, err
}

// Join returns two trees that differ as all of the parts do, each under its path, and that v can show.
// They have only the files that differ. A superproject's part must come before those of its submodules.
func (v *View) Join(ctx context.Context, parts []ViewPart) (before, after string, err error) {
	var stores []string
	var orders [2]strings.Builder
	for _, part := range parts {
		stores = append(stores, strconv.Quote(part.View.folder), strconv.Quote(filepath.Join(part.View.within.Common, "objects")))
		differences, err := History{git: part.View.git}.Differences(ctx, part.Before, part.After)
		if err != nil {
			return "", "", err
		}
		// A submodule's files take the place of its gitlink, on both sides.
		for side := range orders {
			if part.Path != "" && len(differences) > 0 {
				fmt.Fprintf(&orders[side], "0 %s\t%s\x00", strings.Repeat("0", len(part.After)), part.Path)
			}
			for _, d := range differences {
				if e := [2]Entry{d.From, d.To}[side]; e.Exists() {
					fmt.Fprintf(&orders[side], "%s %s\t%s\x00", e.Mode, e.ID, path.Join(part.Path, e.Path))
				}
			}
		}
	}
	v.git = v.within.git.with("GIT_OBJECT_DIRECTORY="+v.folder, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strings.Join(stores, ":"))
	var trees [2]string
	for side := range trees {
		g := v.git.with("GIT_INDEX_FILE=" + filepath.Join(v.folder, "index-"+strconv.Itoa(side)))
		if _, err := g.output(ctx, strings.NewReader(orders[side].String()), "-c", "core.splitIndex=false", "update-index", "-z", "--index-info"); err != nil {
			return "", "", err
		}
		if trees[side], err = g.run(ctx, "-c", "core.splitIndex=false", "write-tree", "--missing-ok"); err != nil {
			return "", "", err
		}
	}
	return trees[0], trees[1], nil
}
