package launch

import (
	"aid/launch/internal/desktop"
	"aid/launch/internal/desktop/editor"
	"aid/launch/internal/job"
	"aid/launch/internal/place"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/session"
	"aid/sshhop"
	"aid/sshhop/environ"
)

// desktopFeatures is what a launch offers of this machine. sessionGitHosts are those of a session that is being attached to.
func desktopFeatures(t target, agent *Agent, sessionGitHosts ...string) desktop.Features {
	c, flags, info := t.caller, t.flags, t.ws.Info()
	keys := info.Config
	return desktop.Choice{
		Flags:  desktop.Switches{Paste: flags.Paste, Browser: flags.Browser, Ports: flags.Ports, Editor: flags.Editor, GitHosts: flags.GitCredentials},
		Config: desktop.Switches{Paste: keys.Paste, Browser: keys.Browser, Ports: keys.Ports, Editor: keys.Editor, GitHosts: keys.GitCredentials},
		Local:  info.Local, AttendedAgent: agent != nil && !flags.Batch && (flags.Detach || c.wantsPty(flags) && isTerminal(c.Stdin)),
		NoEditor:      editor.Line(t.resolver.Machine) == "",
		LendsByConfig: agent != nil && !flags.Batch, SessionGitHosts: sessionGitHosts,
	}.Features()
}

func desktopOptions(t target, hop *sshhop.Hop, features desktop.Features, in desktop.Copy) desktop.Options {
	return desktop.Options{
		Features: features, Machine: t.resolver.Machine, Private: t.resolver.Hop.Private, Hop: hop, Console: t.console,
		Copy: in, CheckLinks: func(path string) error { return local.CheckLinks(t.resolver.Machine, path) },
	}
}

// gitLogin lends on_create the hosts that the launch's command gets.
func gitLogin(in entered, agent *Agent) desktop.GitLogin {
	if in.onCreateLine() == "" {
		return desktop.GitLogin{}
	}
	return desktop.GitLogin{
		Hop: in.Hop, Hosts: desktopFeatures(in.target, agent).GitHosts,
		Environ: environ.Without(in.resolver.Machine.Environ, in.resolver.Hop.Private...), Note: in.caller.UI.Note,
	}
}

// enteredCopy is the copy that a launch has entered, if it has.
func enteredCopy(at *place.Entry) desktop.Copy {
	if at.CopyOf == nil {
		return desktop.Copy{}
	}
	return desktop.Copy{Checkout: at.CopyOf.Top, Top: at.Top}
}

// sessionCopy is the copy that a session runs in, if this machine has sent it.
func sessionCopy(t target, hop *sshhop.Hop, s session.Session) desktop.Copy {
	checkout, top := job.Store{Machine: t.caller.machine()}.SentFrom(hop.Account(), s.Dir)
	return desktop.Copy{Checkout: checkout, Top: top}
}
