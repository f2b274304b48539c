package local

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
)

// CheckSendable refuses a repository of which a copy would be incomplete.
func (o Outgoing) CheckSendable(ctx context.Context) error {
	if promisor, _ := o.repo.git.run(ctx, "config", "--get-regexp", `^(extensions\.partialclone|remote\..*\.promisor)$`, "!^false$"); promisor != "" {
		return refuse("a partial clone, which lacks part of its history", "clone the repository again without --filter")
	}
	entries, err := o.repo.git.run(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	attributes := []string{".gitattributes"} // even if it is untracked
	for entry := range strings.SplitSeq(entries, "\x00") {
		_, file, _ := strings.Cut(entry, "\t")
		switch {
		case strings.HasPrefix(entry, "160000 ") && localhost.Exists(filepath.Join(o.repo.Top, file, ".git")):
			return refuse("a repository with submodules, such as "+file, "work in a clone there, with -b; or empty that one with git submodule deinit")
		case path.Base(file) == ".gitattributes":
			attributes = append(attributes, file)
		}
	}
	return o.checkNoLFS(ctx, attributes)
}

// checkNoLFS asks git for the files in LFS, which is slow, only if an attribute file names it.
func (o Outgoing) checkNoLFS(ctx context.Context, attributes []string) error {
	if !slices.ContainsFunc(attributes, func(file string) bool {
		text, _ := os.ReadFile(filepath.Join(o.repo.Top, file)) // a deleted one names nothing
		return strings.Contains(string(text), "filter=lfs")
	}) {
		return nil
	}
	out, err := o.repo.git.run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", ":(attr:filter=lfs)")
	if files := splitNul(out); len(files) > 0 {
		return refuse("a repository with files in Git LFS, such as "+files[0], "work in a clone there, with -b")
	}
	return err
}

func refuse(what, hint string) error {
	return fault.New(fault.NoLaunch, "--here cannot send %s", what).WithHint(hint)
}
