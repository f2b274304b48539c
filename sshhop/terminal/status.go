package terminal

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

// maxReports is the limit that OSC 7501 sets on a program's records.
const maxReports = 256

// status is what a program has told its terminal about itself, and what lasts
// until it says otherwise. Each text is that of a whole OSC string.
type status struct {
	title    []byte // OSC 0 or 2
	progress []byte // OSC 9;4, unless that was the end of it
	reports  []report
}

// report is the latest OSC 7501 record with one id.
type report struct{ id, text string }

// StateReport is a program's own account of its state, from OSC 7501. The texts are
// decoded, and may hold any bytes.
type StateReport struct {
	// State is idle, working, done, blocked or error.
	State string
	// Kind says what a blocked program waits for: permission, question or auth.
	Kind           string
	Title, Message string
}

// Title returns the title that the program last gave its terminal.
func (s *Scanner) Title() string {
	_, title, _ := bytes.Cut(s.status.title, []byte(";"))
	return string(title)
}

// Reports returns the program's reports that still stand, oldest first.
func (s *Scanner) Reports() []StateReport {
	var reports []StateReport
	for _, r := range s.status.reports {
		reports = append(reports, StateReport{
			State: field(r.text, "state"), Kind: field(r.text, "kind"),
			Title: fromBase64(field(r.text, "title")), Message: fromBase64(field(r.text, "msg")),
		})
	}
	return reports
}

// field returns the value of a key in the text of a report, or "".
func field(text, name string) (value string) {
	_, pairs, _ := strings.Cut(text, ";")
	for pair := range strings.SplitSeq(pairs, ":") {
		if key, v, _ := strings.Cut(pair, "="); key == name {
			value = v
		}
	}
	return value
}

func fromBase64(text string) string {
	decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=")) // damaged text is cut short
	return string(decoded)
}

func (s *status) osc(text []byte) {
	switch command, rest, _ := bytes.Cut(text, []byte(";")); string(command) {
	case "0", "2":
		s.title = append(s.title[:0], text...)
	case "9":
		if progress, ok := bytes.CutPrefix(rest, []byte("4;")); ok {
			s.progress = s.progress[:0]
			if state, _, _ := bytes.Cut(progress, []byte(";")); number(state) != 0 {
				s.progress = append(s.progress, text...)
			}
		}
	case "7501":
		s.addReport(string(text))
	case "133":
		if bytes.HasPrefix(rest, []byte("A")) {
			s.reports = nil // a shell's prompt ends them
		}
	}
}

func (s *status) addReport(text string) {
	id, state := field(text, "id"), field(text, "state")
	if state == "" {
		return // a query
	}
	// An id is a path, and a clear also takes the records beneath it.
	s.reports = slices.DeleteFunc(s.reports, func(r report) bool {
		return r.id == id || state == "clear" && (id == "" || strings.HasPrefix(r.id, id+"/"))
	})
	if state != "clear" {
		s.reports = append(s.reports[max(len(s.reports)-maxReports+1, 0):], report{id, text})
	}
}

func (s *status) appendReplay(out []byte) []byte {
	for _, text := range [][]byte{s.title, s.progress} {
		if len(text) > 0 {
			out = fmt.Appendf(out, "\x1b]%s\a", text)
		}
	}
	for _, r := range s.reports {
		out = fmt.Appendf(out, "\x1b]%s\a", r.text)
	}
	return out
}

func (s *status) appendClear(out []byte) []byte {
	if len(s.reports) > 0 {
		out = append(out, "\x1b]7501;state=clear\a"...)
	}
	if len(s.progress) > 0 {
		out = append(out, "\x1b]9;4;0\a"...)
	}
	return out
}
