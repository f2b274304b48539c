package git

import (
	"strings"

	"aid/launch/internal/filename"
)

// Snapshot is the whole state of a checkout, less its ignored files.
//
// Its ID is that of a commit with the working files. That commit's parent has the
// staged files, and the parent of that, if there is one, is the checkout's HEAD. The
// same state has the same ID on every machine.
type Snapshot struct {
	ID string `json:"id"`
	// Branch is empty if HEAD is detached.
	Branch string `json:"branch"`
}

// State is what a job has found in a checkout or a copy.
type State struct {
	Dir string
	// Now is the zero value for a copy that has not been made.
	Now Snapshot
	// Head is the commit that is checked out, or "" before the first.
	Head string
	// Operation names what git has stopped half-way through, such as "a rebase".
	Operation string
	// Nested are the untracked folders that are repositories, and so not in the snapshot.
	Nested []string
	// Token changes whenever the checkout is made anew, or is sent a snapshot.
	Token string
	// Format is the repository's kind of object id, or "" for git's first, SHA-1.
	Format string
	// LFS means that the repository has a Git LFS store.
	LFS bool
	// Folding says which names a copy's disk takes for one. Only a Receiver finds that out.
	Folding filename.Folding
	// HasOtherBranches means that a branch has commits which HEAD lacks.
	HasOtherBranches bool
	// Saved names the folder to which a landing has moved the files that it replaced.
	Saved string
	// Notes are what the user would not expect.
	Notes []string

	// Stash lists the latest entries of the stash, the newest first.
	Stash []string

	// Sent is what a copy was last sent, and Pulled the ID of what was last pulled from it.
	Sent   Snapshot
	Pulled string
	// Has lists recent commits of a copy, and Shallow those at which its history ends.
	Has, Shallow []string
	// These are the digests of what a copy was last given of each. Stocked is that of its Git LFS objects.
	Settings, Carried, Partial, Stocked string
	// Default is the user's default branch as a copy last took it.
	Default Ref
	// Before and After are the trees that ReadChanges compares.
	Before, After string
}

// objectID returns word if it is the id of an object, and otherwise "".
func objectID(word string) string {
	if (len(word) == 40 || len(word) == 64) && strings.Trim(word, "0123456789abcdef") == "" {
		return word
	}
	return ""
}

// read takes one line of an answer. The ids go into git's command lines, so anything
// else in their place is dropped.
func (s *State) read(key, text string) {
	id, rest, _ := strings.Cut(text, " ")
	id = objectID(id)
	switch key {
	case "now":
		s.Now = Snapshot{ID: id, Branch: rest}
	case "sent":
		s.Sent = Snapshot{ID: id, Branch: rest}
	case "default":
		s.Default = Ref{Name: "refs/heads/" + rest, ID: id}
	case "trees":
		s.Before, s.After = id, objectID(rest)
	case "head":
		s.Head = id
	case "pulled":
		s.Pulled = id
	case "have":
		s.Has = append(s.Has, strings.Fields(id)...)
	case "stash":
		s.Stash = append(s.Stash, strings.Fields(id)...)
	case "shallow":
		s.Shallow = append(s.Shallow, strings.Fields(id)...)
	case "operation":
		s.Operation = text
	case "nested":
		s.Nested = append(s.Nested, text)
	case "token":
		s.Token = text
	case "format":
		s.Format = text
	case "lfs":
		s.LFS = true
	case "folds-case":
		s.Folding.Case = true
	case "folds-form":
		s.Folding.Form = true
	case "branches":
		s.HasOtherBranches = true
	case "saved":
		s.Saved = text
	case "settings":
		s.Settings = text
	case "partial":
		s.Partial = text
	case "stocked":
		s.Stocked = text
	case "carried":
		s.Carried = text
	}
}
