package local

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"aid/launch/internal/repo/git"
)

// Pack returns a pack of all that wants need beyond what the receiver has. The caller must close it.
func (o Objects) Pack(ctx context.Context, wants []string, has git.Known) (io.ReadCloser, error) {
	known, err := o.repo.git.existing(ctx, has.Commits)
	if err != nil {
		return nil, err
	}
	// With --shallow, a changed file is sent as a change to its version in any known commit.
	cmd := o.repo.git.streaming(ctx, "pack-objects", "--quiet", "--revs", "--thin", "--shallow", "--delta-base-offset", "--stdout")
	cmd.Stdin = strings.NewReader(lines("--shallow ", has.Shallow) + lines("", wants) + lines("^", known))
	pack, stdout := io.Pipe()
	cmd.Stdout = stdout
	go func() { stdout.CloseWithError(runToEnd(cmd)) }()
	return pack, nil
}

// existing returns those of ids that the repository has.
func (g Git) existing(ctx context.Context, ids []string) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	// git cat-file would fail at an object that a partial clone lacks. The filter keeps git from listing what a commit holds.
	out, err := g.output(ctx, strings.NewReader(lines("", ids)),
		"rev-list", "--objects", "--no-object-names", "--no-walk=unsorted", "--filter=tree:0", "--ignore-missing", "--missing=allow-any", "--stdin")
	return strings.Fields(out), err
}

// Known lists commits that another clone of the repository is likely to have too: those of
// likely that this one has, the latest of HEAD, the tips of the newest refs, and older commits at growing distances.
func (o Objects) Known(ctx context.Context, likely []string) (git.Known, error) {
	var (
		tips                 string
		existing, milestones []string
		tipsErr              error
		aside                sync.WaitGroup
	)
	aside.Go(func() {
		tips, tipsErr = o.repo.git.run(ctx, "for-each-ref", "--sort=-committerdate", "--count=128", "--format=%(objectname)",
			"refs/heads", "refs/remotes", PullRefs)
	})
	aside.Go(func() { milestones = o.Milestones(ctx, "HEAD") })
	existing, err := o.repo.git.existing(ctx, likely)
	aside.Wait()
	return git.Known{Commits: slices.Concat(existing, milestones, strings.Fields(tips)), Shallow: o.Shallow(), Partial: o.IsPartial()}, cmp.Or(tipsErr, err)
}

// PullRefs is the folder of refs in which each pull keeps both sides.
const PullRefs = "refs/dl-pull"

// cosmetic names those of git's checks that old tools often failed, and that protect nothing.
// git refuses a name that it does not know, so all are as old as git 2.25. treeNotSorted is
// not among them, since git finds duplicate entries only in a sorted tree.
var cosmetic = strings.Fields(`badDate badDateOverflow badEmail badName badTimezone zeroPaddedDate
	missingAuthor missingCommitter missingEmail missingNameBeforeEmail missingSpaceBeforeDate missingSpaceBeforeEmail
	multipleAuthors nulInCommit badTagName missingTaggerEntry badFilemode zeroPaddedFilemode`)

// Store adds the objects of a pack from a workspace to the repository, if git finds none
// that could do harm here. Like git fetch, it unpacks a small pack.
func (o Objects) Store(ctx context.Context, from io.Reader) error {
	pack := bufio.NewReader(from)
	strict := "--strict=" + strings.Join(cosmetic, "=ignore,") + "=ignore"
	args := []string{"index-pack", "--stdin", "--fix-thin", strict}
	if count, err := git.CountObjects(pack); err != nil {
		return err
	} else if count > 0 && o.IsPartial() {
		// As for git fetch: --strict would also insist on each object that the pack names.
		args = []string{"index-pack", "--stdin", "--promisor", "--fsck-objects"}
	} else if count < 100 {
		args = []string{"unpack-objects", "-q", strict}
	}
	return o.repo.git.feed(ctx, pack, args...)
}
