package setup

import (
	"slices"
	"strings"

	"aid/launch/internal/filename"
)

// condition is what sync.sh finds at a name: one of these, or a kind and a checksum, as in "file:123.4".
type condition string

const (
	isAbsent condition = "none"
	isFolder condition = "folder"
)

// sum is the checksum of the content, or "" if it is no file.
func (c condition) sum() string {
	_, sum, _ := strings.Cut(string(c), ":")
	return sum
}

// isPlainFile reports whether it is a file, and not a link to one.
func (c condition) isPlainFile() bool { return c.sum() != "" && !strings.HasPrefix(string(c), "link:") }

// entry is a line of the manifest.
type entry struct {
	kind entryKind
	// sum is "-" unless kind is sent.
	sum, name string
}

type entryKind string

const (
	// sent is a file that dl put there.
	sent entryKind = "sent"
	// hosts is the host's own file or skill, which is in the place of one of the user's.
	hosts entryKind = "host"
	// vacant is a file of instructions that the host lacks. If it gains one, the user's must move.
	vacant entryKind = "none"
)

// unfinished is the first line of a manifest whose files are being changed.
const unfinished = "unfinished"

// formatManifest returns the heading on one line, and then each entry on one.
func formatManifest(heading string, entries []entry) []byte {
	text := []byte(heading + "\n")
	for _, e := range entries {
		text = append(text, string(e.kind)+" "+e.sum+" "+e.name+"\n"...)
	}
	return text
}

// survey is what a workspace has.
type survey struct {
	// home and folder are the paths of the account's home directory and of the agent's folder.
	home, folder string
	found        map[string]condition
	// folding says which names the disk takes for one.
	folding filename.Folding
	// sent are the manifest's entries of that kind. After a cut, a name may have several.
	sent []entry
}

// parseSurvey reads the two lists that sync.sh prints. It drops a line that is
// damaged, so the file that it named counts as the host's.
func parseSurvey(found, manifest []string) survey {
	s := survey{found: map[string]condition{}}
	for _, line := range found {
		switch state, name, _ := strings.Cut(line, " "); state {
		case "home":
			s.home = name
		case "folds":
			s.folding = filename.Folding{Case: true, Form: true}
		case "top":
			s.folder = name
		default:
			s.found[name] = condition(state)
		}
	}
	for _, line := range manifest {
		words := strings.SplitN(line, " ", 3)
		if len(words) == 3 && entryKind(words[0]) == sent && !slices.Contains(strings.Split(words[2], "/"), "..") {
			s.sent = append(s.sent, entry{sent, words[1], words[2]})
		}
	}
	return s
}
