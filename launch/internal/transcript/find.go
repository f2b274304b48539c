package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"aid/agents"
)

// The files in a session's folder for an agent with an extension.
const (
	ExtensionFile = "dl-answer.js"
	pointerFile   = "conversation.v1"
)

// Host is what a Finder needs to know of a session and its processes.
type Host interface {
	// Processes lists the session's command and its descendants in the foreground, parents first.
	Processes() []int
	Getenv(pid int, name string) string
	OpenFiles(pid int) []string
	// Start is when the process started, as Linux gives it, or "".
	Start(pid int) string
	Screen() string
}

// Finder follows which conversation one session's agent is in. It is not safe for concurrent use.
type Finder struct {
	rules *agents.Record
	holds *regexp.Regexp // the rules' Holds
	host  Host
	// folder is the session's, and began a time before its command started.
	folder string
	began  time.Time

	// pid is the agent's process, once that is known, and pidFile its file in the folder home.
	pid           int
	pidFile, home string
	// lookedAt is the time of the last look. held has the conversations that were open then, by id,
	// and rest the agent's rests in the conversation with the id restIn.
	lookedAt time.Time
	held     map[string]*held
	rest     *rest
	restIn   string
	// opened is when the agent was seen to change to that conversation from another.
	opened time.Time
}

type held struct {
	Conversation
	subagent bool
	// used is when it was last opened or prompted, and seen when it was last recognised on the screen.
	used, seen time.Time
}

// NewFinder is called before the session's command starts. It puts the agent's extension, if it has one, in the session's folder.
func NewFinder(rules agents.Record, folder string, host Host) (*Finder, error) {
	f := &Finder{rules: &rules, host: host, folder: folder, began: time.Now().Add(-2 * time.Second)} // a file's time may be coarse
	f.holds = regexp.MustCompile(rules.Holds)                                                        // it is from the built-in table
	if rules.Extension == "" {
		return f, nil
	}
	pointer, _ := json.Marshal(filepath.Join(folder, pointerFile)) // a string cannot fail
	return f, os.WriteFile(filepath.Join(folder, ExtensionFile), []byte(strings.ReplaceAll(rules.Extension, agents.FileSlot, string(pointer))), 0o600)
}

// ErrUnnamed means that nothing names the agent's conversation, as before its start or after its end.
var ErrUnnamed = errors.New("the agent has not said which conversation it is in")

// Find returns the conversation that the agent is in.
func (f *Finder) Find() (Conversation, error) {
	if f.rules.Extension != "" {
		return f.byExtension()
	}
	look := f.byOpenFiles
	if f.rules.PIDFile.Path != "" {
		look = f.byPIDFile
	}
	if f.pid != 0 {
		if c, err := look(f.pid); !errors.Is(err, ErrUnnamed) {
			return c, err
		}
	}
	// An agent that this one has started comes after it, if at all.
	for _, pid := range f.host.Processes() {
		f.pidFile = ""
		if c, err := look(pid); !errors.Is(err, ErrUnnamed) {
			f.pid = pid
			return c, err
		}
	}
	f.pid = 0
	return Conversation{}, ErrUnnamed
}

func (f *Finder) byExtension() (Conversation, error) {
	text, err := os.ReadFile(filepath.Join(f.folder, pointerFile))
	if err != nil {
		return Conversation{}, ErrUnnamed
	}
	pointer := parseObject(text)
	if !pointer.has("path") {
		return Conversation{}, errors.New("the agent was told to keep none")
	}
	return Conversation{rules: f.rules, path: pointer.text("path"), leaf: pointer.text("leaf")}.Grown(), nil
}

func (f *Finder) byPIDFile(pid int) (Conversation, error) {
	rule := f.rules.PIDFile
	// An agent that is killed leaves the file, but its variables are gone.
	if f.pidFile == "" {
		f.home = f.locate(rule.Folder, pid)
		f.pidFile = filepath.Join(f.home, strings.ReplaceAll(rule.Path, "{pid}", strconv.Itoa(pid)))
	}
	now := time.Now()
	text, _ := os.ReadFile(f.pidFile) // without it there is no id
	about := parseObject(text)
	id, start := about.text(rule.ID), f.host.Start(pid)
	switch {
	// The file may be that of an earlier process with this id, or of one in another container.
	case id == "", modified(f.pidFile).Before(f.began), start != "" && about.has(rule.Start) && about.text(rule.Start) != start:
		return Conversation{}, ErrUnnamed
	case about.has(rule.Away):
		return Conversation{}, errors.New("the agent has moved its conversation to the background")
	}
	// The agent takes over all that a conversation has when it opens that.
	if id != f.restIn {
		if f.restIn != "" {
			f.opened = now
		}
		f.rest, f.restIn = nil, id
	}
	f.rest, f.lookedAt = f.rest.next(f.idleSince(about), f.lookedAt), now
	return Conversation{rules: f.rules, folder: f.home, path: fileOf(f.rules, f.home, id), rest: f.rest}.Grown(), nil
}

