package launch

import (
	"cmp"
	"slices"

	"aid/launch/internal/desktop"
	"aid/launch/internal/env"
	"aid/sshhop"
)

// desktopFeatures is what a launch offers of this machine. The flags have the last
// word. The config and the defaults are only for an agent that has a user.
func desktopFeatures(t target, agent *Agent) desktop.Features {
	c, flags, settings := t.caller, t.flags, t.ws.Info().Config
	if t.ws.Info().Local {
		return desktop.Features{} // it has all of that already
	}
	hasUser := flags.Detach || c.wantsPty(flags) && isTerminal(c.Stdin)
	choose := func(flag, key *bool, byDefault bool) bool {
		if agent == nil || !hasUser || flags.Batch {
			return valueOf(flag)
		}
		return *cmp.Or(flag, key, &byDefault)
	}
	return desktop.Features{
		Paste:   choose(flags.Paste, settings.Paste, true),
		Browser: choose(flags.Browser, settings.Browser, true),
		Ports:   choose(flags.Ports, settings.Ports, false),
	}
}

// toSetUp is the features for which a command must be prepared. A BROWSER that the user has set stays.
func toSetUp(features desktop.Features, vars env.Environment) desktop.Features {
	features.Browser = features.Browser && !slices.Contains(vars.Set.Names(), "BROWSER")
	return features
}

func desktopOptions(t target, hop *sshhop.Hop, features desktop.Features) desktop.Options {
	return desktop.Options{Features: features, Machine: t.resolver.Machine, Private: t.resolver.Hop.Private, Hop: hop, Console: t.console}
}
