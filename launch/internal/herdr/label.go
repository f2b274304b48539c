package herdr

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/clipperhouse/displaywidth"

	"aid/agents"
)

const (
	// sidebarColumns is how much of an agent's label herdr's default sidebar shows.
	sidebarColumns = 21
	// minColumns is the least that is left of a word that is shortened for the sidebar.
	minColumns = 4
	// maxText is herdr's limit for a label, in characters.
	maxText = 80
)

// Subject says what runs in a pane, and where. All but Title and Host may be empty.
type Subject struct {
	// Title names the place in full.
	Title string
	// Agent is the agent's name, and Session that of its persistent session.
	Agent, Session string
	// Host names the machine or the container, and Dir the directory there.
	Host, Dir, Branch string
}

// label is what a pane shows of a launch. The zero value shows nothing.
type label struct {
	// agent ties the label to that agent: herdr takes it away when the agent goes.
	agent string
	// title is on a split pane's border, and sidebar in the list of agents.
	title, sidebar string
	// stateText is shown in place of the name of state.
	state     agents.Activity
	stateText string
}

// label returns the label for a pane, in which the user's own names come first.
func (p Subject) label(pane paneInfo, v verdict) label {
	l := label{agent: pane.agent}
	if pane.name == "" {
		l.title = fit(p.Title)
	}
	if pane.agent == "" {
		return l
	}
	if pane.agentName == "" {
		l.sidebar = fit(p.short())
	}
	if v.why != "" {
		// The default sidebar has only an icon for the state, so the label must say why.
		word, _, _ := strings.Cut(v.why, " ")
		l.sidebar = fit(word + " · " + cmp.Or(pane.agentName, p.short()))
		l.state, l.stateText = v.state, fit(v.why)
	}
	if l == (label{agent: pane.agent}) {
		return label{}
	}
	return l
}

// short names the agent and then its place, from the most particular part to the
// most general, as in "claude feat/x api@box". The first two parts are shortened
// until they fit in the sidebar.
func (p Subject) short() string {
	who := p.Agent
	var parts, joints []string
	add := func(joint, part string) {
		if part != "" {
			parts, joints = append(parts, part), append(joints, joint)
		}
	}
	if strings.HasPrefix(p.Session+"-", p.Agent+"-") {
		who = p.Session // claude-2 names the agent too
	} else {
		add(" ", p.Session)
	}
	add(" ", p.Branch)
	if dir := path.Base(p.Dir); dir == "." || dir == "~" || dir == "/" {
		add(" ", p.Host)
	} else {
		add(" ", dir)
		add("@", p.Host)
	}

	first := parts[:min(2, len(parts))]
	room := sidebarColumns - columns(who) - len(first)
	if i := slices.Index(first, p.Branch); i >= 0 && columns(first...) > room {
		first[i] = path.Base(p.Branch) // a prefix such as feature/ tells little
	}
	if i := slices.Index(first, p.Host); i >= 0 && columns(first...) > room {
		first[i] = withoutDomain(p.Host)
	}
	shorten(first, room)
	for i, part := range parts {
		who += joints[i] + part
	}
	return who
}

func withoutDomain(host string) string {
	if _, err := netip.ParseAddr(host); err != nil {
		host, _, _ = strings.Cut(host, ".")
	}
	return host
}

// shorten cuts the middle out of the longest words, until all of them fit in room.
func shorten(words []string, room int) {
	widths, total := make([]int, len(words)), columns(words...)
	for i, word := range words {
		widths[i] = columns(word)
	}
	for ; total > room && slices.Max(widths) > minColumns; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	for i, word := range words {
		words[i] = elide(word, widths[i])
	}
}

// elide keeps both ends of a word, since names tend to differ at one of them.
func elide(word string, width int) string {
	if columns(word) <= width {
		return word
	}
	var chars []string
	for graphemes := displaywidth.StringGraphemes(word); graphemes.Next(); {
		chars = append(chars, graphemes.Value())
	}
	head, tail := chars[:len(chars)/2], chars[len(chars)/2:]
	for columns(head...)+columns("…")+columns(tail...) > width {
		if len(head) >= len(tail) {
			head = head[:len(head)-1]
		} else {
			tail = tail[1:]
		}
	}
	return strings.Join(head, "") + "…" + strings.Join(tail, "")
}

func columns(words ...string) int { return displaywidth.String(strings.Join(words, "")) }

// fit makes text one line that herdr accepts whole.
func fit(text string) string {
	chars := []rune(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
	if len(chars) > maxText {
		chars = append(chars[:maxText-1], '…')
	}
	return string(chars)
}
