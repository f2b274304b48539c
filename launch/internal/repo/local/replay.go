package local

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// ErrTangled is the error for commits that cannot be replayed without one that was rewritten.
var ErrTangled = errors.New("the new commits are tangled with rewritten ones")

// Replay is git rebase --onto with no checkout. It makes the commits that tip has on top of
// base anew on top of onto, merges included, and returns the last. No other commit of base's
// that onto lacks is in the result. A commit whose changes onto has already is left out.
func (h History) Replay(ctx context.Context, base, tip, onto string) (string, error) {
	if onto == "" {
		return "", ErrTangled
	}
	rewritten, err1 := h.Commits(ctx, []string{base}, onto)
	list, err2 := h.git.run(ctx, "rev-list", "--reverse", "--topo-order", "--parents", tip, "--not", base, onto, "--")
	if err := errors.Join(err1, err2); err != nil {
		return "", err
	}
	moved := map[string]string{base: onto, tip: tip}
	for line := range strings.Lines(list) {
		ids := strings.Fields(line)
		commit, parents := ids[0], ids[1:]
		next, first := slices.Clone(parents), -1
		for i, parent := range slices.Backward(parents) {
			if to, ok := moved[parent]; ok {
				next[i], first = to, i
			} else if slices.Contains(rewritten, parent) {
				return "", ErrTangled
			}
		}
		if first < 0 {
			continue // it is of another line of history, which was merged in
		}
		var err error
		moved[commit], err = h.replayOne(ctx, commit, parents[first], next[first], next)
		// onto may have built on its own version of the commit.
		if _, conflicts := errors.AsType[*ConflictError](err); err != nil && (!conflicts || !slices.Contains(h.Picked(ctx, onto, commit), commit)) {
			return "", err
		}
	}
	return moved[tip], nil
}

// replayOne makes a commit anew, now that its parent from has become to. parents are all of the new one's.
func (h History) replayOne(ctx context.Context, commit, from, to string, parents []string) (string, error) {
	out, err := h.git.run(ctx, "rev-parse", from+"^{tree}", to+"^{tree}", commit+"^{tree}")
	if err != nil {
		return "", err
	}
	trees := strings.Fields(out)
	tree, err := h.MergeTrees(ctx, trees[0], trees[1], trees[2])
	if err != nil || tree == trees[1] && trees[0] != trees[2] && len(parents) == 1 {
		return to, err
	}
	out, err = h.git.run(ctx, "log", "-1", "--no-show-signature", "--no-notes", "--date=raw", "--format=format:%an%n%ae%n%ad%n%B", commit, "--")
	if err != nil {
		return "", err
	}
	fields := append(strings.SplitN(out, "\n", 4), "")
	g := h.git
	if _, err := g.run(ctx, "var", "GIT_COMMITTER_IDENT"); err != nil {
		g = g.with(anonymous...)
	}
	args := []string{"commit-tree", "--no-gpg-sign", tree}
	if h.signs(ctx) {
		args[1] = "-S"
	}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	g = g.with("GIT_AUTHOR_NAME="+fields[0], "GIT_AUTHOR_EMAIL="+fields[1], "GIT_AUTHOR_DATE=@"+fields[2])
	return g.output(ctx, strings.NewReader(fields[3]+"\n"), args...)
}
