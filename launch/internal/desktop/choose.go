package desktop

import (
	"cmp"
	"slices"

	"aid/launch/internal/spelling"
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
	// LendsByConfig means that the config's GitHosts apply. Unlike the rest they need no terminal.
	LendsByConfig bool
	// SessionGitHosts are those that the session was started with. A workspace can write them, so they only choose among the config's.
	SessionGitHosts []string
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
	return Features{
		GitHosts: c.gitHosts(),
		Editor:   choose(c.Flags.Editor, c.Config.Editor, true) && !c.NoEditor,
		Paste:    choose(c.Flags.Paste, c.Config.Paste, true),
		Browser:  choose(c.Flags.Browser, c.Config.Browser, true),
		Ports:    choose(c.Flags.Ports, c.Config.Ports, false),
	}
}

func (c Choice) gitHosts() []string {
	hosts := spelling.GitHosts(c.Flags.GitHosts)
	for _, host := range spelling.GitHosts(c.Config.GitHosts) {
		if c.LendsByConfig || slices.Contains(c.SessionGitHosts, host) {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// ToSetUp returns the features for which a command must be prepared, given the names of
// its variables. A BROWSER, VISUAL or EDITOR that the user has set stays.
func (f Features) ToSetUp(variables []string) Features {
	f.Browser = f.Browser && !slices.Contains(variables, "BROWSER")
	f.Editor = f.Editor && !slices.Contains(variables, "VISUAL") && !slices.Contains(variables, "EDITOR")
	return f
}
