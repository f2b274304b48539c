package shell

import (
	"bytes"
	"crypto/rand"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Note is a message from a script, set among the command's output.
type Note struct {
	Kind NoteKind
	Args []int
}

// NoteKind is the first word of a Note.
type NoteKind string

// The first note of a launch is Start, or says why nothing was started.
const (
	Start     NoteKind = "start"     // the pids of the command, its supervisor and the server
	Taken     NoteKind = "taken"     // another copy of the script holds the claim
	Unclaimed NoteKind = "unclaimed" // the claim could not be written
	Stale     NoteKind = "stale"     // a start-up file has changed since the login was read
	NoDir     NoteKind = "nodir"     // the index of the directory
	Declined  NoteKind = "declined"  // the launch's own code has called hop_decline
	NotFound  NoteKind = "notfound"
	NoExec    NoteKind = "noexec"
	Stop      NoteKind = "stop" // the command is suspended until a line is sent
	Exit      NoteKind = "exit" // the status
)

// Arg returns the i-th number of the note, or 0.
func (n Note) Arg(i int) int {
	if i < len(n.Args) {
		return n.Args[i]
	}
	return 0
}

// Nonce tells one session's notes from any output, that of a nested dl included.
type Nonce string

// NewNonce returns a Nonce that no output will hold by chance.
func NewNonce() Nonce { return Nonce(rand.Text()[:16]) }

// A note stands between two record separators, which terminals ignore.
const fence = '\036'

// maxNote is longer than any note, so that output which only begins like one is not held for ever.
const maxNote = 96

// Splitter is a writer that takes the notes out of a stream.
type Splitter struct {
	prefix []byte
	out    io.Writer
	onNote func(Note)

	mu    sync.Mutex
	held  []byte
	timer *time.Timer
}

// NewSplitter returns a Splitter that passes all other bytes to out, in order.
func NewSplitter(nonce Nonce, out io.Writer, onNote func(Note)) *Splitter {
	return &Splitter{prefix: append([]byte{fence}, nonce...), out: out, onNote: onNote}
}

func (s *Splitter) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data := p
	if s.held != nil {
		s.timer.Stop()
		data, s.held = slices.Concat(s.held, p), nil
	}
	for len(data) > 0 {
		start, end := s.find(data)
		if start > 0 {
			if _, err := s.out.Write(data[:start]); err != nil {
				return 0, err
			}
		}
		if end < 0 {
			s.hold(data[start:])
			break
		}
		s.onNote(parseNote(data[start+len(s.prefix) : end]))
		data = data[end+1:]
	}
	return len(p), nil
}

// find returns where the next note starts, and where it ends or else -1.
func (s *Splitter) find(data []byte) (start, end int) {
	for from := 0; ; from = start + 1 {
		i := bytes.IndexByte(data[from:], fence)
		if i < 0 {
			return len(data), -1
		}
		start = from + i
		rest := data[start:]
		if bytes.HasPrefix(s.prefix, rest) {
			return start, -1
		}
		if !bytes.HasPrefix(rest, s.prefix) {
			continue
		}
		if i := bytes.IndexByte(rest[1:min(len(rest), maxNote)], fence); i >= 0 {
			return start, start + 1 + i
		}
		if len(rest) < maxNote {
			return start, -1
		}
	}
}

func (s *Splitter) hold(data []byte) {
	if len(data) == 0 {
		return
	}
	s.held = bytes.Clone(data)
	s.timer = time.AfterFunc(holdFor, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		// A few bytes may match the nonce by chance, and be the command's own output.
		// A longer match is a note whose rest is still on its way.
		if len(s.held) <= 4 {
			s.release()
		}
	})
}

// Flush passes on whatever is held back. Call it at the end of the stream.
func (s *Splitter) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release()
}

func (s *Splitter) release() {
	if s.held != nil {
		s.timer.Stop()
		_, _ = s.out.Write(s.held) // out reports its own failures
		s.held = nil
	}
}

func parseNote(text []byte) Note {
	words := strings.Split(string(text), " ")
	note := Note{Kind: NoteKind(words[0])}
	for _, word := range words[1:] {
		n, _ := strconv.Atoi(word) // a missing number reads as 0
		note.Args = append(note.Args, n)
	}
	return note
}
