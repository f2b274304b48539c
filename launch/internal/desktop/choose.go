package desktop

import (
	"cmp"
	"slices"
)

// Switches are the features as the flags or the config set them. One that is nil is not set.
type Switches struct {
	Paste, Browser, Ports, Editor *bool
	GitHosts                      []string
}

// Choice is all that decides which features a launch gets.
type Choice struct {
	Flags, Config Switches
	// Local means that the workspace is this machine, which has all of them already.
	Local bool
	// AttendedAgent means that the command is an agent, and that a user is or will be at its terminal.
	AttendedAgent bool
	// NoEditor means that the user has set no editor on this machine.
	NoEditor bool
}

// Features decides. The flags have the last word. The config and the defaults are only for an attended agent.
func (c Choice) Features() Features {
	if c.Local {
		return Features{}
	}
	choose := func(flag, key *bool, byDefault bool) bool {
		if !c.AttendedAgent {
			return flag != nil && *flag
		}
		return *cmp.Or(flag, key, &byDefault)
	}
	hosts := c.Flags.GitHosts
	if c.AttendedAgent {
		hosts = slices.Concat(c.Config.GitHosts, hosts)
	}
	return Features{
		GitHosts: hosts,
		Editor:   choose(c.Flags.Editor, c.Config.Editor, true) && !c.NoEditor,
		Paste:    choose(c.Flags.Paste, c.Config.Paste, true),
		Browser:  choose(c.Flags.Browser, c.Config.Browser, true),
		Ports:    choose(c.Flags.Ports, c.Config.Ports, false),
	}
}

// ToSetUp returns the features for which a command must be prepared, given the names of
// its variables. A BROWSER, VISUAL or EDITOR that the user has set stays.
func (f Features) ToSetUp(variables []string) Features {
	f.Browser = f.Browser && !slices.Contains(variables, "BROWSER")
	f.Editor = f.Editor && !slices.Contains(variables, "VISUAL") && !slices.Contains(variables, "EDITOR")
	return f
}
