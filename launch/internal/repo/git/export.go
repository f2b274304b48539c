package git

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
)

var (
	exportFiles = slices.Concat(copyFiles, []string{"place.sh", "export.sh"})

	workJob    = job{"export_work", exportFiles}
	changesJob = job{"export_changes", exportFiles}
)

// Source is a checkout in a workspace whose work can be read: a Copy, or a Worktree.
// A Worktree with no branch is the checkout in which the command runs.
type Source interface {
	// sourceArgs are the arguments of read_source, in export.sh.
	sourceArgs() []string
}

func (c Copy) sourceArgs() []string { return append([]string{"copy"}, c.args()...) }

func (w Worktree) sourceArgs() []string { return append([]string{"checkout"}, w.args()...) }

// Known is what this machine has of a history.
type Known struct {
	// Commits are some that it has, and Shallow those at which its history ends.
	Commits, Shallow []string
}

// ReadWork takes a snapshot of a source, and gives store a pack of all that the
// snapshot, and the one that the source was sent, need beyond known.
func ReadWork(ctx context.Context, pipe Pipe, from Source, known Known, store func(State, io.Reader) error) (State, error) {
	args := slices.Concat(from.sourceArgs(), []string{strings.Join(known.Shallow, " ")}, known.Commits)
	var state State
	err := workJob.start(ctx, pipe, args...).readPack(func(text string, pack io.Reader) error {
		state = parseAnswer(text).state
		return store(state, pack)
	})
	return state, err
}

// Difference is what has changed in a source since it was sent, or else since it branched.
type Difference struct {
	State
	// Before and After are trees.
	Before, After string
}

var treesLine = regexp.MustCompile(`(?m)^trees ([0-9a-f]+) ([0-9a-f]+)$`)

// ReadChanges gives store a pack of just the objects in which the two trees differ.
func ReadChanges(ctx context.Context, pipe Pipe, from Source, store func(State, io.Reader) error) (Difference, error) {
	var changes Difference
	err := changesJob.start(ctx, pipe, from.sourceArgs()...).readPack(func(text string, pack io.Reader) error {
		trees := treesLine.FindStringSubmatch(text)
		if trees == nil {
			return &Error{Reason: "git's answer there names no trees"}
		}
		changes = Difference{State: parseAnswer(text).state, Before: trees[1], After: trees[2]}
		return store(changes.State, pack)
	})
	return changes, err
}

// readPack gives use the job's answer, and the pack that follows it.
func (s *stream) readPack(use func(answer string, pack io.Reader) error) error {
	defer s.detach()
	text, err := s.answer()
	if err != nil {
		return err
	}
	if err = use(text, s.out); err == nil {
		return s.wait()
	}
	select {
	case <-s.ended: // then its failure, if any, is why the pack was bad
		return cmp.Or(s.err, err)
	default:
		s.cancel()
		return err
	}
}
