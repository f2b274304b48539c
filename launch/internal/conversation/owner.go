package conversation

import (
	"encoding/json"
	"iter"
	"slices"
)

// In [projects], directories whose names differ only outside the ASCII letters and digits share
// a folder. The agent tells their conversations apart by the directory that each records: that
// of its last "relocated" line, or else its first cwd. It offers one from another machine to
// all of them. So dl ends a conversation that it moves with a label: a "relocated" line that
// names its directory on that side.
//
// While a label is a file's last line, it is no part of the conversation. It is not sent, and
// it is written again after whatever dl adds. Once the agent has written after it, it is a line
// like any other.

const relocatedStart = `{"type":"relocated"`

type relocation struct {
	Type string `json:"type"`
	ID   string `json:"sessionId"`
	Dir  string `json:"relocatedCwd"`
}

func (l projects) label(name, dir string) content {
	if l.id(name) == "" {
		return nil
	}
	return inMemory(jsonLine(relocation{"relocated", l.id(name), dir}))
}

// maxDirField bounds the spelling of a directory.
const maxDirField = 8192

// directories starts with the one that the agent goes by, which files.sh also reports.
// The others place a conversation that came without a label and has gone on since.
func (projects) directories(data content) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range data.linesBackward(relocatedStart) {
			var r relocation
			if json.Unmarshal(line, &r) == nil && r.Type == "relocated" {
				if !yield(r.Dir) {
					return
				}
				break
			}
		}
		const key = `"cwd":`
		for at := range data.forward(key + `"`) {
			var dir string
			if json.NewDecoder(data.slice(at+len(key), at+maxDirField).reader()).Decode(&dir) == nil && !yield(dir) {
				return
			}
		}
	}
}

// ofAnother reports whether a conversation that records these directories belongs to
// another one that shares the folder of dir.
func (s store) ofAnother(recorded iter.Seq[string], dir string) bool {
	for other := range recorded {
		if s.folder(other) == s.folder(dir) {
			return other != dir
		}
	}
	return false
}

// owns reports whether a file of this machine's belongs to the directory here.
func (s store) owns(f file) bool {
	return f.labelled || s.id(f.name) == "" || !s.ofAnother(s.directories(f.data), s.here)
}

// ownsThere reports whether a conversation that records dir belongs to the directory there.
// One that was sent without a label still records the directory here that it came from.
func (s store) ownsThere(dir string) bool {
	recorded := slices.Values([]string{dir})
	return dir == s.there || !s.ofAnother(recorded, s.there) && !s.ofAnother(recorded, s.here)
}

// labelFor returns the label with which data must be stored for dir. It is empty if none is needed.
func (s store) labelFor(name string, data content, dir string) content {
	if s.id(name) != "" {
		for recorded := range s.directories(data) {
			if recorded != dir {
				return s.label(name, dir)
			}
			break
		}
	}
	return nil
}
