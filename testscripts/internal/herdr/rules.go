package herdr

import (
	"regexp"
	"strings"
	"time"
)

// grace is how long after detection herdr leaves an agent's screen unread.
const grace = 3 * time.Second

// model is what herdr 0.8.2 keeps for one pane, and its rules for changing that.
type model struct {
	// detected is the agent in the foreground, since detectedAt. exited is the one
	// that has gone, for as long as no other is detected.
	detected, exited string
	detectedAt       time.Time
	// read is the state that was last read off the screen.
	read string

	// report overrides the screen if it has a State. It never expires.
	report Params
	// label expires at labelEnd if it has a TTL.
	label    Params
	labelEnd time.Time
	// These are the latest numbers of a report of the state, and of a label.
	reportSeq, labelSeq int64
	// name and agentName are the user's.
	name, agentName string
}

// observe takes one look at the pane's processes and screen.
func (m *model) observe(now time.Time, agent, title, screen string) {
	switch {
	case agent == m.detected:
	case m.detected != "":
		// Only an agent that was detected takes with it what was said of it.
		if m.report.Agent == m.detected {
			m.report = Params{}
		}
		if m.label.Agent == m.detected {
			m.label = Params{}
		}
		m.exited, m.detected, m.agentName = m.detected, "", ""
	default:
		m.exited, m.detected, m.detectedAt = "", agent, now
	}
	m.read = "unknown"
	if m.detected != "" && now.Sub(m.detectedAt) >= grace {
		m.read = readScreen(m.detected, title, screen)
	}
}

var (
	spinningTitle = regexp.MustCompile(`^[⠀-⣿◐-◓] `)
	turnLine      = regexp.MustCompile(`(?m)^\s*(?:[⏸⏵].*esc to interrupt|[*·✢✶✻✽] +\S.*…(?: +\(\d|$))`)
)

// readScreen has the main rules for claude. A screen that no rule matches is idle.
func readScreen(agent, title, screen string) string {
	screen = strings.ToLower(screen)
	switch {
	case agent != "claude":
	case spinningTitle.MatchString(title), turnLine.MatchString(screen):
		return "working"
	case strings.Contains(screen, "do you want to") && strings.Contains(screen, "yes"):
		return "blocked"
	}
	return "idle"
}

// accepts reports whether a report counts, and if so moves seq on to its number. One
// that is out of order, or about an agent that has just gone, is silently ignored.
func (m *model) accepts(with Params, seq *int64) bool {
	if with.Agent != "" && with.Agent == m.exited || *seq != 0 && with.Seq <= *seq {
		return false
	}
	*seq = with.Seq
	return true
}

func (m *model) setState(with Params) {
	if (m.detected == "" || m.detected == with.Agent) && m.accepts(with, &m.reportSeq) {
		m.report = with
	}
}

func (m *model) clearState(with Params) {
	if m.report.State != "" && m.report.Source == with.Source && m.accepts(with, &m.reportSeq) {
		m.report = Params{}
	}
}

// setLabel replaces the label. A request that only clears leaves an empty one.
func (m *model) setLabel(now time.Time, with Params) {
	if m.accepts(with, &m.labelSeq) {
		m.label, m.labelEnd = with, now.Add(time.Duration(with.TTL)*time.Millisecond)
	}
}

func (m *model) info(now time.Time) Info {
	info := Info{PaneID: standInPane, Agent: m.detected, Status: m.read, Label: m.name, Name: m.agentName}
	if m.report.State != "" {
		info.Agent, info.Status = m.report.Agent, m.report.State
	}
	if l := m.label; (l.Agent == "" || l.Agent == info.Agent) && (l.TTL == 0 || now.Before(m.labelEnd)) {
		info.Title, info.DisplayAgent, info.StateLabels = l.Title, l.DisplayAgent, l.StateLabels
	}
	return info
}
