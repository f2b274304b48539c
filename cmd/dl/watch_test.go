package main

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch"
)

// updateOf reads "NAME CONDITION [MESSAGE]". A "!" after the condition means that the session needs the user.
func updateOf(text string) launch.Update {
	words := append(strings.SplitN(text, " ", 3), "")
	word, needsUser := strings.CutSuffix(words[1], "!")
	u := launch.Update{Kind: launch.SessionChanged, Workspace: "box", Key: words[0], NeedsUser: needsUser}
	u.Item = launch.Session{Workspace: "box", Name: words[0], State: "running", Activity: word, Message: words[2]}
	switch word {
	case "gone":
		u.Kind = launch.SessionGone
	case "ended":
		u.Item.State, u.Item.Activity, u.Item.Status = word, "unknown", new(7)
	}
	return u
}

func TestWatchPrintsEachChangeOnce(t *testing.T) {
	var got strings.Builder
	p := linePrinter{out: &output{stdout: &got}, told: map[string]launch.Session{}}
	for _, text := range []string{
		"a blocked one\n\x1b[2J", "a blocked one", "a blocked! two", "b idle", "b idle", "b idle!", "a working", "a ended", "a ended", "a gone",
	} {
		if err := p.update(updateOf(text)); err != nil {
			t.Fatal(err)
		}
	}
	want := "box a blocked one ?[2J\nbox a blocked two\nbox b idle\nbox b idle\nbox a working\nbox a ended 7\nbox a gone\n"
	if got.String() != want {
		t.Errorf("got:\n%swant:\n%s", &got, want)
	}
}

func TestBoardAnnounces(t *testing.T) {
	for updates, want := range map[string]string{
		"a blocked old,b idle":                               "",
		"a idle!,b blocked! why?":                            "bell|b on box: why?|a on box: has ended its turn|",
		"a blocked! one,a blocked! two,a blocked two":        "bell|a on box: two|",
		"a blocked! answered,a working,b idle!,b gone":       "",
		"shown blocked!,a blocked!":                          "bell|a on box: is waiting for an answer|",
		"a idle!,b idle!,c idle!,d idle!,e idle!,f blocked!": "bell|f on box: is waiting for an answer|a on box: has ended its turn|b on box: has ended its turn|c on box: has ended its turn|dl watch: 2 more agents are waiting|",
	} {
		b := newBoard(func(name string) string { return map[string]string{"LC_TERMINAL": "iTerm2"}[name] })
		for text := range strings.SplitSeq(updates, ",") {
			b.update(updateOf(text))
		}
		b.seen("shown")
		if got := strings.NewReplacer("\a", "bell|", "\x1b]9;dl: ", "", "\x1b\\", "|").Replace(b.page(80).Alert); got != want {
			t.Errorf("%s: got %q, want %q", updates, got, want)
		}
		if again := b.page(80).Alert; again != "" {
			t.Errorf("%s: announced %q again", updates, again)
		}
	}
}

func TestBoardShowsAnOfflinePlace(t *testing.T) {
	b := newBoard(nil)
	shown := func() string {
		page := b.page(100)
		return strings.Join(append(strings.Fields(page.Rows[0].Detail), page.Notes...), " ")
	}
	b.update(updateOf("a working"))
	b.update(launch.Update{Kind: launch.CaughtUp})
	b.update(launch.Update{Kind: launch.PlaceOffline, Workspace: "box", Err: errors.New("no\x1broute")})
	if got := shown(); got != "box a offline - - - - box is offline: no?route" {
		t.Errorf("offline: %s", got)
	}
	b.update(launch.Update{Kind: launch.PlaceOnline, Workspace: "box"})
	if got := shown(); got != "box a running working - - -" {
		t.Errorf("back: %s", got)
	}
}

func TestAnIdleBoardWakesRarely(t *testing.T) {
	for _, c := range []struct {
		sessions int
		age      time.Duration
		wakes    int
	}{{0, 0, 0}, {200, 0, 30}, {1, 100 * time.Minute, 1}, {1, 3 * day, 0}, {1, -time.Hour, 0}} {
		synctest.Test(t, func(t *testing.T) {
			b := newBoard(nil)
			for i := range c.sessions {
				u := updateOf(fmt.Sprint(i, " idle"))
				u.Item.Since = new(time.Now().Add(-c.age - time.Duration(i)*1300*time.Millisecond))
				b.sessions[u.Key] = u
			}
			last, wakes := fmt.Sprint(b.page(80)), 0
			for end := time.After(30*time.Minute + time.Second); end != nil; {
				select {
				case <-b.changed:
					page := fmt.Sprint(b.page(80))
					if page == last {
						t.Errorf("%+v: woke for nothing", c)
					}
					last, wakes = page, wakes+1
				case <-end:
					end = nil
				}
			}
			if wakes != c.wakes {
				t.Errorf("%+v: woke %d times", c, wakes)
			}
		})
	}
}
