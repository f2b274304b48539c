package terminal

import (
	"bytes"
	"fmt"
	"slices"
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
		s.addReport(string(text), rest)
	case "133":
		if bytes.HasPrefix(rest, []byte("A")) {
			s.reports = nil // a shell's prompt ends them
		}
	}
}

func (s *status) addReport(text string, pairs []byte) {
	var id, state string
	for pair := range bytes.SplitSeq(pairs, []byte(":")) {
		switch key, value, _ := bytes.Cut(pair, []byte("=")); string(key) {
		case "id":
			id = string(value)
		case "state":
			state = string(value)
		}
	}
	if state == "" {
		return // a query
	}
	s.reports = slices.DeleteFunc(s.reports, func(r report) bool { return r.id == id || state == "clear" && id == "" })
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
