package herdr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/agents"
	"aid/launch/internal/status"
)

// moment is a change to a launch's status, so many milliseconds after it began.
type moment struct {
	ms     int
	change func(s *status.Status, now time.Time)
}

func up(ms int) moment {
	return moment{ms, func(s *status.Status, now time.Time) {
		*s = status.Status{Phase: status.Running, Since: now, Output: status.Output{Activity: agents.Unknown}}
	}}
}

func down(ms int) moment {
	return moment{ms, func(s *status.Status, now time.Time) { s.Phase, s.Since = status.Offline, now }}
}

func shows(ms int, a agents.Activity) moment {
	return moment{ms, func(s *status.Status, _ time.Time) { s.Output = status.Output{Shown: true, Activity: a} }}
}

func step(ms int, what string) moment {
	return moment{ms, func(s *status.Status, _ time.Time) { s.Step = what }}
}

func asking(ms int, on bool) moment {
	return moment{ms, func(s *status.Status, _ time.Time) { s.Asking = on }}
}

func typed(ms int) moment {
	return moment{ms, func(s *status.Status, _ time.Time) { s.InputDropped = true }}
}

func note(ms int, on bool) moment {
	return moment{ms, func(s *status.Status, _ time.Time) { s.Obscured = on }}
}

// play runs j through the moments as a Follower would, and returns each change of verdict.
func play(j judge, herdrReads agents.Activity, moments []moment) string {
	j.began = time.Unix(1000, 0)
	s := status.Status{Since: j.began, Output: status.Output{Activity: agents.Unknown}}
	var changes []string
	var last verdict
	for now := j.began; !now.IsZero(); {
		ms := int(now.Sub(j.began).Milliseconds())
		for ; len(moments) > 0 && moments[0].ms == ms; moments = moments[1:] {
			moments[0].change(&s, now)
		}
		seen := s
		if s.Phase == status.Running && !j.needsOutput() && !s.Obscured {
			seen.Output = status.Output{Activity: agents.Unknown}
		}
		v, again := j.decide(now, seen, func() agents.Activity { return herdrReads })
		if v != last {
			last = v
			changes = append(changes, strings.TrimSpace(fmt.Sprintf("%d %s %s", ms, cmp.Or(v.state, "back"), v.why)))
		}
		if now = again; len(moments) > 0 {
			if next := j.began.Add(time.Duration(moments[0].ms) * time.Millisecond); now.IsZero() || next.Before(now) {
				now = next
			}
		}
	}
	return strings.Join(changes, "; ")
}

