package session

import (
	"os"
	"slices"

	"aid/launch/internal/holder"
	"aid/launch/internal/localhost"
	"aid/sshhop"
)

// lendAgent keeps a forwarded ssh-agent within reach of the account's sessions, if one of these
// runs and was started with one. Call it after each launch, attach and reconnect.
func (a *Account) lendAgent(sessions ...Session) {
	if slices.ContainsFunc(sessions, func(s Session) bool { return s.Borrows && s.State == holder.Running }) {
		a.opts.Hop.LendAgent(a.store.LendCommand(a.holders))
	}
}

// lendingAgent returns a function that calls tell, having called lendAgent for the sessions that are new to it.
func (a *Account) lendingAgent(tell func(holder.Snapshot) error) func(holder.Snapshot) error {
	var before []Session
	return func(now holder.Snapshot) error {
		borrowers := slices.DeleteFunc(slices.Clone(now.Sessions), func(s Session) bool { return !s.Borrows })
		a.lendAgent(notIn(borrowers, before)...)
		before = borrowers
		return tell(now)
	}
}

// clientID is the [holder.Store]'s Client. It tells this machine from the user's others, without giving away its name.
func clientID(hop *sshhop.Hop, m localhost.Machine) string {
	if hop.IsLocal() {
		return "local"
	}
	if !hop.ForwardsAgent() {
		return ""
	}
	name, _ := os.Hostname() // without one, the folder must do
	return shortHash(name + "\x00" + m.StatePath())[:8]
}
