package conversation

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"aid/launch/internal/shellword"
)

// projects is [agents.Projects], claude's layout. A conversation is ID.jsonl, with side
// files under ID. The agent goes by the file's name and time, and not by the id or the
// directory that its lines have, so a file moves as it is.
type projects struct{}

const uuidPattern = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`

// The folder also holds the agent's memory, which it reads as instructions. That is never moved.
var projectName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + uuidPattern + `(?:\.jsonl|/(?:subagents|tool-results)(?:/[\w][\w.-]{0,127}){1,4})$`)
})

// maxSlug is the length past which a folder's name is cut, and given a hash.
const maxSlug = 200

// folder follows the agent, which is written in JavaScript and so counts UTF-16 units.
func (projects) folder(dir string) string {
	var slug []byte
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		hash = hash*31 + int32(unit)
		if lower := unit | 0x20; (lower < 'a' || lower > 'z') && (unit < '0' || unit > '9') {
			unit = '-'
		}
		slug = append(slug, byte(unit))
	}
	if len(slug) <= maxSlug {
		return string(slug)
	}
	return string(slug[:maxSlug]) + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

func (projects) lister(string) string { return "list_projects" }

func (l projects) finder(dir string) string {
	return "find_in_projects " + shellword.Quote(l.folder(dir)) + " " + shellword.Quote(cwdBelow(dir))
}

func (projects) running() string { return "sessions" }

// messages drops the lines that the agent adds as it ends, such as its costs. files.sh looks for the same two texts.
func (projects) messages(data []byte) []byte {
	last := max(bytes.LastIndex(data, []byte(`"type":"user"`)), bytes.LastIndex(data, []byte(`"type":"assistant"`)))
	if last < 0 {
		return nil
	}
	return data[:last+bytes.IndexByte(data[last:], '\n')+1]
}

func (projects) allows(name string) bool { return projectName().MatchString(name) }

func (l projects) id(name string) string {
	if !l.allows(name) || strings.Contains(name, "/") {
		return ""
	}
	return strings.TrimSuffix(name, ".jsonl")
}

// familyLength is how much of its id a renamed conversation keeps: all but the last group.
const familyLength = 24

func (l projects) family(a, b string) bool {
	return a == b || l.id(a) != "" && l.id(b) != "" && a[:familyLength] == b[:familyLength]
}

func (l projects) rename(name string, data []byte) string {
	if l.id(name) == "" {
		return ""
	}
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%s%x.jsonl", name[:familyLength], sum[:6])
}

func (l projects) latest(s store) (*outgoing, error) {
	for _, c := range s.conversations() {
		main, err := s.read(c.name)
		if err != nil {
			return nil, err
		}
		if len(l.messages(main.data)) == 0 {
			continue // it was opened and closed, and cannot be resumed
		}
		out := &outgoing{main: main, modified: c.modified}
		_ = fs.WalkDir(os.DirFS(s.path), l.id(c.name), func(name string, _ fs.DirEntry, _ error) error {
			if l.allows(name) && len(out.sides) < maxSides {
				if side, err := s.read(name); err == nil && len(side.data) > 0 {
					out.sides = append(out.sides, side)
				}
			}
			return nil
		})
		return out, nil
	}
	return nil, nil
}

// maxSides is how many side files go with a conversation. files.sh has the same number.
const maxSides = 40

func (projects) accepts(store, []byte) bool { return true }

func (projects) adopt(s store, name string, grown bool) (string, error) {
	if !grown {
		return "", nil
	}
	return name, os.Chtimes(filepath.Join(s.path, name), time.Now(), time.Now())
}

// dated is a conversation of this machine's.
type dated struct {
	name     string
	modified time.Time
}

// conversations lists those in the store's folder, the latest first.
func (s store) conversations() []dated {
	var found []dated
	_ = fs.WalkDir(os.DirFS(s.path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && s.id(name) != "" {
			if info, err := entry.Info(); err == nil {
				found = append(found, dated{name, info.ModTime()})
			}
		}
		return nil
	})
	slices.SortStableFunc(found, func(a, b dated) int { return b.modified.Compare(a.modified) })
	return found
}