func TestJudge(t *testing.T) {
	const working, blocked, idle, unknown = agents.Working, agents.Blocked, agents.Idle, agents.Unknown
	// session is a quick launch that then shows an activity, and loses its link at 10 s.
	session := func(a agents.Activity, then ...moment) []moment {
		return slices.Concat([]moment{up(100), shows(200, a), down(10000)}, then)
	}
	for _, tc := range []struct {
		name       string
		judge      judge
		herdrReads agents.Activity
		moments    []moment
		want       string
	}{
		{name: "a quick launch", judge: judge{prompted: true}, moments: []moment{up(999), shows(5000, idle), shows(6000, working)}},
		{
			name:    "a slow launch",
			moments: []moment{step(0, "connecting to box"), step(2000, ""), up(3000), shows(4000, unknown), shows(4500, idle)},
			want:    "1000 unknown connecting to box; 2000 unknown starting; 5700 back",
		},
		{name: "an agent that tells nothing", moments: []moment{up(2000), shows(9000, unknown)}, want: "1000 unknown starting; 12000 back"},
		{name: "an agent that shows nothing", moments: []moment{up(2000)}, want: "1000 unknown starting"},
		{name: "one with no pty", judge: judge{noPty: true}, moments: []moment{up(2000)}, want: "1000 unknown starting; 2000 unknown"},
		{
			name: "idle before a prompt's turn", judge: judge{prompted: true},
			moments: []moment{up(2000), shows(2100, idle), shows(4000, working)},
			want:    "1000 unknown starting; 5200 back",
		},
		{
			name: "a prompt that starts no turn", judge: judge{prompted: true}, moments: []moment{up(2000), shows(2100, idle)},
			want: "1000 unknown starting; 5100 back",
		},
		{
			name: "a question in the first second", moments: []moment{asking(50, true), asking(500, false), up(600), shows(700, idle)},
			want: "50 blocked asking a question; 500 unknown starting; 1900 back",
		},

		{
			name: "a drop while blocked", herdrReads: idle, moments: session(blocked, up(20000), shows(20100, blocked)),
			want: "10000 blocked; 12000 blocked offline; 20000 blocked; 21300 back",
		},
		{
			name: "blocked by herdr's rules alone", herdrReads: blocked, moments: session(unknown, up(11000), shows(11000, unknown)),
			want: "10000 blocked; 12200 back",
		},
		{
			name: "a long drop while working", herdrReads: idle, moments: session(working, up(20000), shows(20000, idle)),
			want: "10000 working; 12000 unknown offline; 20000 unknown; 21200 back",
		},
		{
			name: "a screen that is drawn again in steps", moments: session(blocked, up(11000), shows(11000, idle), shows(11900, blocked)),
			want: "10000 blocked; 13100 back",
		},
		{name: "a short one", herdrReads: working, moments: session(working, up(11500), shows(11500, working)), want: "10000 working; 12700 back"},
		{name: "working by herdr's rules alone", herdrReads: working, moments: session(idle), want: "10000 working; 12000 unknown offline"},
		{name: "not yet read by herdr", herdrReads: unknown, moments: session(idle), want: "10000 unknown; 12000 unknown offline"},
		{
			name: "a drop while idle", herdrReads: idle, moments: session(idle, up(20000), shows(20000, idle)),
			want: "10000 idle; 12000 idle offline; 20000 idle; 21200 back",
		},
		{
			name: "dropped input", herdrReads: idle, moments: session(idle, typed(10500), up(20000), shows(20000, idle)),
			want: "10000 idle; 10500 blocked offline and dropping input; 20000 blocked; 21200 back",
		},
		{
			name: "a second drop before the hand-back", herdrReads: working, moments: session(working, up(13000), down(13100)),
			want: "10000 working; 12000 unknown offline; 13000 unknown; 15100 unknown offline",
		},
		{
			name: "a question on the way back", herdrReads: idle, moments: session(idle, asking(10500, true), asking(15000, false)),
			want: "10000 idle; 10500 blocked asking a question; 15000 idle offline",
		},
		{
			name: "a drop before the agent is up", judge: judge{prompted: true}, herdrReads: idle,
			moments: []moment{up(2000), shows(2100, idle), down(2200), up(3000), shows(3000, idle), shows(5000, working)},
			want:    "1000 unknown starting; 2200 unknown; 3000 unknown starting; 6200 back",
		},

		{
			name: "a note over a question", herdrReads: blocked, moments: []moment{up(100), shows(200, unknown), note(5000, true), note(9000, false)},
			want: "5000 blocked; 10200 back",
		},
		{
			name: "a question that comes under a note", herdrReads: working,
			moments: []moment{up(100), shows(200, working), note(5000, true), shows(5900, unknown), shows(6000, blocked), note(9000, false)},
			want:    "5000 working; 6000 blocked; 10200 back",
		},
		{
			name: "one note soon after another", herdrReads: working,
			moments: []moment{up(100), shows(200, idle), note(5000, true), note(6000, false), note(7000, true), note(9000, false)},
			want:    "5000 working; 10200 back",
		},

		{
			name: "a relayed turn", judge: judge{relays: true, prompted: true},
			moments: []moment{up(100), shows(500, idle), shows(600, working), shows(900, idle), shows(5000, unknown)},
			want:    "100 unknown starting; 600 working; 900 idle; 5000 back",
		},
		{
			name: "a relayed agent's drop", judge: judge{relays: true}, herdrReads: blocked, moments: session(idle, up(11000), shows(11100, working)),
			want: "100 unknown starting; 200 idle; 11100 working",
		},
	} {
		if got := play(tc.judge, tc.herdrReads, tc.moments); got != tc.want {
			t.Errorf("%s:\n got %s\nwant %s", tc.name, got, tc.want)
		}
	}
}
