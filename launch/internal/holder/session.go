package holder

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"aid/launch/internal/activity"
)

// The formats of a Record and of the folder around it. A dl that predates named
// holders would find such a holder's session dead, and delete it. It leaves a
// newer format alone, so a record that names its holder has one.
const (
	formatUnnamed = 1
	formatNamed   = 2
)

// Record is what a session was started as. It holds no variable's value.
type Record struct {
	// Holder is the name of the session's holder. See [Set.Of] for an empty one.
	Holder string `json:"holder,omitempty"`

	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Dir     string    `json:"dir"`
	Branch  string    `json:"branch,omitempty"`
	// Origin is nil in a record that an earlier dl wrote.
	Origin *Origin `json:"origin,omitempty"`
	// Agent is the name of a row of the agent table, or empty for a plain command.
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
	Yolo  bool   `json:"yolo,omitempty"`
	// Args and Variables are digests: of the command or the agent's own
	// arguments, and of each NAME=value that the command was given.
	Args      string   `json:"args"`
	Variables []string `json:"variables"`
	// Notifies means that the holder has a notify line.
	Notifies bool `json:"notifies,omitempty"`
	// GitHosts are the hosts for which git in the session asks dl. They grant nothing.
	GitHosts []string `json:"git_hosts,omitempty"`
}

// Origin is how the line that started a session named its directory.
type Origin struct {
	// Dir is the workspace's own directory, and Cwd that of --cwd. Either may be empty.
	Dir string `json:"dir,omitempty"`
	Cwd string `json:"cwd,omitempty"`
}

// NewRecord returns a Record with an id of its own.
func NewRecord() Record {
	return Record{ID: strings.ToLower(rand.Text()[:8]), Created: time.Now().UTC().Truncate(time.Second)}
}

// storedRecord is a Record as the session's folder has it.
type storedRecord struct {
	Format int `json:"format"`
	Record
}

func (r *Record) format() int {
	if r.Holder == "" {
		return formatUnnamed
	}
	return formatNamed
}

// Line is the record as it is stored: one line of JSON, with its format.
func (r *Record) Line() (string, error) { return encode(storedRecord{r.format(), *r}) }

// lineStart returns how the Line starts for every record with this Holder.
func lineStart(holder string) string {
	line, _ := (&Record{Holder: holder}).Line() // strings cannot fail
	start, _, _ := strings.Cut(line, `"id":`)
	return start
}

func encode[T storedRecord | string](value T) (string, error) {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false) // the scripts of earlier releases read the directory, and decode no escapes
	err := encoder.Encode(value)
	return strings.TrimSuffix(line.String(), "\n"), err
}

// lineParts returns the Line in three parts, between which belong the name and the directory.
func (r *Record) lineParts() (parts [3]string, err error) {
	const gap = "@gap@" // no field before those two can hold it
	blank := *r
	blank.Name, blank.Dir = gap, gap
	line, err := blank.Line()
	copy(parts[:], strings.SplitN(line, gap, len(parts)))
	return parts, err
}

// inJSON is text as it stands between the quotes in a Line.
func inJSON(text string) string {
	quoted, _ := encode(text) // a string cannot fail
	return quoted[1 : len(quoted)-1]
}

// ParseRecord reads a Line. It fails for one that is damaged or of a newer format.
func ParseRecord(line string) (_ Record, ok bool) {
	var stored storedRecord
	err := json.Unmarshal([]byte(line), &stored)
	return stored.Record, err == nil && stored.Format == stored.format() && stored.ID != ""
}

// Digest hashes words, so that a later command line can be compared with this
// session's. The id salts it, so that two sessions cannot be compared.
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

// Line is the identity as it is stored. It is empty unless there is a pane, so
// that the session adopts the first pane to attach.
func (id Identity) Line() string {
	if id.Workspace == "" && id.Tab == "" && id.Pane == "" {
		return ""
	}
	text, _ := json.Marshal(id) // strings cannot fail
	return string(text)
}

// State is where a session stands.
type State string

// The states.
const (
	Running State = "running"
	Ended   State = "ended"
	// Lost means that the holder died without a status, as when the host restarts.
	Lost State = "lost"
	// Unknown is for a record that is damaged, of a newer format, or of a holder
	// that this dl does not have.
	Unknown State = "unknown"
)

// Session is a Record as it stands now.
type Session struct {
	Record
	// HeldBy is the name of its holder, unless State is Unknown.
	HeldBy   string
	State    State
	Status   int // once Ended
	Attached bool
	Identity Identity
	// Owner is the token of the newest attach.
	Owner string
	// NotifyError says why the latest run of the notify line failed, if it did.
	NotifyError string
	// Borrows means that it was started with a forwarded ssh-agent, which later connections can replace.
	Borrows bool

	// Only a Survey gives the rest. A Polled holder gives Shown, and any other Doing.
	Doing    activity.State
	Shown    activity.View
	Checkout Checkout
	// Change is the kind of change that brought Doing about. Only a Follow gives it, and not for an older holder.
	Change activity.Kind
	// lacksDirLink means that an earlier dl started the session, and made no dirLink.
	lacksDirLink bool
	// removed means that a removal has begun.
	removed bool
}
