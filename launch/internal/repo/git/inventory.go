package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"aid/launch/internal/remote"
	"aid/launch/internal/spelling"
)

// Inventory is what a copy's git folder holds that no pull brings, and that would go with the copy.
type Inventory struct {
	Dir string
	// Refs leaves out dl's own, the remotes' branches, and the branch that is checked out.
	Refs []CopyRef
	LFS  []LFSObject
	// digest changes with anything in the inventory.
	digest string
}

// CopyRef is a ref in a copy.
type CopyRef struct {
	Ref
	// Follows means that it is a branch with an upstream.
	Follows bool
}

var (
	inventoryFiles = []string{"lfs.sh", "inventory.sh"}

	objectsJob     = job{"export_objects", []string{"pack.sh"}}
	removeSavedJob = job{"remove_saved_copy", slices.Concat(removeCopyJob.files, inventoryFiles)}
)

// InventoryOfTags is the inventory of a copy that holds just these tags, which are sorted by name.
// format is as in State.
func InventoryOfTags(tags []Ref, format string) Inventory {
	var lines []string
	for _, tag := range tags {
		lines = append(lines, "ref "+tag.ID+" "+tag.Name+" ")
	}
	// The digest is the id that git would give to the text of take_inventory.
	text, sum := strings.Join(lines, "\n")+"\n", sha1.New()
	if format != "" {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00%s", len(text), text)
	return Inventory{digest: hex.EncodeToString(sum.Sum(nil))}
}

// RemoveSaved is Remove without force, for a copy whose inventory this machine has saved. The
// guard counts commits as saved too. If the copy's inventory is another by now, RemoveSaved
// removes nothing, and returns that one.
func (c Copy) RemoveSaved(ctx context.Context, r remote.Runner, saved Inventory, commits []string) (_ Removal, changed *Inventory, _ error) {
	return c.askGuard(ctx, r, removeSavedJob, saved, commits)
}

// JudgeSaved is RemoveSaved up to its verdict. It records nothing, and commits may have snapshots too.
func (c Copy) JudgeSaved(ctx context.Context, r remote.Runner, saved Inventory, commits []string) (_ Removal, changed *Inventory, _ error) {
	return c.askGuard(ctx, r, removeSavedJob.with("judging"), saved, commits)
}

func (c Copy) askGuard(ctx context.Context, r remote.Runner, j job, saved Inventory, commits []string) (Removal, *Inventory, error) {
	out, err := remote.Output(ctx, r, j.command(c.args(saved.digest, strings.Join(commits, "\n"))...))
	if err != nil || !strings.Contains(out, "\ninventory ") {
		return parseAnswer(out).removal, nil, err
	}
	now, err := parseInventory(out)
	return Removal{}, &now, err
}

// parseInventory fails on a ref that it cannot read, since that could not be saved.
func parseInventory(out string) (Inventory, error) {
	var found Inventory
	for key, text := range remote.Fields(out) {
		switch key {
		case "dir":
			found.Dir = text
		case "inventory":
			found.digest = text
		case "lfs":
			if object, ok := ParseLFSObject(text); ok {
				found.LFS = append(found.LFS, object)
			}
		case "ref":
			words := strings.SplitN(text, " ", 3)
			if len(words) < 3 || objectID(words[0]) == "" || !strings.HasPrefix(words[1], "refs/") || spelling.CheckBranch(words[1]) != nil {
				return Inventory{}, &remote.Error{Code: Damaged, Reason: "it has a ref that cannot be saved: " + strings.TrimSpace(text)}
			}
			found.Refs = append(found.Refs, CopyRef{Ref: Ref{Name: words[1], ID: words[0]}, Follows: words[2] != ""})
		}
	}
	return found, nil
}

// ReadObjects gives store a pack of all that ids need beyond known, from the repository in dir.
func ReadObjects(ctx context.Context, r remote.Runner, dir string, ids []string, known Known, store func(pack io.Reader) error) error {
	args := slices.Concat([]string{dir}, known.args())
	_, err := objectsJob.download(ctx, r, strings.Join(ids, "\n")+"\n", func(_ State, pack io.Reader) error { return store(pack) }, args...)
	return err
}
