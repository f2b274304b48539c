// Package conversation takes an agent's conversations to a directory of a workspace, and back.
//
// Start with [Pair.Send] and [Pair.Fetch]. A conversation is a file that only grows, so
// one side lacks either nothing, or the end, or the two have parted. Only the end is
// sent, and two that have parted are both kept. Times are compared only as ages, each
// by its own machine's clock.
package conversation

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/cksum"
	"aid/launch/internal/dialog"
	"aid/launch/internal/here"
	"aid/launch/internal/shellword"
)

//go:embed files.sh
var filesScript string

const (
	// maxBytes bounds a file, and all that one Send or Fetch moves for an agent.
	maxBytes = 256 << 20
	maxFiles = 5000
)

var errTooLarge = fmt.Errorf("it has more than %d MiB", maxBytes>>20)

// Pair is a directory of this machine's and its counterpart in a workspace.
type Pair struct {
	// Machine has this machine's environment. Its Dir is the directory here.
	Machine here.Machine
	// There is the absolute path of the directory in the workspace.
	There string
	// Place reaches the workspace. Its Dirs are not used. Its Env matters if it moves an agent's folder.
	Place dialog.Place
}

// layout is one of the ways in which agents store conversations. A name is a path
// inside the folder that it gives.
type layout interface {
	// folder is where the conversations of dir are, inside the agent's conversation folder.
	folder(dir string) string
	// lister is the call of the function in files.sh that lists the files of dir.
	lister(dir string) string
	// id returns the id in a conversation's name, or "" for any other name.
	id(name string) string
	// allows reports whether a workspace may send a file of this name.
	allows(name string) bool
	// family reports whether two names may be those of one conversation.
	family(a, b string) bool
	// rename returns a new name in the family for data, or "" if files cannot be renamed.
	rename(name string, data []byte) string

	// latest returns the latest conversation of s, as it must be stored there. It is nil if there is none.
	latest(s store) (*outgoing, error)
	// accepts reports whether a file that has come back may be stored.
	accepts(s store, data []byte) bool
	// adopt makes a conversation that has come back the latest of s. grown says that it
	// has just gained something. It returns the name to continue here, or "" if nothing is new.
	adopt(s store, name string, grown bool) (string, error)
}

// layoutOf returns nil for an agent whose conversations cannot be moved.
func layoutOf(row agents.Agent) layout {
	switch row.Conversations.Layout {
	case agents.Projects:
		return projects{}
	case agents.Rollouts:
		return rollouts{}
	}
	return nil
}

// store is one agent's conversations for a Pair. Both directories are free of links, as agents record them.
type store struct {
	layout
	row agents.Agent
	// path is the folder on this machine, which may not exist yet.
	path        string
	here, there string
}

type file struct {
	name string
	data []byte
}

// outgoing is a conversation that is ready to be sent.
type outgoing struct {
	main     file
	modified time.Time
	// bases are the files that it goes on from, and sides those that it can do without.
	bases, sides []file
	// byName means that a file of main's name has all that main does.
	byName bool
}

// read returns a file of this machine's, less a last line of JSON that is still being written.
func (s store) read(name string) (file, error) {
	switch info, err := os.Stat(filepath.Join(s.path, name)); {
	case err != nil:
		return file{}, err
	case !info.Mode().IsRegular():
		return file{}, fmt.Errorf("%s is not a file", name)
	case info.Size() > maxBytes:
		return file{}, errTooLarge
	}
	data, err := os.ReadFile(filepath.Join(s.path, name))
	return file{name, wholeLines(name, data)}, err
}

func wholeLines(name string, data []byte) []byte {
	if path.Ext(name) != ".jsonl" {
		return data
	}
	return data[:bytes.LastIndexByte(data, '\n')+1]
}

