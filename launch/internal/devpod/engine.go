package devpod

import (
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/spelling"
)

// Engine is a program that builds workspaces: devpod, or its successor Devsy. Its
// fields are all that differs between the two.
type Engine struct {
	// Name is the program's. Its folder, variables, labels and aliases are named after it.
	Name string
	// Title names it in a sentence.
	Title string

	releases string
	// group comes before up, ssh, status, stop and delete.
	group []string
	// resultFlag chooses the format of a command's result.
	resultFlag string
	// upFlags make up log the output of a build. Devsy does that only along with its own debugging.
	upFlags []string
	// skipIDE keeps up from opening the workspace's IDE.
	skipIDE string
	// ignoresHome means that it may keep its records in the default folder whatever
	// its HOME variable says, as Devsy 1.1.0 does.
	ignoresHome bool
	// defersPostCreate means that up leaves postCreateCommand running in the
	// background, unless the devcontainer's waitFor says otherwise.
	defersPostCreate bool
}

// Engines lists the engines, in the order in which they are preferred.
var Engines = []*Engine{
	{
		Name: spelling.Devpod, Title: "devpod", releases: "https://github.com/skevetter/devpod/releases",
		resultFlag: "--output", skipIDE: "--open-ide=false",
	},
	{
		Name: spelling.Devsy, Title: "Devsy", releases: "https://github.com/devsy-org/devsy/releases", group: []string{"workspace"},
		resultFlag: "--result-format", upFlags: []string{"--debug"}, skipIDE: "--ide-launch=skip",
		ignoresHome: true, defersPostCreate: true,
	},
}

// Named returns the engine of that name, or nil.
func Named(name string) *Engine {
	if i := slices.IndexFunc(Engines, func(e *Engine) bool { return e.Name == name }); i >= 0 {
		return Engines[i]
	}
	return nil
}

// Address spells the engine's workspace id.
func (e *Engine) Address(id string) string { return e.Name + ":" + id }

// Alias is the host name that the engine gives a workspace in the user's ssh config.
func (e *Engine) Alias(id string) string { return id + "." + e.Name }

// NotInstalled is the error for a machine that lacks the engine that is to build a workspace.
func (e *Engine) NotInstalled() *fault.Error {
	other := e.other()
	return fault.New(fault.NoLaunch, "%s is not installed", e.Title).WithHint(
		"install it from " + e.releases + ", then run: " + e.Name + " provider add docker; or use " + other.Title + ", from " + other.releases)
}

func (e *Engine) other() *Engine {
	return Engines[slices.IndexFunc(Engines, func(other *Engine) bool { return other != e })]
}

// variable is the name of one of the engine's environment variables, such as DEVPOD_HOME.
func (e *Engine) variable(suffix string) string { return strings.ToUpper(e.Name) + "_" + suffix }

// command is the arguments that run one of the engine's verbs on a workspace.
func (e *Engine) command(verb string, args ...string) []string {
	return slices.Concat(e.group, []string{verb}, args)
}
