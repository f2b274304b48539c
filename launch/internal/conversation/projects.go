package conversation

import (
	"crypto/sha256"
	"fmt"
	"io"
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

	"aid/launch/internal/agentpath"
	"aid/sshhop/shellword"
)

// projects is [agents.Projects], claude's layout. A conversation is ID.jsonl, with side
// files under ID. The agent goes by the file's name and time, and not by the id that
// its lines have, so a file moves as it is, but for the label that owner.go describes.
type projects struct{}

const uuidPattern = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`

// The folder also holds the agent's memory, which it reads as instructions. That is never moved.
var projectName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + uuidPattern + `(?:\.jsonl|/(?:subagents|tool-results)(?:/[\w][\w.-]{0,127}){1,4})$`)
})

// maxSlug is the length past which a folder's name is cut, and given a hash.
const maxSlug = 200

func (projects) recorded(dir, system string) string { return agentpath.Composed(dir, system) }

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

func (projects) lister(dir string) string {
	return "list_projects " + shellword.Quote(eitherField(cwdField(dir)))
}

func (l projects) finder(dir string) string {
	return "find_in_projects " + shellword.Quote(l.folder(dir)) + " " + shellword.Quote(cwdBelow(dir))
}

func (projects) running() string { return "sessions" }

// messages drops the lines that the agent adds as it ends, such as its costs. last_message, in common.sh, looks for the same two texts.
func (projects) messages(data content) content {
	last := data.last(`"type":"user"`)
	if later := data.after(last + 1).last(`"type":"assistant"`); later >= 0 {
		last += 1 + later
	}
	if last < 0 {
		return nil
	}
	return data.slice(0, data.lineEnd(last))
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

func (l projects) rename(name string, data content) string {
	if l.id(name) == "" {
		return ""
	}
	sum := sha256.New()
	_, _ = io.Copy(sum, data.reader()) // storing it reports a failure
	return fmt.Sprintf("%s%x.jsonl", name[:familyLength], sum.Sum(nil)[:6])
}

func (l projects) latest(s store) (*outgoing, error) {
	for _, c := range s.conversations() {
		main, err := s.read(c.name)
		if err != nil {
			return nil, err
		}
		// One that was only opened and closed cannot be resumed.
		if l.messages(main.data).size() == 0 || !s.owns(main) {
			continue
		}
		out := &outgoing{main: main, modified: c.modified}
		_ = fs.WalkDir(os.DirFS(s.path), l.id(c.name), func(name string, _ fs.DirEntry, _ error) error {
			if l.allows(name) && len(out.sides) < maxSides {
				if side, err := s.read(name); err == nil && side.data.size() > 0 {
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

func (projects) accepts(store, content) bool { return true }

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
