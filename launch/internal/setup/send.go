package setup

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"aid/launch/internal/agentpath"
	"aid/launch/internal/fault"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
	"aid/launch/internal/state"
	"aid/sshhop"
	"aid/sshhop/shlib"
)

var (
	//go:embed check.sh
	checkScript string
	//go:embed sync.sh
	syncScript string
)

// UI is how a Sender reports.
type UI interface {
	Warn(msg string)
	Note(msg string)
	Progress(msg string) (done func())
}

// Sender sees that a workspace has the Set. Start with [Sender.Begin].
//
// This machine remembers what it last sent to each account, and sends a changed set
// before the launch. An unchanged one is checked there, at no cost in round trips.
type Sender struct {
	Set     *Set
	Machine localhost.Machine
	Hop     *sshhop.Hop
	// Account identifies the workspace's account, and Label names it to the user.
	Account, Label string
	// Continues says that the agent is to continue a conversation.
	Continues bool
	UI        UI
}

// memory is what this machine remembers of one account and agent.
type memory struct {
	Digest string `json:"digest"`
	// Skipped is the digest of the list of what was left out, which the user has seen.
	Skipped string `json:"skipped,omitempty"`
	outcome
}

// prelude is shell code that finds the agent's folder, and defines the functions of check.sh.
func (s Sender) prelude() string {
	return agentpath.Assign("dl_folder", s.Set.row.Folder) + shlib.Compact(checkScript)
}

// sync runs sync.sh where cmd would run.
func (s Sender) sync(ctx context.Context, cmd sshhop.Command) (d decision, _ error) {
	place := remote.Like(s.Hop, cmd)
	err := remote.Talk(ctx, place, remote.FileScript(s.prelude()+s.Set.sharedEntries()+syncScript), func(script *remote.Stream) error {
		script.Say(strings.Join(append(s.Set.names(), "\n"), "\n"))
		const limit = 4 * maxEntries
		found, err1 := script.Lines(limit)
		manifest, err2 := script.Lines(limit)
		if err := cmp.Or(err1, err2); err != nil {
			return err
		}
		there := parseSurvey(found, manifest)
		if err := s.checkNames(there.folding); err != nil {
			return err
		}
		d = decide(s.Set, there)
		script.Finish(encode(d.actions))
		var err error
		d.failed, err = script.Lines(limit)
		return err
	})
	if _, explained := errors.AsType[*fault.Error](err); err != nil && !explained && fault.StageOf(err) == "" {
		err = fault.New(fault.NoLaunch, "cannot send your instructions to %s: %w", s.Label, err).
			WithHint("check the free space and the owner of the agent's folder there, or launch with --no-setup")
	}
	return d, err
}

// checkNames refuses a set with two files that the workspace's disk takes for one.
func (s Sender) checkNames(disk filename.Folding) error {
	var change filename.Change
	for _, f := range s.Set.files {
		change.Written = append(change.Written, f.name)
	}
	clash := disk.Clash(change)
	if clash == (filename.Clash{}) {
		return nil
	}
	clash.A, clash.B = s.Set.show(clash.A), s.Set.show(clash.B)
	return fault.New(fault.NoLaunch, "%s differ only by case or Unicode form, and the disk on %s takes them for one", clash, s.Label).
		WithHint("rename one of them, or launch with --no-setup")
}

// encode spells actions as sync.sh reads them.
func encode(actions []action) io.Reader {
	var lines, data bytes.Buffer
	for _, a := range actions {
		lines.WriteString(a.line())
		data.Write(a.data)
	}
	fmt.Fprintf(&lines, "\n%d\n", data.Len())
	return io.MultiReader(&lines, &data)
}

// conclude tells the user how a sync went, less what was told already, and remembers it.
func (s Sender) conclude(ctx context.Context, d decision, told memory) {
	skipped := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", s.Set.skipped)))
	if last, _ := s.recall(); len(s.Set.skipped) > 0 && skipped != last.Skipped {
		s.tellSkipped()
	}
	if d.AsArgument != told.AsArgument || !slices.Equal(d.Unused, told.Unused) {
		s.tell(d.outcome)
	}
	if len(d.edited) > 0 {
		s.UI.Warn("deleted here, but kept in " + s.Label + ", where it was changed: " + s.list(d.edited))
	}
	now := memory{s.Set.digest, skipped, d.outcome}
	if len(d.failed) > 0 {
		s.UI.Warn("could not be written in " + s.Label + ": " + s.list(d.failed))
		now = memory{} // so that the next launch tries again
	}
	// Without the memory a launch is only slower.
	_ = s.memoryFile().Update(ctx, func(m *memory) error {
		*m = now
		return nil
	})
}

// tellTooLarge names the skills that stay behind.
func (s Sender) tellTooLarge() {
	for _, skill := range s.Set.tooLarge[:min(len(s.Set.tooLarge), maxListed)] {
		s.UI.Warn("--setup leaves out the skill " + s.Set.show(skill) + ": " + whyTooLarge)
	}
	if more := len(s.Set.tooLarge) - maxListed; more > 0 {
		s.UI.Warn(fmt.Sprintf("--setup has no room for %d more; --dry-run names them", more))
	}
}

// tell says which of the user's files will not apply.
func (s Sender) tell(o outcome) {
	if len(o.Unused) > 0 {
		s.UI.Warn(s.Label + " has its own, so yours is not used: " + s.list(o.Unused))
	}
	if o.AsArgument && s.Continues {
		s.UI.Warn(s.Label + " has its own instructions for " + s.Set.row.Name + ", and yours can join them only in a new conversation")
	}
}

// tellSkipped says in one line what was left out.
func (s Sender) tellSkipped() {
	var names []string
	for _, left := range s.Set.skipped {
		names = append(names, left.name)
	}
	why := "; --dry-run says why"
	if len(names) == 1 {
		why = ": " + s.Set.skipped[0].why
	}
	s.UI.Warn("--setup leaves out " + s.list(names) + why)
}

// maxListed is how many files a warning names.
const maxListed = 5

func (s Sender) list(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxListed)] {
		shown = append(shown, s.Set.show(name))
	}
	if more := len(names) - maxListed; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

// recall reports whether this very set was the last that was sent to the account.
func (s Sender) recall() (memory, bool) {
	m, err := s.memoryFile().Read()
	return m, err == nil && m.Digest == s.Set.digest
}

func (s Sender) memoryFile() state.File[memory] {
	sum := sha256.Sum256([]byte(s.Account + "\n" + s.Set.row.Name))
	return state.File[memory]{Path: s.Machine.StatePath("setup", fmt.Sprintf("%x.json", sum[:16])), Version: 1}
}