// idleSince returns since when the agent has done nothing in its conversation, by its PID file, or zero.
func (f *Finder) idleSince(about object) time.Time {
	rule := f.rules.PIDFile
	if !about.has(rule.Since) || !about.fits(agents.EntryRule{When: rule.Idle}) {
		return time.Time{}
	}
	since, prompted := time.UnixMilli(about.number(rule.Since)), time.UnixMilli(about.number(rule.Prompted))
	// A very quick turn leaves the status as it was.
	if prompted.After(since) {
		since = prompted.Add(lateStatus)
	}
	return latest(since, f.opened)
}

// locate resolves a location by a process's variables.
func (f *Finder) locate(location agents.Location, pid int) string {
	for _, choice := range location {
		first, rest, _ := strings.Cut(choice, "/")
		if first == "~" {
			first = "$HOME"
		}
		if value := f.host.Getenv(pid, first[1:]); value != "" {
			if !filepath.IsAbs(value) {
				value = filepath.Join(f.host.Getenv(pid, "PWD"), value)
			}
			return filepath.Join(value, rest)
		}
	}
	return ""
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

func (f *Finder) byOpenFiles(pid int) (Conversation, error) {
	open, now := map[string]*held{}, time.Now()
	for _, path := range f.host.OpenFiles(pid) {
		match := f.holds.FindStringSubmatch(path)
		if match == nil {
			continue
		}
		h := cmp.Or(open[match[2]], f.held[match[2]])
		if h == nil {
			h = &held{Conversation: Conversation{rules: f.rules, folder: match[1]}, used: latest(modified(path), f.lookedAt)}
		}
		// A lock is made anew when its conversation is opened again, which may be between two looks.
		if h.update(match[2]); filepath.Base(path) != filepath.Base(h.path) {
			h.used = latest(h.used, modified(path))
		}
		open[match[2]] = h
	}
	own := slices.DeleteFunc(slices.Collect(maps.Values(open)), func(h *held) bool { return h.subagent })
	if len(own) == 0 {
		return Conversation{}, ErrUnnamed
	}
	f.held, f.lookedAt = open, now
	slices.SortFunc(own, func(a, b *held) int { return b.used.Compare(a.used) })
	return f.shown(own).Conversation, nil
}

func (h *held) update(id string) {
	if h.path == "" {
		h.path = fileOf(h.rules, h.folder, id)
	}
	if grown := h.Grown(); grown != h.Conversation && !h.subagent {
		h.Conversation, h.subagent = grown, grown.header().has(h.rules.Subagent)
		h.used = latest(h.used, h.lastPrompt().time)
	}
}

// shown picks among an agent's open conversations, of which the first was used last. A return to one that is
// still open may leave no trace in any file until its next prompt, so only the screen reveals that.
func (f *Finder) shown(own []*held) *held {
	if len(own) == 1 || own[0].Last().Outcome != Replied {
		return own[0]
	}
	screen := letters(f.host.Screen())
	if i := slices.IndexFunc(own, func(h *held) bool { return h.isOn(screen) }); i >= 0 {
		own[i].seen = f.lookedAt
		return own[i]
	}
	// A dialog covers the conversation, or the agent is ending.
	return slices.MaxFunc(own, func(a, b *held) int { return latest(a.used, a.seen).Compare(latest(b.used, b.seen)) })
}

// isOn reports whether the letters of a screen show the latest turn: a line of it that is too long
// to be there by chance, or else all of its lines. Markdown may keep any one line from showing as it is.
func (h *held) isOn(screen string) bool {
	const telling, enough = 20, 60
	var found, missing bool
	for line := range strings.Lines(h.lastPrompt().text + "\n" + h.Last().Text) {
		end := letters(line)
		switch end = end[max(len(end)-enough, 0):]; {
		case !strings.Contains(screen, end):
			missing = true
		case len(end) >= telling:
			return true
		case end != "":
			found = true
		}
	}
	return found && !missing
}

func letters(text string) string {
	return keep(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
