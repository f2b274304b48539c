package conversation

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"aid/launch/internal/localhost"
	"aid/sshhop/shellword"
)

// rollouts is [agents.Rollouts], codex's layout. A file records its directory and its
// permissions, and a fork refers to its parent by a byte offset, so no line can be changed.
//
// Files therefore move as they are, and each side continues in a [bridge]: a small fork
// that has that side's directory. So each file is written on one side only.
type rollouts struct{}

var rolloutName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{4}/\d\d/\d\d/rollout-[\dT-]{19}-(` + uuidPattern + `)\.jsonl$`)
})

func (rollouts) recorded(dir, _ string) string { return dir }

func (rollouts) folder(string) string { return "" }

func (rollouts) lister(dir string) string {
	return "list_rollouts " + shellword.Quote(cwdField(dir))
}

func (rollouts) finder(dir string) string {
	return "find_in_rollouts " + shellword.Quote(cwdBelow(dir))
}

func (rollouts) running() string { return "" }

func (rollouts) messages(data content) content { return data }

func (l rollouts) allows(name string) bool { return l.id(name) != "" }

func (rollouts) id(name string) string {
	if match := rolloutName().FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

func (rollouts) family(a, b string) bool       { return a == b }
func (rollouts) rename(string, content) string { return "" }

// A file is listed only for the directory in its first line, so it needs no label.
func (rollouts) directories(content) iter.Seq[string] { return func(func(string) bool) {} }
func (rollouts) label(string, string) content         { return nil }

// header is the payload of a file's first line.
type header struct {
	ID         string          `json:"id"`
	SessionID  string          `json:"session_id"`
	Timestamp  string          `json:"timestamp"`
	Cwd        string          `json:"cwd"`
	Originator string          `json:"originator"`
	Version    string          `json:"cli_version"`
	Source     json.RawMessage `json:"source"`
	Provider   string          `json:"model_provider"`
	// HistoryMode is "paginated" if a fork can refer to the file.
	HistoryMode string `json:"history_mode,omitempty"`
	ForkedFrom  string `json:"forked_from_id,omitempty"`
	ForkedAt    int    `json:"forked_from_ordinal_exclusive,omitempty"`
	Base        *base  `json:"history_base,omitempty"`
}

// base is the part of another file that a fork starts with.
type base struct {
	ID      string `json:"thread_id"`
	Ordinal int    `json:"end_ordinal_exclusive"`
	Offset  int    `json:"end_byte_offset"`
}

// record is a line of a file.
type record[T any] struct {
	Timestamp string `json:"timestamp"`
	Ordinal   *int   `json:"ordinal,omitempty"`
	Type      string `json:"type"`
	Payload   T      `json:"payload"`
}

// headerOf returns the zero value unless f starts with a header.
func headerOf(f file) header {
	start := f.data.slice(0, maxRecord)
	line := start.slice(0, start.lineEnd(0)).load()
	var first record[header]
	if json.Unmarshal(line, &first) != nil || first.Type != "session_meta" {
		return header{}
	}
	return first.Payload
}

// latestHere returns the latest of all that belongs to the directory here, and not to a subagent.
func (rollouts) latestHere(s store, all []dated) (dated, bool) {
	for _, c := range all {
		f := file{data: onDisk(filepath.Join(s.path, c.name), maxRecord)}
		if h := headerOf(f); h.Cwd == s.here && !bytes.HasPrefix(h.Source, []byte("{")) {
			return c, true
		}
	}
	return dated{}, false
}

// chain returns a file and those that it goes on from, the oldest first.
func (l rollouts) chain(s store, all []dated, name string) ([]file, error) {
	var chain []file
	for needed := 0; ; {
		f, err := s.read(name)
		if err != nil {
			return nil, err
		}
		h := headerOf(f)
		if h.ID != l.id(name) || f.data.size() < needed || slices.ContainsFunc(chain, func(f file) bool { return f.name == name }) {
			return nil, fmt.Errorf("%s is damaged", name)
		}
		chain = slices.Insert(chain, 0, f)
		if h.Base == nil {
			return chain, nil
		}
		i := slices.IndexFunc(all, func(c dated) bool { return l.id(c.name) == h.Base.ID })
		if i < 0 {
			return nil, fmt.Errorf("%s goes on from a conversation that this machine lacks, %.36q", name, h.Base.ID)
		}
		name, needed = all[i].name, h.Base.Offset
	}
}

func (l rollouts) latest(s store) (*outgoing, error) {
	all := s.conversations()
	latest, found := l.latestHere(s, all)
	if !found {
		return nil, nil
	}
	chain, err := l.chain(s, all, latest.name)
	if err != nil {
		return nil, err
	}
	if len(chain) > 1 && isBare(chain[len(chain)-1]) {
		chain = chain[:len(chain)-1]
	}
	out, last := &outgoing{modified: latest.modified}, chain[len(chain)-1]
	if headerOf(last).Cwd == s.there {
		out.main, out.bases = last, chain[:len(chain)-1]
		return out, nil
	}
	out.main, out.byName = bridge(chain, s.there, file{}), true
	if headerOf(out.main).Base != nil {
		out.bases = chain
	}
	return out, nil
}

// accepts takes only a file that names the directory there, so that the agent here does not list it as one of its own.
func (rollouts) accepts(s store, data content) bool { return headerOf(file{data: data}).Cwd == s.there }

func (l rollouts) adopt(s store, name string, _ bool) (string, error) {
	all := s.conversations()
	chain, err := l.chain(s, all, name)
	if err != nil || isBare(chain[len(chain)-1]) {
		return "", err
	}
	var mine file
	if latest, found := l.latestHere(s, all); found && s.here != s.there {
		mine, _ = s.read(latest.name) // without it, the bridge has the strictest settings
	}
	b := bridge(chain, s.here, mine)
	if localhost.Exists(filepath.Join(s.path, b.name)) {
		return "", nil
	}
	return b.name, s.extend(b.name, 0, b.data)
}

// jsonLine spells a value as codex does, with no escapes for HTML.
func jsonLine[T any](value T) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // every value is of a plain type, or has been decoded
	return line.Bytes()
}
