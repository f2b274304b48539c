// Package holder keeps commands running in a workspace while nobody is connected.
// It uses tmux, with one private server a session, so that no session can
// inherit anything from another.
package holder

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
)

// Format is the version of a Record and of the folder around it.
const Format = 1

// Record is what a session was started as. It holds no variable's value.
type Record struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Dir     string    `json:"dir"`
	Branch  string    `json:"branch,omitempty"`
	// Agent is the name of a row of the agent table, or empty for a plain command.
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
	Yolo  bool   `json:"yolo,omitempty"`
	// Args and Variables are digests: of the command or the agent's own
	// arguments, and of each NAME=value that the command was given.
	Args      string   `json:"args"`
	Variables []string `json:"variables"`
}

// NewRecord returns a Record with an id of its own.
func NewRecord() Record {
	return Record{Format: Format, ID: strings.ToLower(rand.Text()[:8]), Created: time.Now().UTC().Truncate(time.Second)}
}

// Digest lets a later line be compared with this session's, and with no other's.
func (r *Record) Digest(words ...string) string {
	sum := sha256.Sum256([]byte(r.ID + "\x00" + strings.Join(words, "\x00")))
	return hex.EncodeToString(sum[:12])
}

// In reports whether the session was started in dir. JSON has mended any invalid
// UTF-8 in the record, byte by byte, as a conversion to runes does.
func (r *Record) In(dir string) bool { return string([]rune(r.Dir)) == string([]rune(dir)) }

// Identity is the session manager's pane that a session belongs to.
type Identity struct {
	Agent     string `json:"agent,omitempty"`
	Workspace string `json:"workspace_id,omitempty"`
	Tab       string `json:"tab_id,omitempty"`
	Pane      string `json:"pane_id,omitempty"`
}

// State is where a session stands.
type State string

// The states.
const (
	Running State = "running"
	Ended   State = "ended"
	// Lost means that the holder died without a status, as when the host restarts.
	Lost State = "lost"
	// Unknown is for a record that is damaged or of a newer format.
	Unknown State = "unknown"
)

// Session is a Record as it stands now.
type Session struct {
	Record
	State    State
	Status   int // once Ended
	Attached bool
	Identity Identity
	// Owner is the token of the newest attach.
	Owner string
}

// Attachment is one dl's hold on a session, through any number of drops.
type Attachment struct {
	Session  Session
	Token    string
	Identity Identity
	// Returning yields to a newer attach instead of taking the session over.
	Returning bool
}
