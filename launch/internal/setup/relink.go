package setup

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/cksum"
)

// relinked returns the set's files with the names and the text that make each import lead to the user's file there.
// An imported file takes its spare name if the host has another in its place. Only an import that would lead astray is respelled.
func (d *decider) relinked() []file {
	// A move changes the text of the importers, which may then differ from the host's copies too.
	moved := map[string]string{}
	for {
		files, before := slices.Clone(d.set.files), len(moved)
		for i, f := range files {
			if moved[f.name] != "" && !d.set.isInstructions(f) {
				files[i].name = moved[f.name]
			}
			files[i].data = d.respell(f, moved)
			switch {
			case d.set.isInstructions(f):
				if theirs := d.theirInstructions(); len(theirs) > 0 && d.set.row.Setup.Beside != "" && !d.has(theirs[0], files[i].data) {
					moved[f.name] = d.set.row.Setup.Beside
				}
			case f.spare != "" && f.spare != f.name && d.isInTheWay(f, files[i].data):
				moved[f.name] = f.spare
			}
		}
		if len(moved) == before {
			return files
		}
	}
}

// has reports whether the workspace has these bytes under that name.
func (d *decider) has(name string, data []byte) bool { return d.found[name].sum() == cksum.Of(data) }

// isInTheWay reports whether the host has something else at the name of an imported file, or in place of a folder above it.
// A link to a folder counts, since it leads out of the agent's folder, unless the user's other files go through it too.
func (d *decider) isInTheWay(f file, data []byte) bool {
	if d.found[f.name] != isAbsent && !d.ours[f.name] {
		// A launch would not notice a change to the host's copy, so a file of rules, which has no source, never relies on one.
		return f.source == "" || !d.has(f.name, data)
	}
	return f.shown != "" && d.isBeyondLink(f.name)
}

func (d *decider) isBeyondLink(name string) bool {
	return slices.ContainsFunc(foldersAbove(name), func(dir string) bool { return d.found[dir] != isAbsent && d.found[dir] != isFolder })
}

func foldersAbove(name string) (folders []string) {
	for dir := path.Dir(name); dir != "." && dir != "~"; dir = path.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}

// respell returns the text of f for a workspace in which some files have moved.
func (d *decider) respell(f file, moved map[string]string) []byte {
	if len(f.imports) == 0 {
		return f.data
	}
	there := func(name string) string {
		if moved[name] != "" {
			return moved[name]
		} else if slices.Contains(d.set.row.Setup.Instructions, name) {
			return d.set.row.Setup.StoredAs()
		}
		return name
	}
	var text []byte
	done := 0
	for _, ref := range f.imports {
		text = append(append(text, f.data[done:ref.start]...), d.spell(ref, there(f.name), there(ref.target))...)
		done = ref.start + len(ref.written)
	}
	return append(text, f.data[done:]...)
}

// spell returns a path that leads from one name to another there. It is the written one if that does.
func (d *decider) spell(ref reference, from, to string) string {
	written, start, target := ref.written, path.Dir(d.locate(from)), d.locate(to)
	// The agent would take ../ from where the link leads.
	relative, _ := filepath.Rel(start, target)
	leavesLink := strings.HasPrefix(relative, "../") && d.isBeyondLink(from)
	var leadsTo string
	switch file := unescapeSpaces(written); {
	case path.IsAbs(file):
		leadsTo = path.Clean(file)
	case strings.HasPrefix(file, "~/"):
		leadsTo = path.Join(d.home, file[2:])
	case path.Clean(file) == relative && !leavesLink:
		leadsTo = target
	}
	switch {
	case leadsTo == target:
		return written
	case ref.isAttached && within(target, d.home):
		relative = "~" + target[len(d.home):]
	case ref.isAttached || leavesLink && canSpell(target):
		relative = target
	case !strings.HasPrefix(relative, "../"):
		relative = "./" + relative
	}
	return strings.ReplaceAll(relative, " ", `\ `)
}

// locate returns the path of a name there.
func (d *decider) locate(name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		return path.Join(d.home, rest)
	}
	return path.Join(d.folder, name)
}
