package session

import (
	"context"
	"iter"
	"slices"
	"time"

	"aid/launch/internal/localhost"
	"aid/launch/internal/state"
	"aid/sshhop/shellword"
)

// Route is how this machine reaches an account.
type Route struct {
	// Address is a spelling of the workspace that works from any directory, and
	// that has no directory of its own.
	Address string `json:"workspace"`
	// SSHConfig is as [localhost.Machine.SSHConfig] returns it.
	SSHConfig string `json:"ssh_config,omitempty"`
	// Transport is that of --transport, or "".
	Transport string `json:"transport,omitempty"`
}

// ConfigFlag returns the flag that a line needs in order to read the place's ssh config, if any.
func (p Route) ConfigFlag(m localhost.Machine) []string {
	if p.SSHConfig == m.SSHConfig("") {
		return nil
	}
	return []string{"-F", p.SSHConfig}
}

// knownPlace is a place where this machine has started or attached to a session.
type knownPlace struct {
	Account string `json:"account"`
	Route
	Seen time.Time `json:"seen"`
}

func knownPlaces(m localhost.Machine) state.File[[]knownPlace] {
	return state.File[[]knownPlace]{Path: m.StatePath("sessions", "hosts.json"), Version: 1}
}

// maxKeptPlaces bounds the background processes that a look at every place leaves
// behind, while a look that is repeated over a few places still needs no login.
const maxKeptPlaces = 5

// Visit is a look at one place among all those that this machine knows.
type Visit struct {
	Route
	// Keep says that the place is among the few used last, whose connections are worth keeping.
	Keep bool
}

// visitTo returns the visit to p, which is one of places.
func visitTo(p knownPlace, places []knownPlace) Visit {
	usedSince := 0
	for _, other := range places {
		if other.Seen.After(p.Seen) {
			usedSince++
		}
	}
	return Visit{Route: p.Route, Keep: usedSince < maxKeptPlaces}
}

// rememberPlace records the account's place, so that a Survey asks there. It fails
// only if the place is left unknown: an older record will do on a full disk.
func (a *Account) rememberPlace(ctx context.Context) error {
	file := knownPlaces(a.opts.Machine)
	now := knownPlace{Account: a.id, Route: a.opts.Route, Seen: time.Now().UTC()}
	sameAccount := func(p knownPlace) bool { return p.Account == now.Account }
	places, _ := file.Read() // Update reports the same error
	i := slices.IndexFunc(places, sameAccount)
	if i >= 0 && places[i].Route == now.Route && time.Since(places[i].Seen).Abs() < recordedLately {
		return nil
	}
	err := file.Update(ctx, func(places *[]knownPlace) error {
		*places = append(slices.DeleteFunc(*places, sameAccount), now)
		return nil
	})
	if i >= 0 {
		return nil
	}
	return err
}

// warnUnlisted says what it means that rememberPlace has failed with err, if it has.
func (a *Account) warnUnlisted(err error) {
	if err != nil {
		a.opts.UI.Warn(err.Error() + "; to list this session, name its workspace: dl ps " + a.opts.Route.Address)
	}
}

// KnownRoutes yields each account where this machine has had a session, and the way to it.
func KnownRoutes(m localhost.Machine) iter.Seq2[string, Route] {
	return func(yield func(string, Route) bool) {
		places, _ := knownPlaces(m).Read() // dl ps reports a damaged list
		for _, p := range places {
			if !yield(p.Account, p.Route) {
				return
			}
		}
	}
}

// ForgetPlaces takes accounts off the list of places to ask.
func ForgetPlaces(ctx context.Context, m localhost.Machine, accounts []string) error {
	if len(accounts) == 0 {
		return nil
	}
	return knownPlaces(m).Update(ctx, func(places *[]knownPlace) error {
		*places = slices.DeleteFunc(*places, func(p knownPlace) bool { return slices.Contains(accounts, p.Account) })
		return nil
	})
}

// ForgetHint is the next step for a place that does not answer.
func ForgetHint(address string) string {
	return "if a place is gone for good, forget it, as with: " + shellword.Line([]string{"dl", "disconnect", address, "--forget"})
}

// MayHaveStarted reports whether a session that this machine started or attached
// to may still be at address. It is true if the list of places cannot be read.
func MayHaveStarted(m localhost.Machine, address string) bool {
	places, err := knownPlaces(m).Read()
	return err != nil || slices.ContainsFunc(places, func(p knownPlace) bool { return p.Address == address })
}
