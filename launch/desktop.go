package launch

import (
	"aid/launch/internal/desktop"
	"aid/sshhop"
)

// desktopFeatures is what a launch offers of this machine.
func desktopFeatures(t target, agent *Agent) desktop.Features {
	c, flags, info := t.caller, t.flags, t.ws.Info()
	return desktop.Choice{
		Flags:  desktop.Switches{Paste: flags.Paste, Browser: flags.Browser, Ports: flags.Ports},
		Config: desktop.Switches{Paste: info.Config.Paste, Browser: info.Config.Browser, Ports: info.Config.Ports},
		Local:  info.Local, AttendedAgent: agent != nil && !flags.Batch && (flags.Detach || c.wantsPty(flags) && isTerminal(c.Stdin)),
	}.Features()
}

func desktopOptions(t target, hop *sshhop.Hop, features desktop.Features) desktop.Options {
	return desktop.Options{Features: features, Machine: t.resolver.Machine, Private: t.resolver.Hop.Private, Hop: hop, Console: t.console}
}
