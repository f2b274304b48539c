package setup

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/cksum"
	"aid/launch/internal/filename"
	"aid/launch/internal/plan"
)

// flagged holds the user's instructions if the agent is to get them by its BesideFlag.
const flagged = "dl-instructions.md"

// action is one step for sync.sh.
type action struct {
	// verb is record, put, remove or prune.
	verb          string
	name          string
	before, after condition
	data          []byte
}

func (a action) line() string {
	return fmt.Sprintf("%s %d %s %s %s\n", a.verb, len(a.data), a.before, a.after, a.name)
}

// outcome is what the user must know of a set that is in a workspace.
type outcome struct {
	// Unused are the user's files and skills that the host has its own of.
	Unused []string `json:"unused,omitempty"`
	// AsArgument means that the instructions reach the agent by its BesideArgs.
	AsArgument bool `json:"as_argument,omitempty"`
}

// decision is how to bring a workspace up to date.
type decision struct {
	actions []action
	outcome
	// edited are the files that the user has deleted, but that stay since they were changed there.
	edited []string
	// failed are the names whose actions did not work, once those have been tried.
	failed []string
}

// names lists what a survey must look at.
func (s *Set) names() []string {
	names := append(slices.Clone(s.row.Setup.Instructions), s.row.Setup.Beside)
	if s.row.Setup.BesideFlag != "" {
		names = append(names, flagged)
	}
	for _, f := range s.files {
		names = append(names, f.name, f.skill, f.spare)
		if len(f.imports) > 0 || f.spare != "" {
			names = append(names, slices.Concat(foldersAbove(f.name), foldersAbove(s.row.Setup.Beside), foldersAbove(f.spare))...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// decider works out a decision, with no I/O.
type decider struct {
	decision
	survey
	set *Set
	// ours holds the files that dl put there, and that are as it left them.
	ours map[string]bool
	// placed holds the names that the set takes up there.
	placed  map[string]bool
	entries []entry
	puts    []action
}

// decide compares a set with what is there.
func decide(set *Set, there survey) decision {
	d := decider{survey: there, set: set, ours: map[string]bool{}, placed: map[string]bool{}}
	for _, e := range there.sent {
		if found := there.found[e.name]; found.isPlainFile() && found.sum() == e.sum {
			d.ours[e.name] = true
		}
	}
	d.vacateRespelt()
	skills := map[string][]file{}
	files := d.relinked()
	if i := slices.IndexFunc(files, set.isInstructions); i >= 0 {
		files = d.placeInstructions(files[i], slices.Delete(slices.Clone(files), i, i+1))
	}
	for _, f := range files {
		switch {
		case f.skill != "":
			skills[f.skill] = append(skills[f.skill], f)
		default:
			d.place(f)
		}
	}
	for _, skill := range slices.Sorted(maps.Keys(skills)) {
		d.placeSkill(skill, skills[skill])
	}

	// The first manifest claims both the old files and the new, so a cut at any point leaves none unclaimed.
	record := func(heading string, entries []entry) []action {
		return []action{{verb: "record", name: "-", before: "-", after: "-", data: formatManifest(heading, entries)}}
	}
	d.actions = slices.Concat(record(unfinished, slices.Concat(there.sent, d.entries)), d.removals(), d.puts, record(set.digest, d.entries))
	return d.decision
}

// vacateRespelt allows for a file that the user has renamed only by case or Unicode form. A disk that
// ignores those shows dl's old file under the new name, which is free once the removals are done.
func (d *decider) vacateRespelt() {
	if d.folding == (filename.Folding{}) {
		return
	}
	wanted, going := map[string]bool{}, map[string]string{}
	for _, f := range d.set.files {
		wanted[f.name] = true
	}
	for name := range d.ours {
		if !wanted[name] {
			going[filename.Fold(name)] = name
		}
	}
	d.found = maps.Clone(d.found)
	for _, f := range d.set.files {
		if old, ok := going[filename.Fold(f.name)]; ok && !d.ours[f.name] && d.found[f.name] == d.found[old] {
			d.found[f.name] = isAbsent
			if f.skill != "" && !within(old, f.skill) {
				d.found[f.skill] = isAbsent
			}
		}
	}
}

// place sends a file, unless the host has its own there.
func (d *decider) place(f file) {
	found, sum := d.found[f.name], cksum.Of(f.data)
	if d.placed[f.name] {
		d.Unused = append(d.Unused, f.name)
		return
	}
	d.placed[f.name] = true
	if found != isAbsent && !d.ours[f.name] {
		d.entries = append(d.entries, entry{hosts, "-", f.name})
		if found.sum() != sum {
			d.Unused = append(d.Unused, f.name)
		}
		return
	}
	d.entries = append(d.entries, entry{sent, sum, f.name})
	wanted := condition("file:" + sum)
	if f.executable {
		wanted = condition("program:" + sum)
	}
	if found != wanted {
		d.puts = append(d.puts, action{verb: "put", name: f.name, before: found, after: wanted, data: f.data})
	}
}

// placeSkill never mixes the user's files into a skill of the host's.
func (d *decider) placeSkill(skill string, files []file) {
	inSkill := func(e entry) bool { return within(e.name, skill) }
	found := d.found[skill]
	if found == isAbsent || found == isFolder && slices.ContainsFunc(d.sent, inSkill) {
		for _, f := range files {
			d.place(f)
		}
		return
	}
	// A link may have taken the place of the folder, and what it leads to is not dl's.
	for _, e := range d.sent {
		if inSkill(e) {
			d.placed[e.name] = true
		}
	}
	d.entries = append(d.entries, entry{hosts, "-", skill})
	if slices.ContainsFunc(files, func(f file) bool { return d.found[f.name].sum() != cksum.Of(f.data) }) {
		d.Unused = append(d.Unused, skill)
	}
}

// theirInstructions lists the host's own files of instructions, the one that the agent reads first.
func (d *decider) theirInstructions() []string {
	table := d.set.row.Setup
	return slices.DeleteFunc(slices.Clone(table.Instructions), func(name string) bool {
		return d.found[name] == isAbsent || d.ours[name] || name != table.StoredAs() && !table.ReadsBlank && d.has(name, nil)
	})
}

// placeInstructions puts the user's instructions in their usual place if the host has none. Otherwise
// they go beside the host's, since one file would hide the other. It returns the others that are still to place.
func (d *decider) placeInstructions(mine file, others []file) []file {
	table, theirs := d.set.row.Setup, d.theirInstructions()
	mine.name = table.StoredAs()
	for _, name := range table.Instructions {
		if slices.Contains(theirs, name) {
			d.placed[name] = true
			d.entries = append(d.entries, entry{hosts, "-", name})
		} else if name != mine.name && !d.ours[name] {
			d.entries = append(d.entries, entry{vacant, "-", name})
		}
	}
	asArgument := len(table.BesideArgs) > 0
	isTaken := d.found[table.Beside] != isAbsent && !d.ours[table.Beside] && !d.has(table.Beside, mine.data)
	switch {
	case len(theirs) == 0:
		d.place(mine)
	case d.has(theirs[0], mine.data):
	case table.Beside == "" || asArgument && len(mine.data) > plan.MaxArgument:
		d.Unused = append(d.Unused, mine.name)
	case isTaken && table.BesideFlag == "":
		d.entries = append(d.entries, entry{hosts, "-", table.Beside})
		d.Unused = append(d.Unused, mine.name)
	default:
		// The user may have a file of that name too, as with pi's APPEND_SYSTEM.md.
		i := slices.IndexFunc(others, func(f file) bool { return f.name == table.Beside })
		if i >= 0 && (!isTaken || !d.has(table.Beside, others[i].data)) {
			mine.data = slices.Concat(others[i].data, []byte("\n\n"), mine.data)
			others = slices.Delete(others, i, i+1)
		}
		if mine.name, d.AsArgument = table.Beside, asArgument; isTaken {
			mine.name, d.entries = flagged, append(d.entries, entry{hosts, "-", table.Beside})
		}
		d.place(mine)
	}
	return others
}

// removals takes away the files that the user no longer has, and the folders that this empties.
func (d *decider) removals() []action {
	var actions []action
	folders, table := map[string]bool{}, d.set.row.Setup
	for _, e := range d.sent {
		found := d.found[e.name]
		if d.placed[e.name] || found.sum() == "" {
			continue
		}
		d.placed[e.name] = true
		if !d.ours[e.name] {
			d.edited = append(d.edited, e.name)
			continue
		}
		actions = append(actions, action{verb: "remove", name: e.name, before: found, after: isAbsent})
		for dir := path.Dir(e.name); strings.Contains(dir, "/") && dir != "/"; dir = path.Dir(dir) {
			if slices.Contains(table.Skills, dir) || slices.Contains(table.Files, dir) {
				break
			}
			folders[dir] = true
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		actions = append(actions, action{verb: "prune", name: dir, before: "-", after: "-"})
	}
	return actions
}
