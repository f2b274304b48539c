package job

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/session"
)

// Line is what a command line says of a place, besides its workspace.
type Line struct {
	Name  string
	Scope Scope
	// Here and HasBranch are for those flags. HasDirectory is for --cwd, or a directory in the workspace.
	Here, HasBranch, HasDirectory bool
}

// Way is the flags that lead to a place. The zero value leaves the line as it is.
type Way struct {
	Here        bool
	Branch, Cwd string
	// Found is the place's folder, if that is known.
	Found string
	// Session is the remembered session that a guess rests on, if any.
	Session *session.Session
	// Through, if it is set, must wrap the Runners that go there.
	Through func(remote.Runner) remote.Runner
}

// WayTo returns the way to p.
func WayTo(p Place) Way {
	switch {
	case p.Own:
		return Way{Here: true, Branch: p.Branch}
	case p.Kind == Copy:
		return Way{Cwd: p.Dir}
	}
	return Way{Cwd: p.Dir, Branch: p.Branch}
}

// WayToRemove returns the way for a removal of p, which the workspace has listed. A copy is then that of the checkout which sent it.
func WayToRemove(p Place) Way {
	if p.Kind == Copy {
		return Way{Here: true, Branch: p.Branch, Found: p.Dir}
	}
	return Way{Cwd: p.Repository, Branch: cmp.Or(p.Branch, p.Folder), Found: p.Dir}
}

// ErrNoneFits is the cause of the error for a line that means no place. Its text starts that error's message.
var ErrNoneFits = errors.New("there is no")

// isExact reports whether the flags say it all.
func (l Line) isExact() bool { return l.Name == "" && (l.HasBranch || l.HasDirectory && !l.Here) }

func (l Line) scope() Scope {
	if l.Here {
		return OwnCopies
	}
	return l.Scope
}

func (l Line) choose(places []Place) []Place {
	if l.HasDirectory && !l.Here { // a branch is then one of that repository's, which the verb finds by itself
		return slices.DeleteFunc(slices.Clone(places), func(p Place) bool { return !slices.Contains(p.SessionNames(), l.Name) })
	}
	return Choose(places, l.Name, l.scope())
}

// Guess returns the way that what this machine remembers points to. If ok is false, the workspace must be asked.
func (l Line) Guess(remembered Facts) (_ Way, ok bool) {
	if l.isExact() {
		return Way{}, true
	}
	fits := l.choose(Gather(remembered))
	switch {
	case len(fits) == 0 && (l.Name == "" || l.HasDirectory && !path.IsAbs(l.Name)):
		return Way{Branch: l.Name}, true
	case len(fits) != 1 || !l.scope().Has(fits[0]) || !fits[0].Own && fits[0].Dir == "":
		return Way{}, false
	}
	p := fits[0]
	way := WayTo(p)
	if i := slices.Index(p.SessionNames(), l.Name); i >= 0 || !p.Own {
		way.Session = &p.Sessions[max(i, 0)]
	}
	return way, true
}

// Decide returns the one of a workspace's places that the line means.
func (l Line) Decide(places []Place, workspace string) (Place, error) {
	fits := l.choose(places)
	switch {
	case len(fits) == 0:
		return Place{}, l.noneFits(places, workspace)
	case len(fits) > 1:
		var dirs strings.Builder
		var choices [][]string
		for _, p := range fits {
			dirs.WriteString("\n  the " + string(p.Kind) + " " + p.Dir)
			choices = append(choices, []string{workspace, NameOf(p, places, l.scope())})
		}
		code := fault.Usage
		if l.Name == "" {
			code = fault.Failed // the line is not at fault
		}
		return Place{}, fault.New(code, "%s fits %d places on %s:%s", cmp.Or(l.Name, "this checkout"), len(fits), workspace, dirs.String()).WithChoices(choices)
	}
	p := fits[0]
	switch {
	case l.scope() == OwnCopies && !p.Own:
		return p, fault.New(fault.Failed, "%s on %s is not in a copy of this checkout", l.Name, workspace).WithHint("it is in " + p.Dir + "; run this in the checkout that it came from")
	case l.scope() == Removable && p.Kind == Directory:
		return p, fault.New(fault.Failed, "%s on %s has no copy or worktree to remove", l.Name, workspace).WithHint("it is in " + p.Dir + ", which dl did not make")
	}
	return p, nil
}

func (l Line) noneFits(places []Place, workspace string) error {
	var names []string
	for _, p := range places {
		if l.scope().Has(p) {
			names = append(names, NameOf(p, places, l.scope()))
		}
	}
	hint := "--here or -b on a launch makes one"
	if len(names) > 0 {
		hint = "these would fit: " + strings.Join(names, ", ")
	}
	if l.Scope == ByBranch {
		return fault.New(fault.Failed, "%w copy or worktree for the branch %q on %s", ErrNoneFits, l.Name, workspace).WithHint("for a session of that name, use --name")
	} else if path.IsAbs(l.Name) {
		return fault.New(fault.Failed, "%w copy or worktree in %s on %s", ErrNoneFits, l.Name, workspace).WithHint(hint)
	}
	what := "copy or worktree"
	if l.scope() == OwnCopies {
		what = "copy of this checkout"
	}
	return fault.New(fault.Failed, "%w session %q on %s, and no %s for a branch of that name", ErrNoneFits, l.Name, workspace, what).WithHint(hint)
}
