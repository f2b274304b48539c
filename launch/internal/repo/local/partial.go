package local

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"aid/launch/internal/program"
	"aid/launch/internal/repo/git"
)

// IsPartial reports whether the repository is a partial clone, and so may lack any tree or blob that a remote has.
func (o Objects) IsPartial() bool {
	packs, _ := os.ReadDir(filepath.Join(o.repo.Common, "objects", "pack")) // there may be no such folder
	return slices.ContainsFunc(packs, func(pack os.DirEntry) bool { return strings.HasSuffix(pack.Name(), ".promisor") })
}

// runInPartial keeps a command that reads history from meeting an id that the repository lacks, as it does a workspace's
// new commits. git would read every object that it has, to see whether a remote has promised that one.
func (g Git) runInPartial(ctx context.Context, args []string) (string, error) {
	switch args[0] {
	case "rev-list", "diff-tree", "merge-base", "rev-parse", "ls-tree", "log":
		if args[0] == "rev-list" && slices.Contains(args, "--ignore-missing") {
			return g.output(ctx, nil, slices.Concat(args[:1], []string{"--missing=allow-any"}, args[1:])...)
		}
		for _, arg := range args {
			if id := leadingID().FindString(strings.TrimPrefix(arg, "^")); id != "" && !g.has(ctx, id) {
				return "", badObject(id)
			}
		}
	}
	return g.output(ctx, nil, args...)
}

// badObject is the error with which git would end.
func badObject(id string) error { return program.Exited(128, "fatal: bad object "+id) }

var leadingID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([0-9a-f]{64}|[0-9a-f]{40})\b`) })

func (g Git) has(ctx context.Context, id string) bool {
	if _, ok := g.present.Load(id); ok {
		return true
	}
	found, err := g.existing(ctx, []string{id})
	if len(found) > 0 {
		g.present.Store(id, true)
	}
	return len(found) > 0 || err != nil // the command itself then says what is wrong
}

// Partial gathers what a copy takes over from a partial clone. It returns nil for a full one.
func (o Outgoing) Partial(ctx context.Context) (*git.Partial, error) {
	if !o.repo.Objects().IsPartial() {
		return nil, nil
	}
	var p git.Partial
	set := func(key, value string) { p.Config = append(p.Config, git.Config{Key: key, Values: []string{value}}) }
	// A remote's name may be a URL, with a login in it.
	keys, _ := o.repo.git.run(ctx, "config", "--get-regexp", `^(extensions\.partialclone|remote\.[^:@ ]*\.(promisor|partialclonefilter))$`) // it fails if there is none
	for line := range strings.Lines(keys) {
		if key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key != "extensions.partialclone" {
			set(key, value)
		} else if !strings.ContainsAny(value, ":@ ") {
			set("remote."+value+".promisor", "true")
		}
	}
	if p.Config == nil {
		set("remote.origin.promisor", "true")
	}
	sparse, cone := o.repo.IsSparse(ctx), ""
	if sparse {
		patterns, err := os.ReadFile(filepath.Join(o.repo.GitDir, "info", "sparse-checkout"))
		if err != nil {
			return nil, err
		}
		p.Sparse = strings.Split(strings.TrimSuffix(string(patterns), "\n"), "\n")
		cone, _ = o.repo.git.run(ctx, "config", "--bool", "core.sparseCheckoutCone") // it fails if that is not set
	}
	set("core.sparseCheckout", strconv.FormatBool(sparse))
	set("core.sparseCheckoutCone", strconv.FormatBool(cone == "true"))
	return &p, nil
}

// PackPartial is Pack for a partial clone, of which it packs what it has. The first of wants is a snapshot.
// since is an earlier one of which the receiver has all the files that it needs, or "".
func (o Objects) PackPartial(ctx context.Context, wants []string, since string, has git.Known) (io.ReadCloser, error) {
	found, err := o.repo.git.existing(ctx, strings.Fields(since))
	if err == nil && len(found) == 0 {
		since, err = o.repo.History().treeOf(ctx, "")
	}
	if err != nil {
		return nil, err
	}
	has.Partial = true
	pack, to := io.Pipe()
	go func() { to.CloseWithError(o.repo.PackPartial(ctx, to, wants, since, has)) }()
	return pack, nil
}
