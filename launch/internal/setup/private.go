package setup

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/secret"
)

// private recognises what must stay on this machine, however it is reached.
type private struct {
	// files are known by identity, which covers hard links too.
	files []fs.FileInfo
	// folders are resolved paths. All that is in them is private.
	folders []string
	// homes are the resolved paths of the agents' own folders, which hold much that no row lists.
	homes []string
	// names are the base names that are private anywhere, since a copy is as secret as its original.
	names []string
}

func findPrivate(machine localhost.Machine, table agents.Table, launched agents.Agent) private {
	var p private
	for _, name := range launched.Setup.Private {
		if strings.Contains(path.Base(name), ".") {
			p.names = append(p.names, path.Base(name))
		}
	}
	for _, row := range table {
		for _, folder := range agentpath.Local(machine, row.Folder) {
			if resolved, err := filename.Real(folder); err == nil {
				p.homes = append(p.homes, resolved)
			}
			for _, name := range row.Setup.Private {
				p.add(machine.Abs(folder, name))
			}
		}
	}
	for _, place := range secret.Places(machine) {
		p.add(place)
	}
	return p
}

func (p *private) add(name string) {
	info, err := os.Stat(name)
	if err != nil {
		return
	}
	if !info.IsDir() {
		p.files = append(p.files, info)
	} else if resolved, err := filename.Real(name); err == nil {
		p.folders = append(p.folders, resolved)
	}
}

// covers reports whether the entry of this name, which leads to resolved, is private.
func (p *private) covers(name, resolved string, info fs.FileInfo) bool {
	return slices.Contains(p.names, path.Base(name)) || slices.Contains(p.names, filepath.Base(resolved)) ||
		slices.ContainsFunc(p.files, func(f fs.FileInfo) bool { return os.SameFile(f, info) }) ||
		slices.ContainsFunc(p.folders, func(folder string) bool { return within(resolved, folder) }) ||
		slices.ContainsFunc(p.homes, func(home string) bool { return within(home, resolved) })
}

// within reports whether name is folder, or lies in it.
func within(name, folder string) bool {
	return strings.HasPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/")
}
