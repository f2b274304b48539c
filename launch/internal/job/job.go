// Package job knows the places that dl's work is in, and which of them a NAME on a command line means.
//
// Start with [Gather] and [Choose], which have no I/O. They work alike on what this machine
// remembers, which is in [Records], and on what a workspace has just listed.
package job

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/session"
)

// Kind is a kind of Place. Scripts rely on the words.
type Kind string

// The kinds. dl has made those of the first two.
const (
	Copy      Kind = "copy"
	Worktree  Kind = "worktree"
	Directory Kind = "directory"
)

// Place is a folder in a workspace, with the sessions in it.
type Place struct {
	Kind Kind
	// Made has no Dir if the place is only remembered. For a Directory it has nothing else.
	git.Made
	// Folder is the last part of a copy's or a worktree's path.
	Folder string
	// Branch is the one that -b named when it was made, if that is known.
	Branch string
	// Own means that it is a copy which --here leads to from the user's checkout, with Branch as -b.
	Own      bool
	Sessions []session.Session
}

// Checkout names the copies of the checkout that the user is in. It is the zero value if there can be none.
type Checkout struct {
	// Repository and Plain are as in transfer.Copies.
	Repository, Plain string
}

// Facts are what is known of one account.
type Facts struct {
	Checkout Checkout
	// Sent are the copies that this machine remembers there.
	Sent []Sent
	// Listed means that Made and Sessions have just come from the workspace. Otherwise Made is
	// empty, and Sessions are those that were last seen.
	Listed   bool
	Made     []git.Made
	Sessions []session.Session
}

// Gather returns the places that the facts speak of.
func Gather(f Facts) (places []Place) {
	for _, m := range f.Made {
		places = append(places, Place{Kind: map[bool]Kind{true: Copy, false: Worktree}[m.IsCopy], Made: m, Folder: path.Base(m.Dir)})
	}
	copyAt := func(repository, folder string) int {
		i := slices.IndexFunc(places, func(p Place) bool { return p.Kind == Copy && p.Repository == repository && p.Folder == folder })
		if i < 0 && !f.Listed {
			i, places = len(places), append(places, Place{Kind: Copy, Made: git.Made{IsCopy: true, Repository: repository}, Folder: folder})
		}
		return i
	}
	for _, sent := range f.Sent {
		if i := copyAt(sent.Repository, sent.Name); i >= 0 {
			places[i].Branch = sent.Branch
		}
	}
	for _, s := range f.Sessions {
		i := slices.IndexFunc(places, func(p Place) bool {
			return p.Kind == Directory && s.Dir == p.Dir && s.Branch == p.Branch || p.Kind == Worktree && strings.HasPrefix(s.Dir+"/", p.Dir+"/")
		})
		if c, top := git.CopyAround(s.Dir); top != "" {
			if i = copyAt(c.Repository, c.Name); i >= 0 && !f.Listed {
				places[i].Dir = top
			}
		}
		if i < 0 {
			i, places = len(places), append(places, Place{Kind: Directory, Made: git.Made{Dir: s.Dir, On: s.Checkout.Branch}, Branch: s.Branch})
		}
		places[i].Sessions = append(places[i].Sessions, s)
	}
	for i := range places {
		p := &places[i]
		if p.Kind == Directory {
			continue
		}
		guesses := []string{p.Sent, p.On}
		for _, s := range p.Sessions {
			guesses = append(guesses, s.Branch)
		}
		p.Branch = cmp.Or(p.Branch, git.BranchOf(p.Folder, guesses...))
		p.Own = p.Kind == Copy && p.Repository == f.Checkout.Repository && (p.Folder == f.Checkout.Plain || p.Branch != "")
	}
	return places
}

// SessionNames lists the names of its sessions. It is never nil.
func (p Place) SessionNames() []string {
	names := []string{}
	for _, s := range p.Sessions {
		names = append(names, s.Name)
	}
	return names
}
