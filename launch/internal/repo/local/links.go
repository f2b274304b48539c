package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/localhost"
)

// linksFolder has an empty file for each link that a workspace has made, named by the link's blob.
const linksFolder = "links.v1"

// RememberLinks records that a workspace has made those of entries that are links, so that none is ever followed.
func (o Outgoing) RememberLinks(entries []Entry) (err error) {
	for _, e := range entries {
		if e.IsLink() {
			err = errors.Join(err, os.MkdirAll(o.repo.OwnPath(linksFolder), 0o700), os.WriteFile(o.repo.OwnPath(linksFolder, e.ID), nil, 0o600))
		}
	}
	return err
}

// CheckLinks refuses a file that is to be read and sent, if the way to it has a link that came from a workspace.
func CheckLinks(machine localhost.Machine, file string) error {
	if !filepath.IsAbs(file) {
		dir, _ := filepath.EvalSymlinks(machine.Dir)
		file = dir + "/" + file
	}
	if len(LinksOnTheWay(file)) == 0 {
		return nil
	}
	g, err := NewGit(machine)
	if err != nil {
		return nil // without git, nothing has been pulled
	}
	if link := foreignLink(context.Background(), g, file); link != "" {
		target, _ := os.Readlink(link)
		return fmt.Errorf("%q is a link that came from a workspace; if you mean %q, name that", link, target)
	}
	return nil
}

// foreignLink returns the first link on the way to a file that may have come from a workspace, or "".
// Such a link must not be followed: it could lead to any of the user's files.
func foreignLink(ctx context.Context, g Git, file string) string {
	for _, link := range LinksOnTheWay(file) {
		if g.dir = filepath.Dir(link); !mayHavePulled(g.dir) {
			continue
		}
		if r, err := Open(ctx, g); err == nil && r.Outgoing().isForeign(ctx, link) {
			return link
		}
	}
	return ""
}

// HasPulled reports whether the checkout at top has ever taken work from a workspace. If git cannot say, it has.
func HasPulled(ctx context.Context, machine localhost.Machine, top string) bool {
	if !mayHavePulled(top) {
		return false
	}
	g, err := NewGit(localhost.Machine{Environ: machine.Environ, Dir: top})
	if err != nil {
		return true
	}
	refs, err := g.run(ctx, "for-each-ref", "--count=1", PullRefs)
	return err != nil || refs != ""
}

// mayHavePulled spares a start of git for a folder in no checkout, or in one that dl has never used.
func mayHavePulled(dir string) bool {
	if gitDir := filepath.Join(dir, ".git"); localhost.Exists(gitDir) {
		return !localhost.IsDir(gitDir) || localhost.Exists(filepath.Join(gitDir, "dl.v1"))
	}
	return dir != "/" && mayHavePulled(filepath.Dir(dir))
}

// isForeign goes by the record, and by the pulls' refs: a link that only their side had. Those
// cover the pulls from before there was a record.
func (o Outgoing) isForeign(ctx context.Context, link string) bool {
	id := o.repo.blobID(link)
	if localhost.Exists(o.repo.OwnPath(linksFolder, id)) {
		return true
	}
	file := strings.TrimPrefix(link, o.repo.Top+"/")
	pulls, err := o.repo.git.run(ctx, "for-each-ref", "--format=%(refname:rstrip=1)/mine:%0a%(refname:rstrip=1)/theirs:", PullRefs+"/*/mine")
	if err != nil || pulls == "" || strings.Contains(file, "\n") {
		return err != nil || pulls != ""
	}
	questions := strings.ReplaceAll(pulls, ":", ":"+file)
	out, err := o.repo.git.output(ctx, strings.NewReader(questions), "cat-file", "--batch-check=%(objectname)")
	for sides := range slices.Chunk(strings.Split(out, "\n"), 2) {
		if sides[0] != id && sides[len(sides)-1] == id {
			return true
		}
	}
	return err != nil
}

// LinksOnTheWay lists the links that the system follows to open an absolute path.
func LinksOnTheWay(file string) (links []string) {
	const maxLinks = 255 // more than any system follows
	at, rest := "/", strings.Split(file, "/")
	for len(rest) > 0 && len(links) < maxLinks {
		next := filepath.Join(at, rest[0])
		target, err := os.Readlink(next)
		if rest = rest[1:]; err != nil {
			at = next
			continue
		}
		if filepath.IsAbs(target) {
			at = "/"
		}
		links, rest = append(links, next), append(strings.Split(target, "/"), rest...)
	}
	return links
}
