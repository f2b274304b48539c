package typing

import (
	"strings"
	"testing"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
)

// play runs a submission against an agent that shows the next of screens after each thing
// that is typed. A screen is "ACTIVITY", or "ACTIVITY>DRAFT" if it has the box, and in "A|B"
// A lasts for one look. It returns what was typed, and the result.
func play(s *Submission, screens ...string) string {
	var did []string
	for now := time.Unix(0, 0); ; now = now.Add(25 * time.Millisecond) {
		screen, later, brief := strings.Cut(screens[0], "|")
		if brief {
			screens[0] = later
		}
		doing, draft, hasBox := strings.Cut(screen, ">")
		step, receipt := s.Next(now, Look{activity.Reading{Activity: agents.Activity(doing)}, hasBox, draft})
		if step == Stop {
			return strings.TrimSpace(strings.Join(append(did, string(receipt.Result), receipt.Draft), " "))
		}
		if step != Wait {
			did = append(did, map[Step]string{Paste: "paste", PressEnter: "enter"}[step])
			screens = screens[min(1, len(screens)-1):]
		}
	}
}

func TestSubmission(t *testing.T) {
	for _, c := range []struct{ name, text, screens, want string }{
		{"taken", "hi", "idle> idle>hi working>", "paste enter typed"},
		{"queued", "hi", "working> working>hi working>", "paste enter typed"},
		{"a draft", "hi", "idle>half", "occupied half"},
		{"a draft that is on its way out", "hi", "idle>old|idle> idle>hi idle>", "paste enter typed"},
		{"a question", "hi", "blocked", "refused"},
		{"an unknown screen", "hi", "unknown>", "refused"},
		{"no box", "hi", "idle", "refused"},
		{"blanks", " \t", "idle>", "blank"},
		{"the paste never shows", "hi", "idle>", "paste untaken"},
		{"a question before Enter", "hi", "working> working>hi|blocked", "paste interrupted"},
		{"the first Enter is lost", "hi", "idle> idle>hi idle>[Image]hi working>", "paste enter enter typed"},
		{"every Enter is lost", "hi", "idle> idle>hi", "paste enter enter enter untaken hi"},
		{"half a redraw is no empty box", "/x", "idle> idle>/x idle>|idle>/x", "paste enter untaken /x"},
		{"a path is no command", "/a/b", "idle> idle>/a/b idle>/a/b idle>", "paste enter enter typed"},
		{"Enter has completed a word", "@a", "idle> idle>@a idle>a.md", "paste enter untaken a.md"},
		{"a working agent gets one Enter", "hi", "working> working>hi", "paste enter untaken hi"},
		{"a draft hides the work", "hi", "working> unknown>hi", "paste enter untaken hi"},
		{"a draft hides the rest", "hi", "idle> unknown>hi unknown>hi working>", "paste enter enter typed"},
		{"hidden work asks", "hi", "working> unknown>hi blocked", "paste enter unconfirmed"},
		{"a command opens a menu", "/model", "idle> idle>/model blocked", "paste enter typed"},
		{"the turn asks at once", "hi", "idle> idle>hi blocked", "paste enter typed"},
		{"an earlier turn asks", "hi", "working> working>hi blocked", "paste enter unconfirmed"},
	} {
		if got := play(Submit(c.text), strings.Fields(c.screens)...); got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
	for screen, want := range map[string]string{"idle>": "typed", "idle>hi": "untaken hi", "blocked": "typed"} {
		if got := play(Confirm("hi", true), screen); got != want {
			t.Errorf("confirming at %q: %q, want %q", screen, got, want)
		}
	}
}
