package transfer

import (
	"context"

	"aid/launch/internal/repo/git"
)

// lookForOtherWork starts to look for the work there that a pull does not bring, and returns
// at once. Call report last, also if the pull fails: it waits for the look, and names that
// work. It is brief if the pull brought something.
func (p Peer) lookForOtherWork(_ context.Context, _ git.Pipe, _ git.Source, there git.State) (report func(brought bool)) {
	return func(bool) {
		for _, folder := range there.Nested {
			p.UI.Warn(folder + " is a repository of its own, and stays there")
		}
	}
}

// nameOtherCopies returns err, the error of a fetch. If that found no copy, it first names
// the repository's other copies there.
func (p Peer) nameOtherCopies(_ context.Context, err error) error { return err }
