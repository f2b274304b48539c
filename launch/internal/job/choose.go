package job

import (
	"slices"

	"aid/launch/internal/repo/git"
	"aid/launch/internal/spelling"
)

// Scope is the places that a verb can act on.
type Scope int

// The scopes.
const (
	// Readable is for a verb that reads work: any place but another checkout's copy.
	Readable Scope = iota
	// OwnCopies is only the copies of the user's checkout.
	OwnCopies
	// Removable is all that dl has made.
	Removable
	// Anywhere is every place.
	Anywhere
	// ByBranch is every place, but a name is only ever that of a branch.
	ByBranch
)

// Has reports whether p is in the scope.
func (s Scope) Has(p Place) bool {
	switch s {
	case OwnCopies:
		return p.Own
	case Removable:
		return p.Kind != Directory
	case Anywhere, ByBranch:
		return true
	default:
		return p.Own || p.Kind != Copy
	}
}

// Choose returns the places that name fits. The first of these rules that any place meets decides:
//
//  1. name is that of a session there, or the place's path. That place may be out of scope.
//  2. The place was made for the branch name.
//  3. The branch name is checked out there.
//
// With no name, the rules are the checkout's copy for no branch, and then any copy of the checkout.
func Choose(places []Place, name string, scope Scope) []Place {
	rules := []func(Place) bool{
		func(p Place) bool { return slices.Contains(p.SessionNames(), name) || p.Dir == name },
		func(p Place) bool { return scope.Has(p) && (p.Branch == name || p.Folder == git.FolderFor(name)) },
		func(p Place) bool { return scope.Has(p) && p.On == name },
	}
	if name == "" {
		rules = []func(Place) bool{func(p Place) bool { return p.Own && p.Branch == "" }, func(p Place) bool { return p.Own }}
	} else if scope == ByBranch {
		rules = rules[1:]
	}
	for _, rule := range rules {
		if fits := slices.DeleteFunc(slices.Clone(places), func(p Place) bool { return !rule(p) }); len(fits) > 0 {
			return fits
		}
	}
	return nil
}

// NameOf returns the plainest NAME that means p alone among places. It passes over one that a line would take for a flag.
func NameOf(p Place, places []Place, scope Scope) string {
	for _, name := range slices.Concat([]string{p.Branch}, p.SessionNames(), []string{p.On}) {
		if fits := Choose(places, name, scope); spelling.CheckJob(name) == nil && len(fits) == 1 && fits[0].Made == p.Made && fits[0].Folder == p.Folder {
			return name
		}
	}
	return p.Dir
}
