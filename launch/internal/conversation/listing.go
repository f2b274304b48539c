package conversation

import (
	"context"
	_ "embed"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/launch/internal/agentpath"
	"aid/launch/internal/remote"
	"aid/sshhop/shellword"
)

//go:embed files.sh
var filesScript string

//go:embed common.sh
var commonScript string

// checksum is what package cksum gives, which includes a size.
type checksum string

// size is negative if c is malformed.
func (c checksum) size() int {
	_, text, _ := strings.Cut(string(c), ".")
	size, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return size
}

// starts reports whether data starts with the bytes that c is the checksum of.
func (c checksum) starts(data content) bool {
	size := c.size()
	return size >= 0 && size <= data.size() && data.slice(0, size).sum() == c
}

// listed is a file in the workspace.
type listed struct {
	name string
	size int
	// sum covers the whole file, startSum as many bytes as were asked about, and
	// messagesSum all up to the end of the last message.
	sum, startSum, messagesSum checksum
	// resumable marks a conversation of the directory. Only that has an age.
	resumable bool
	age       time.Duration
	// bare marks a [bridge] to which no turn has been added.
	bare bool
	// foreign marks a file of another directory that shares the folder. It is neither read nor added to.
	foreign bool
}

// parseListed reads "SUM START_SUM MESSAGES_SUM AGE NAME", where AGE is seconds, "bare",
// or "-" for a file that is not resumable.
func parseListed(line string) (listed, bool) {
	words := strings.SplitN(line, " ", 5)
	if len(words) < 5 {
		return listed{}, false
	}
	l := listed{name: words[4], sum: checksum(words[0]), startSum: checksum(words[1]), messagesSum: checksum(words[2]), bare: words[3] == "bare"}
	l.size, l.resumable = l.sum.size(), l.bare
	if seconds, err := strconv.ParseInt(words[3], 10, 32); err == nil {
		l.resumable, l.age = true, time.Duration(max(seconds, 0))*time.Second
	}
	return l, l.size >= 0
}

// listing is what a directory in the workspace has.
type listing struct {
	// files has the conversations in order, the latest first.
	files []listed
	// open are the ids of the conversations that the agent has open there.
	open []string
	// below are the subdirectories that have conversations, as relative paths.
	below []string
}

func (there listing) latest() (listed, bool) {
	return there.first(func(l listed) bool { return l.resumable })
}

// find returns the zero value if there is no such file.
func (there listing) find(name string) listed {
	l, _ := there.first(func(l listed) bool { return l.name == name })
	return l
}

func (there listing) first(wanted func(listed) bool) (listed, bool) {
	if i := slices.IndexFunc(there.files, wanted); i >= 0 {
		return there.files[i], true
	}
	return listed{}, false
}

// parseListing reads the lines of files.sh, and drops any that is damaged or names what may not be moved.
func (s store) parseListing(lines []string) (there listing) {
	seen, foreign := map[string]bool{}, map[string]bool{}
	for _, line := range lines {
		switch kind, rest, _ := strings.Cut(line, " "); kind {
		case "open":
			there.open = append(there.open, rest)
		case "below":
			var dir string
			_ = json.Unmarshal([]byte(rest), &dir)
			if sub, ok := strings.CutPrefix(dir, s.there+"/"); ok && filepath.IsLocal(sub) {
				there.below = append(there.below, sub)
			}
		case "dir":
			var dir string
			if id, spelt, _ := strings.Cut(rest, " "); json.Unmarshal([]byte(spelt), &dir) == nil {
				foreign[id] = !s.ownsThere(dir)
			}
		case "file":
			if l, ok := parseListed(rest); ok && s.allows(l.name) && !seen[l.name] {
				id, _, _ := strings.Cut(strings.TrimSuffix(l.name, ".jsonl"), "/")
				l.foreign = foreign[id]
				l.resumable = l.resumable && s.id(l.name) != "" && !l.foreign
				there.files, seen[l.name] = append(there.files, l), true
			}
		}
	}
	return there
}

// query says what a listing must have besides the files of the directory.
type query struct {
	// startSize is the number of bytes for each file's startSum.
	startSize int
	// others are the names of more files to list.
	others []string
	// below asks for the subdirectories.
	below bool
}

// script is files.sh, after the lines that it needs for this store.
func (s store) script(q query) string {
	table, finder := s.row.Conversations, ":"
	if q.below {
		finder = s.finder(s.there)
	}
	return agentpath.Assign("agent_folder", s.row.Folder) +
		"all=$agent_folder/" + shellword.Quote(table.Folder) + "\n" +
		"folder=$agent_folder/" + shellword.Quote(path.Join(table.Folder, s.folder(s.there))) + "\n" +
		"running=" + shellword.Quote(s.running()) + "\n" +
		"print_directory() " + agentpath.PrintReal + "\n" +
		"list_directory() { " + s.lister(s.there) + "; }\n" +
		"list_below() { " + finder + "; }\n" + commonScript + filesScript
}

// talk starts files.sh in the workspace, and passes its listing to then.
func (p Pair) talk(ctx context.Context, s store, q query, then func(*remote.Stream, listing) error) error {
	place := p.Runner
	place.Dirs = []string{s.there}
	return remote.Talk(ctx, place, remote.FileScript(s.script(q), append([]string{strconv.Itoa(q.startSize)}, q.others...)...), func(d *remote.Stream) error {
		system, err := d.Line()
		if err != nil {
			return err
		}
		dir, err := d.Line()
		if err != nil {
			return err
		}
		if dir = s.recorded(dir, system); dir != s.there {
			return movedError(dir)
		}
		lines, err := d.Lines(maxFiles)
		if err != nil {
			return err
		}
		return then(d, s.parseListing(lines))
	})
}

// cwdField spells a directory as both agents do in their files.
func cwdField(dir string) string { return `"cwd":` + strings.TrimSpace(string(jsonLine(dir))) }

// cwdBelow is the text that starts the [cwdField] of any subdirectory of dir.
func cwdBelow(dir string) string { return strings.TrimSuffix(cwdField(dir+"/"), `"`) }

// eitherField is the text that a field which names dir has, whether it is cwd or relocatedCwd.
func eitherField(field string) string { return strings.TrimPrefix(field, `"c`) }
