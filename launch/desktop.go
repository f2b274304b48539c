package launch

import (
	"aid/launch/internal/desktop"
	"aid/sshhop"
)

// desktopFeatures is what a launch offers of this machine.
func desktopFeatures(t target, agent *Agent) desktop.Features {
	c, flags, info := t.caller, t.flags, t.ws.Info()
	keys := info.Config
	return desktop.Choice{
		Flags:  desktop.Switches{Paste: flags.Paste, Browser: flags.Browser, Ports: flags.Ports, Editor: flags.Editor, GitHosts: flags.GitCredentials},
		Config: desktop.Switches{Paste: keys.Paste, Browser: keys.Browser, Ports: keys.Ports, Editor: keys.Editor, GitHosts: keys.GitCredentials},
		Local:  info.Local, AttendedAgent: agent != nil && !flags.Batch && (flags.Detach || c.wantsPty(flags) && isTerminal(c.Stdin)),
	}.Features()
}

func desktopOptions(t target, hop *sshhop.Hop, features desktop.Features) desktop.Options {
	return desktop.Options{Features: features, Machine: t.resolver.Machine, Private: t.resolver.Hop.Private, Hop: hop, Console: t.console}
}
