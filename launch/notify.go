package launch

import (
	"cmp"

	"aid/launch/internal/session"
)

// notify is the line of the flag, or else of the config. A launch that is in no session has none.
func (t target) notify() session.Notify {
	if !t.flags.Persistent() {
		return session.Notify{}
	}
	return session.Notify{Line: valueOf(cmp.Or(t.flags.Notify, t.ws.Info().Config.Notify)), ByFlag: t.flags.Notify != nil}
}