// listed is a file in the workspace.
type listed struct {
	name string
	size int
	// sum is its checksum, and startSum that of as many bytes as were asked about.
	sum, startSum string
	// resumable marks a conversation of the directory. Only that has an age.
	resumable bool
	age       time.Duration
	// bare marks a [bridge] to which no turn has been added.
	bare bool
}

// startOf reports whether data starts with all of the file.
func (l listed) startOf(data []byte) bool {
	return l.size <= len(data) && cksum.Of(data[:l.size]) == l.sum
}

// parseListed reads "SUM START_SUM AGE NAME", where AGE is seconds, "bare", or "-" for a file that is not resumable.
func parseListed(line string) (listed, bool) {
	words := strings.SplitN(line, " ", 4)
	if len(words) < 4 {
		return listed{}, false
	}
	_, sizeText, _ := strings.Cut(words[0], ".")
	size, err := strconv.Atoi(sizeText)
	seconds, noAge := strconv.ParseInt(words[2], 10, 32)
	l := listed{name: words[3], size: size, sum: words[0], startSum: words[1], bare: words[2] == "bare"}
	l.resumable = l.bare || noAge == nil
	if noAge == nil {
		l.age = time.Duration(max(seconds, 0)) * time.Second
	}
	return l, err == nil && size >= 0
}

// listing is the files of a directory in the workspace. Its conversations are in order, the latest first.
type listing []listed

func (files listing) latest() (listed, bool) {
	for _, l := range files {
		if l.resumable {
			return l, true
		}
	}
	return listed{}, false
}

// movedError gives the path that the directory in the workspace has once its links are followed.
type movedError string

func (movedError) Error() string { return "the directory there keeps changing" }

// withStore calls use with the agent's store, and once more if the path there had a link in it.
func (p Pair) withStore(row agents.Agent, use func(store) error) error {
	dir, err := filepath.EvalSymlinks(p.Machine.Dir)
	if err != nil {
		return err
	}
	s := store{layout: layoutOf(row), row: row, here: dir, there: path.Clean(p.There)}
	s.path = filepath.Join(agentpath.Local(p.Machine, row.Folder)[0], row.Conversations.Folder, s.folder(dir))
	err = use(s)
	if moved, ok := errors.AsType[movedError](err); ok {
		s.there = string(moved)
		return use(s)
	}
	return err
}

// talk lists the files there, and the others that are named, and passes that to then.
// startSize is the number of bytes for each file's startSum.
func (p Pair) talk(ctx context.Context, s store, startSize int, others []string, then func(dialog.Dialog, listing) error) error {
	script := agentpath.Assign("folder", s.row.Folder) +
		"folder=$folder/" + shellword.Quote(path.Join(s.row.Conversations.Folder, s.folder(s.there))) + "\n" +
		"list_directory() { " + s.lister(s.there) + "; }\n" + filesScript
	place := p.Place
	place.Dirs = []string{s.there}
	return place.Run(ctx, script, append([]string{strconv.Itoa(startSize)}, others...), func(d dialog.Dialog) error {
		dir, err := d.Line()
		if err != nil {
			return err
		}
		if dir != s.there {
			return movedError(dir)
		}
		lines, err := d.Lines(maxFiles)
		if err != nil {
			return err
		}
		var files listing
		seen := map[string]bool{}
		for _, line := range lines {
			if l, ok := parseListed(line); ok && s.allows(l.name) && !seen[l.name] {
				l.resumable = l.resumable && s.id(l.name) != ""
				files, seen[l.name] = append(files, l), true
			}
		}
		return then(d, files)
	})
}

// relatives reads the files of this machine's that may be the same as the named one.
func (s store) relatives(name string) []file {
	entries, _ := os.ReadDir(filepath.Join(s.path, path.Dir(name)))
	var files []file
	for _, entry := range entries {
		if other := path.Join(path.Dir(name), entry.Name()); s.family(name, other) {
			if f, err := s.read(other); err == nil {
				files = append(files, f)
			}
		}
	}
	return files
}
