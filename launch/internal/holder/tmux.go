package holder

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/launch/internal/fault"
	"aid/sshhop"
)

var (
	//go:embed sessions.sh
	sessionsScript string
	//go:embed pane.sh
	paneScript string
	//go:embed tmux.conf
	tmuxConf string
)

// The exit statuses of sessions.sh.
const (
	statusExists  = 3
	statusNoTmux  = 4
	statusOldTmux = 5
)

// ErrExists means that another session has the name.
var ErrExists = errors.New("the name is taken")

// Tmux holds sessions at the far end of a hop.
type Tmux struct {
	Hop *sshhop.Hop
	// Where names the workspace in messages.
	Where string
	// Unset names what not even the tmux server may inherit.
	Unset []string

	// root is where the first List found the sessions. It depends on the login
	// environment, which a later connection may fail to read.
	root string
}

// command passes the script in the environment, to keep ps there readable.
func (t *Tmux) command(args ...string) sshhop.Command {
	return sshhop.Command{
		Argv:      append([]string{"sh", "-c", `eval "unset DL_SESSIONS; $DL_SESSIONS"`, "dl-sessions"}, args...),
		Env:       []string{"DL_SESSIONS=" + sessionsScript, "DL_ROOT=" + t.root},
		Unset:     t.Unset,
		Resumable: true,
	}
}

func (t *Tmux) run(ctx context.Context, cmd sshhop.Command) (string, error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.Timeout = &stdout, &stderr, 30*time.Second
	status, err := t.Hop.Run(ctx, cmd)
	const install = "install it there: apt install tmux, dnf install tmux or brew install tmux; or use --no-persist"
	switch {
	case err != nil:
		return "", err
	case status == 0:
		return stdout.String(), nil
	case status == statusExists:
		return "", ErrExists
	case status == statusNoTmux:
		return "", fault.New(fault.NoLaunch, "a persistent session needs tmux, and %s has none", t.Where).WithHint(install)
	case status == statusOldTmux:
		return "", fault.New(fault.NoLaunch, "a persistent session needs tmux 3.2 or newer, and that of %s is older", t.Where).
			WithHint(install)
	default:
		complaint, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return "", fault.New(fault.NoLaunch, "cannot keep sessions on %s: %q (status %d)", t.Where, complaint, status).
			WithHint("check that ~/.local/state there can be written to")
	}
}

// List returns the account's sessions, oldest first.
func (t *Tmux) List(ctx context.Context) ([]Session, error) {
	out, err := t.run(ctx, t.command("list"))
	if err != nil {
		return nil, err
	}
	t.root, out, _ = strings.Cut(out, "\n")
	var sessions []Session
	for lines := range slices.Chunk(strings.Split(out, "\n"), listLines) {
		if len(lines) == listLines {
			sessions = append(sessions, parse([listLines]string(lines)))
		}
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return a.Created.Compare(b.Created) })
	return sessions, nil
}

const listLines = 6

func parse(lines [listLines]string) Session {
	name, clients, record, identity, owner, status := lines[0], lines[1], lines[2], lines[3], lines[4], lines[5]
	s := Session{State: Running, Owner: owner, Attached: clients != "0" && clients != "gone"}
	if json.Unmarshal([]byte(record), &s.Record) != nil || s.Format != Format || s.ID == "" {
		return Session{Record: Record{Name: name}, State: Unknown}
	}
	_ = json.Unmarshal([]byte(identity), &s.Identity) // empty when there is none
	var err error
	if s.Status, err = strconv.Atoi(status); err == nil {
		s.State = Ended
	} else if clients == "gone" {
		s.State = Lost
	}
	return s
}

// text is empty unless there is a pane, so that the first one to attach is adopted.
func (id Identity) text() string {
	if id.Workspace == "" && id.Tab == "" && id.Pane == "" {
		return ""
	}
	text, _ := json.Marshal(id) // strings cannot fail
	return string(text)
}

// Create starts cmd as a new session, on a screen of the given size.
func (t *Tmux) Create(ctx context.Context, record Record, id Identity, cmd sshhop.Command, columns, rows int) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	// The command's terminal is tmux, but tmux's server is none of its business.
	cmd.Env = slices.DeleteFunc(slices.Clone(cmd.Env), func(entry string) bool { return strings.HasPrefix(entry, "TERM=") })
	cmd.Unset = slices.Concat(cmd.Unset, []string{"TMUX", "TMUX_PANE"})
	cmd.Dirs = []string{record.Dir}

	create := t.command("create", record.ID, record.Name, strconv.Itoa(columns), strconv.Itoa(rows))
	create.Env = append(create.Env, "DL_TMUX_CONF="+tmuxConf, "DL_PANE_SH="+paneScript)
	create.Stdin = strings.NewReader(fmt.Sprintf("%s\n%s\n%s", text, id.text(), t.Hop.Script(cmd)))
	_, err = t.run(ctx, create)
	return err
}

// Attach shows a session on the streams of terminal until the session ends or is
// taken over; List then tells which.
func (t *Tmux) Attach(ctx context.Context, a Attachment, terminal sshhop.Command) error {
	args := []string{"attach", a.Session.ID, a.Token}
	if a.Returning {
		args = append(args, a.Session.Owner)
	}
	cmd := t.command(args...)
	cmd.Env = slices.Concat(cmd.Env, terminal.Env, []string{"DL_IDENTITY=" + a.Identity.text()})
	cmd.TTY, cmd.Stdin, cmd.Stdout, cmd.Started = true, terminal.Stdin, terminal.Stdout, terminal.Started
	_, err := t.Hop.Run(ctx, cmd)
	return err
}

// Output writes what an ended session left on its screen and above it.
func (t *Tmux) Output(ctx context.Context, s Session, to io.Writer) error {
	out, err := t.run(ctx, t.command("output", s.ID))
	if err != nil {
		return err
	}
	var text bytes.Buffer
	for line := range strings.Lines(strings.TrimRight(out, " \n")) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	if strings.Contains(out, "\x1b[") {
		text.WriteString("\x1b[m")
	}
	_, err = text.WriteTo(to)
	return err
}

// Remove ends a session if it runs, and forgets it.
func (t *Tmux) Remove(ctx context.Context, s Session) error {
	_, err := t.run(ctx, t.command("remove", s.ID, s.Name))
	return err
}
