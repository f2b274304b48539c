package cli

import (
	"embed"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"aid/launch"
	"aid/launch/internal/devpod"
	"aid/launch/internal/spelling"
)

// CompleteWord is the first argument that makes a program answer a Tab. The words
// up to the cursor follow it, unquoted; the last is the one being typed.
const CompleteWord = "__complete"

//go:embed shells
var shells embed.FS

// CompletionScript is what a shell's profile loads to complete both programs.
func CompletionScript(shell string) ([]byte, error) {
	return shells.ReadFile("shells/completion." + shell)
}

// Tab is the answer to a Tab.
type Tab struct {
	// paths is "files" or "dirs" if the shell should complete a path itself.
	paths string
	// The word being typed is lead, such as "--agent=", and then typed.
	lead, typed string
	offers      []string
}

// Offer adds a candidate, if it fits what was typed.
func (t *Tab) Offer(word, description string) {
	if strings.HasPrefix(word, t.typed) && !strings.ContainsAny(word, "\t\n") {
		t.offers = append(t.offers, t.lead+word+"\t"+strings.Join(strings.Fields(description), " "))
	}
}

// String is the answer as the shells' scripts read it: "files", "dirs" or "words"
// on the first line, then a line for each candidate with a tab before its description.
func (t *Tab) String() string {
	if t.paths != "" {
		return t.paths + "\n"
	}
	return Printable(strings.Join(slices.Concat([]string{"words"}, t.offers), "\n")) + "\n"
}

// SplitTab splits the arguments after CompleteWord into the finished ones and the
// one being typed.
func SplitTab(args []string) (before []string, typed string) {
	if len(args) == 0 {
		return nil, ""
	}
	return args[:len(args)-1], args[len(args)-1]
}

// AtWord reports whether what is typed after the line is a positional word.
func (l Line) AtWord(typed string) bool {
	return l.Rest == nil && !strings.HasPrefix(typed, "-") && l.awaited() == nil
}

// awaited is the flag whose value comes next, if any.
func (l Line) awaited() *kong.Flag {
	if n := len(l.Flags); n > 0 && l.Flags[n-1].lacksValue() {
		return l.Flags[n-1].model
	}
	return nil
}

// Complete answers a Tab on the word typed after line. It connects to nothing.
func (g *Grammar) Complete(line Line, typed string) *Tab {
	t := &Tab{typed: typed}
	name, value, hasValue := strings.Cut(typed, "=")
	switch {
	case line.Rest != nil:
	case strings.HasPrefix(typed, "--") && hasValue:
		if flag := g.lookup(name); flag != nil {
			t.lead, t.typed = name+"=", value
			t.offerValues(flag.Value, line)
		}
	case strings.HasPrefix(typed, "-"):
		for _, flag := range g.flags() {
			if !flag.Hidden {
				t.Offer("--"+flag.Name, flag.OrigHelp)
			}
		}
	case line.awaited() != nil:
		t.offerValues(line.awaited().Value, line)
	case g.argument(len(line.Words)) != nil:
		t.offerValues(g.argument(len(line.Words)), line)
	}
	return t
}

func (t *Tab) offerValues(value *kong.Value, line Line) {
	switch kind := placeholder(value); kind {
	case "FILE", "NAME|PATH":
		t.paths = "files"
	case "WS":
		t.offerWorkspaces(line)
	case "SRC... DST":
		t.offerPaths(line)
	case "NAME":
		t.offerNames(value, line)
	case "AGENT":
		defaults, _ := launch.Defaults(Caller(Silent{}), "") // a bad config offers nothing
		for _, agent := range defaults.Table {
			t.Offer(agent.Name, "")
		}
	case "K[=V]":
		for _, entry := range os.Environ() {
			name, _, _ := strings.Cut(entry, "=")
			t.Offer(name, "")
		}
	default:
		for _, choice := range choices(kind) {
			t.Offer(choice, "")
		}
	}
}

// sshConfig is the file that the line's -F names, or "".
func (l Line) sshConfig() (file string) {
	for _, flag := range l.Flags {
		if flag.Name == "ssh-config" {
			file = expandHome(flag.value)
		}
	}
	return file
}

// offerNames offers the sessions of the workspace that is the line's first word. An argument may also be
// the branch of one, and if it has the tag made, that of any copy or worktree.
// With the tag paths, the workspace is that of the first WS:PATH.
func (t *Tab) offerNames(value *kong.Value, line Line) {
	workspaces := line.Words
	if value.Tag.Has("paths") {
		workspaces = nil
		for _, word := range line.Words {
			if p, ok := spelling.ParsePath(word); ok {
				workspaces = append(workspaces, p.Workspace)
			}
		}
	}
	if len(workspaces) == 0 {
		return
	}
	req := launch.Request{Workspace: workspaces[0], Flags: launch.Flags{SSHConfig: line.sshConfig()}}
	known := launch.KnownAt(Caller(Silent{}), req)
	names := known.Sessions
	if value.Flag == nil {
		names = append(names, known.Branches...)
	}
	if value.Tag.Has("made") {
		names = append(names, known.Made...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		// These come from a workspace, and bash inserts an offer as it is after an open quote.
		if spelling.CheckJob(name) == nil && !strings.ContainsAny(name, "\"'`$!") {
			t.Offer(name, "")
		}
	}
}

// offerPaths leaves a word to the shell if it may start a path on this machine, and otherwise offers WS: for it.
func (t *Tab) offerPaths(line Line) {
	here, _ := os.ReadDir(".") // then only workspaces fit
	if t.typed == "" || strings.Contains(t.typed, "/") || strings.IndexAny(t.typed, ".~") == 0 ||
		slices.ContainsFunc(here, func(file os.DirEntry) bool { return strings.HasPrefix(file.Name(), t.typed) }) {
		t.paths = "files"
		return
	}
	t.offerWorkspaces(line)
	workspaces := t.offers
	t.offers = nil
	for _, offer := range workspaces {
		// With two offers that start alike, no shell puts a space after the colon.
		if name, description, _ := strings.Cut(offer, "\t"); !strings.Contains(name, ":") || strings.HasPrefix(t.typed, name[:strings.Index(name, ":")+1]) {
			t.Offer(name+":", description)
			t.Offer(name+":/", description)
		}
	}
}

func (t *Tab) offerWorkspaces(line Line) {
	if strings.IndexAny(t.typed, "./~") == 0 {
		t.paths = "dirs"
		return
	}
	// An alias also goes after ssh:// and user@, and a container's id after its engine.
	lead := t.typed[:strings.LastIndexByte(t.typed, '@')+1]
	if lead == "" && strings.HasPrefix(t.typed, "ssh://") {
		lead = "ssh://"
	}
	for _, ws := range launch.List(Caller(Silent{}), line.sshConfig()) {
		switch {
		case strings.HasPrefix(ws.Name, t.typed):
			t.Offer(ws.Name, describe(ws))
		case strings.ContainsAny(ws.Name, ":/@"):
		case ws.Kind == "ssh":
			t.Offer(lead+ws.Name, describe(ws))
		case devpod.Named(ws.Kind) != nil && strings.HasPrefix(t.typed, ws.Kind+":"):
			t.Offer(ws.Kind+":"+ws.Name, describe(ws))
		}
	}
}
