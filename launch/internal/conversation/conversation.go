// Package conversation takes an agent's conversations to a directory of a workspace, and back.
//
// Start with [Pair.Send], [Pair.Fetch] and [Archive.Save]. A conversation is a file that only grows, so
// one side lacks nothing, or lacks the end, or the two have parted. Only the end is sent,
// and two that have parted are both kept. Nothing is added to a file that an agent has
// open, since it would go on from its own last message and hide what was added. Times
// are compared only as ages, each by its own machine's clock.
package conversation

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
)

const (
	// maxBytes bounds all that one Send or Fetch moves for an agent.
	maxBytes = 256 << 20
	maxFiles = 5000
)

var errTooLarge = fmt.Errorf("it has more than %d MiB", maxBytes>>20)

// Pair is a directory of this machine's and its counterpart in a workspace.
type Pair struct {
	// Machine has this machine's environment. Its Dir is the directory here.
	Machine localhost.Machine
	// There is the absolute path of the directory in the workspace.
	There string
	// Runner reaches the workspace. Its Dirs are not used. Its Env matters if it moves an agent's folder.
	Runner remote.HopRunner

	// wanted, unless it is nil, holds up a fetch once the files there are listed. If it returns false, nothing is fetched.
	wanted func() bool
}

// layout is one of the ways in which agents store conversations. A name is a path
// inside the folder that it gives.
type layout interface {
	// recorded is how the agent spells a real path on a system, which is named as by uname or by GOOS.
	recorded(dir, system string) string
	// folder is where the conversations of dir are, inside the agent's conversation folder.
	folder(dir string) string
	// lister is the call of the function in files.sh that lists the files of dir.
	lister(dir string) string
	// finder is the call of the function in files.sh that names the subdirectories of dir that have conversations.
	finder(dir string) string
	// running is the folder, inside the agent's, in which each running agent keeps a PID.json
	// that names its conversation. It is "" if there is none.
	running() string
	// messages returns a conversation up to the end of its last message. What follows is only bookkeeping.
	messages(data content) content
	// id returns the id in a conversation's name, or "" for any other name.
	id(name string) string
	// allows reports whether a workspace may send a file of this name.
	allows(name string) bool
	// family reports whether two names may be those of one conversation.
	family(a, b string) bool
	// rename returns a new name in the family for data, or "" if files cannot be renamed.
	rename(name string, data content) string
	// directories gives the directories that a conversation records, if a folder may hold those of several.
	directories(data content) iter.Seq[string]
	// label returns the line that gives a conversation to dir, or nothing. See owner.go.
	label(name, dir string) content

	// latest returns the latest conversation of s, as it must be stored there. It is nil if there is none.
	latest(s store) (*outgoing, error)
	// accepts reports whether a file that has come back may be stored.
	accepts(s store, data content) bool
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

// store is one agent's conversations for a Pair. Both directories are spelt as the agent on that side records them.
type store struct {
	layout
	row agents.Agent
	// path is the folder on this machine, which may not exist yet.
	path        string
	here, there string
	// agentFolder is the agent's whole folder on this machine.
	agentFolder string
}

type file struct {
	name string
	data content
	// labelled means that on disk the label for the directory here follows data.
	labelled bool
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

// read returns a file of this machine's, less a last line of JSON that is still being written, and less its label.
func (s store) read(name string) (file, error) {
	f, err := os.OpenFile(filepath.Join(s.path, name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return file{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return file{}, err
	}
	if !info.Mode().IsRegular() {
		return file{}, fmt.Errorf("%s is not a file", name)
	}
	data, label := wholeLines(name, onDisk(f.Name(), int(info.Size()))), s.label(name, s.here)
	if end := data.size() - label.size(); label != nil && data.after(end).hasPrefix(label) {
		return file{name, data.slice(0, end), true}, nil
	}
	return file{name: name, data: data}, nil
}

func wholeLines(name string, data content) content {
	if path.Ext(name) != ".jsonl" {
		return data
	}
	return data.slice(0, data.lineStart(data.size()))
}

// movedError gives the path that the directory in the workspace has for the agent there.
type movedError string

func (movedError) Error() string { return "the directory there keeps changing" }

// withStore calls use with the agent's store, and once more if the agent there spells the path otherwise.
func (p Pair) withStore(row agents.Agent, use func(store) error) error {
	dir, err := filename.Real(p.Machine.Dir)
	if err != nil {
		return err
	}
	dir = layoutOf(row).recorded(dir, runtime.GOOS)
	s := store{layout: layoutOf(row), row: row, here: dir, there: path.Clean(p.There)}
	s.agentFolder = agentpath.Local(p.Machine, row.Folder)[0]
	s.path = filepath.Join(s.agentFolder, row.Conversations.Folder, s.folder(dir))
	err = use(s)
	if moved, ok := errors.AsType[movedError](err); ok {
		s.there = string(moved)
		return use(s)
	}
	return err
}

// relatives returns the files of the directory here that may be the same as the named one.
func (s store) relatives(name string) []file {
	entries, _ := os.ReadDir(filepath.Join(s.path, path.Dir(name)))
	var files []file
	for _, entry := range entries {
		if other := path.Join(path.Dir(name), entry.Name()); s.family(name, other) {
			if f, err := s.read(other); err == nil && s.owns(f) {
				files = append(files, f)
			}
		}
	}
	return files
}

// knows reports whether this machine has every message of a file of the workspace's.
func (s store) knows(l listed) bool {
	return slices.ContainsFunc(s.relatives(l.name), func(f file) bool { return l.messagesSum.starts(f.data) })
}

// openHere returns the ids of the conversations that the agent has open on this machine.
func (s store) openHere() (ids []string) {
	if s.running() == "" {
		return nil
	}
	folder := filepath.Join(s.agentFolder, s.running())
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if path.Ext(entry.Name()) != ".json" {
			continue
		}
		var running struct {
			PID int    `json:"pid"`
			ID  string `json:"sessionId"`
		}
		data, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		// An agent that was killed leaves its file behind.
		if json.Unmarshal(data, &running) == nil && running.PID > 0 && running.ID != "" && syscall.Kill(running.PID, 0) == nil {
			ids = append(ids, running.ID)
		}
	}
	return ids
}
