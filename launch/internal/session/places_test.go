package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/localhost"
)

// useAt records that the account of that address has just been used.
func useAt(t *testing.T, m localhost.Machine, addresses ...string) {
	err := knownPlaces(m).Update(t.Context(), func(places *[]knownPlace) error {
		for _, address := range addresses {
			*places = slices.DeleteFunc(*places, func(p knownPlace) bool { return p.Address == address })
			*places = append(*places, knownPlace{Account: "me@" + address, Route: Route{Address: address}, Seen: time.Now().UTC()})
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestSurvey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, ui := testMachine(t), &fakeHost{t: t}
		useAt(t, m, "web", "alias-of-web", "api", "empty", "down", "silent", "slow", "busy", "stuck")
		time.Sleep(2 * forgetEmptyAfter)
		useAt(t, m, "starting")
		listed, err := Survey{
			Machine: m, UI: ui,
			Slow: func(v Visit) bool { return v.Address == "slow" },
			Ask: func(ctx context.Context, v Visit, answering func()) ([]Listed, error) {
				switch v.Address {
				case "busy":
					answering()
					time.Sleep(busySurveyWait - time.Second)
				case "stuck":
					answering()
					<-ctx.Done()
				case "empty", "starting":
					return nil, nil
				case "down":
					return nil, errors.New("refused")
				case "silent", "slow":
					time.Sleep(surveyWait + time.Second)
				}
				if ctx.Err() != nil {
					return nil, ctx.Err()
				}
				return []Listed{{Session: idle(strings.TrimPrefix(v.Address, "alias-of-")), Address: v.Address}}, nil
			},
		}.Run(t.Context())
		var got []string
		for _, s := range listed {
			got = append(got, s.Address)
		}
		wantEqual(t, "listed", strings.Join(got, " "), "api busy slow web")
		if err == nil || err.Error() != "the list lacks the sessions of down, silent, stuck" {
			t.Errorf("got %v, want it to name the places that did not answer", err)
		}
		wantEqual(t, "warnings", strings.Join(ui.notes, "\n"), "cannot list the sessions of down: refused\n"+
			"cannot list the sessions of silent: no answer within 3s; dl ps silent waits longer\n"+
			"cannot list the sessions of stuck: no answer within 25s; dl ps stuck waits longer")
		for address, want := range map[string]bool{"web": true, "down": true, "silent": true, "starting": true, "empty": false} {
			if got := MayHaveStarted(m, address); got != want {
				t.Errorf("%s is still known: got %v", address, got)
			}
		}
	})
}

func TestOnlyThePlacesUsedLastKeepTheirConnections(t *testing.T) {
	var places []knownPlace
	for _, age := range []int{1, 7, 2, 3, 6, 4, 5} {
		places = append(places, knownPlace{Seen: time.Unix(int64(100-age), 0)})
	}
	var kept []bool
	for _, p := range places {
		kept = append(kept, visitTo(p, places).Keep)
	}
	wantEqual(t, "kept", fmt.Sprint(kept), "[true false true true false true true]")
}
