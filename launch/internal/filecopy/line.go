package filecopy

import (
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/spelling"
)

// Line is a parsed dl cp command line.
type Line struct {
	Workspace string
	// IsUpload means that Sources are on this machine and Destination is in the workspace. Otherwise it is the reverse.
	IsUpload    bool
	Sources     []string
	Destination string
}

// Parse finds which side of words is the workspace. existsHere reports whether this machine has a file.
func Parse(words []string, existsHere func(string) bool) (Line, error) {
	const usage = "write dl cp FILE WS:PATH, or dl cp WS:PATH FILE"
	switch {
	case slices.Contains(words, ""):
		return Line{}, fault.New(fault.Usage, "a path is empty").WithHint("is a shell variable unset?")
	case slices.Contains(words, "-") || slices.Contains(words, "/dev/stdout"):
		return Line{}, fault.New(fault.Usage, "cp does not use stdin or stdout").WithHint("use dl WS -- cat PATH; a file named - is ./-")
	case len(words) < 2:
		return Line{}, fault.New(fault.Usage, "cp needs a source and a destination").WithHint(usage)
	}
	paths := inWorkspaces(words, existsHere)
	last := len(words) - 1
	line := Line{Sources: slices.Clone(words[:last]), Destination: words[last]}
	switch to, isUpload := paths[last]; {
	case len(paths) == 0:
		return Line{}, fault.New(fault.Usage, "neither side is in a workspace").WithHint(usage + "; the colon marks the workspace")
	case isUpload && len(paths) > 1:
		return Line{}, fault.New(fault.Usage, "both sides are in a workspace").
			WithHint("copy to this machine first, and then on; for a file here with a colon in its name, start with ./")
	case isUpload:
		line.Workspace, line.Destination, line.IsUpload = to.Workspace, to.Path, true
	default:
		line.Workspace = paths[0].Workspace
		for i := range last {
			if paths[i].Workspace != line.Workspace || len(paths) < last {
				return Line{}, fault.New(fault.Usage, "the sources are in more than one place").WithHint("run dl cp once for each place")
			}
			line.Sources[i] = paths[i].Path
		}
	}
	if line.Workspace == spelling.Devpod {
		return Line{}, fault.New(fault.Usage, "a container's id needs a colon after it").WithHint("write devpod:ID:PATH")
	}
	return line, nil
}

// inWorkspaces returns the words that are in a workspace, by their index. A word that scp would take for a file
// here counts only if the line has no other, and there is no such file. Sources then come before the destination.
func inWorkspaces(words []string, existsHere func(string) bool) map[int]spelling.Path {
	plain, doubtful := map[int]spelling.Path{}, map[int]spelling.Path{}
	for i, word := range words {
		switch p, ok := spelling.ParsePath(word); {
		case ok && !p.Doubtful:
			plain[i] = p
		case ok && !existsHere(word) && (i < len(words)-1 || len(doubtful) == 0):
			doubtful[i] = p
		}
	}
	if len(plain) > 0 {
		return plain
	}
	return doubtful
}

// location is a path, split for the scripts.
type location struct {
	// start is "home" for a path that began with ~, and otherwise "start".
	start string
	// folder begins with ./ or /, so that no program takes it for a flag, and it ends with a slash.
	folder string
	// name is empty for what folder holds, as in dir/. or box:
	name string
	// slash means that a slash followed name, which must then be a folder.
	slash bool
}

// locate splits a path. It keeps each .., since what comes before may be a link.
func locate(path string) location {
	l := location{start: "start"}
	if path == "~" || strings.HasPrefix(path, "~/") {
		l.start, path = "home", "."+path[1:]
	} else if !strings.HasPrefix(path, "/") {
		path = "./" + path
	}
	trimmed := strings.TrimRight(path, "/")
	cut := strings.LastIndexByte(trimmed, '/') + 1
	if name := trimmed[cut:]; name == "" || name == "." || name == ".." {
		l.folder = trimmed + "/"
	} else {
		l.folder, l.name, l.slash = trimmed[:cut], name, trimmed != path
	}
	return l
}

// locateHere is locate for a path on this machine, where the shell has expanded any ~ already.
func (c Copier) locateHere(path string) location {
	if !strings.HasPrefix(path, "/") {
		path = c.Machine.Dir + "/" + path
	}
	return locate(path)
}

// follow returns where l leads, if it is a link with this target.
func (l location) follow(target string) location {
	if !strings.HasPrefix(target, "/") {
		target = l.folder + target
	}
	next := locate(target)
	next.start = l.start
	return next
}

func (l location) path() string { return l.folder + l.name }
