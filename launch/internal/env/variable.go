// Package env decides which variables a launch gets.
//
// [Layers.Merge] lays the sources over one another, and does no I/O. [ReadAsked]
// reads the variables that a command line asks for, and [Saved] keeps those that
// stay with a workspace.
package env

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"aid/sshhop/environ"
)

// Layer is where a variable comes from.
type Layer int

// The layers. A later one beats an earlier one.
const (
	Terminal Layer = iota
	SSHConfig
	ForwardEnv
	Credentials
	AgentRow
	Config
	SavedForWorkspace
	SavedForBranch
	File
	CommandLine
	Pane
)

var layerNames = [...]string{
	Terminal: "terminal", SSHConfig: "ssh config", ForwardEnv: "forward_env", Credentials: "credentials", AgentRow: "agent",
	Config: "config", SavedForWorkspace: "saved", SavedForBranch: "saved for the branch", File: "file",
	CommandLine: "command line", Pane: "pane",
}

// Variable is one variable of a launch.
type Variable struct {
	Name, Value string
	Layer       Layer
	// File is the env file that set it, if its Layer is File.
	File string
}

// Source tells the user where v came from.
func (v Variable) Source() string { return cmp.Or(v.File, layerNames[v.Layer]) }

// Variables is a list in which a later entry beats an earlier one of the same name.
type Variables []Variable

// Entries spells the variables as NAME=value.
func (vars Variables) Entries() []string {
	entries := make([]string, len(vars))
	for i, v := range vars {
		entries[i] = v.Name + "=" + v.Value
	}
	return entries
}

// Names lists the variables' names.
func (vars Variables) Names() []string {
	names := make([]string, len(vars))
	for i, v := range vars {
		names[i] = v.Name
	}
	return names
}

// Except returns the variables for which drop is false.
func (vars Variables) Except(drop func(Variable) bool) Variables {
	return slices.DeleteFunc(slices.Clone(vars), drop)
}

// winners keeps the last entry for each name, in order of name.
func (vars Variables) winners() Variables {
	last := make(map[string]Variable, len(vars))
	for _, v := range vars {
		last[v.Name] = v
	}
	return slices.SortedFunc(maps.Values(last), func(a, b Variable) int { return cmp.Compare(a.Name, b.Name) })
}

func (l Layer) fromEntries(entries []string) Variables {
	var vars Variables
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		vars = append(vars, Variable{Name: name, Value: value, Layer: l})
	}
	return vars
}

func (l Layer) fromMap(values map[string]string) Variables {
	var vars Variables
	for name, value := range values {
		vars = append(vars, Variable{Name: name, Value: value, Layer: l})
	}
	return vars
}

// fromCaller copies those of names that the caller's environment has.
func (l Layer) fromCaller(caller, names []string) Variables {
	var vars Variables
	for _, name := range names {
		if value, ok := environ.Lookup(caller, name); ok {
			vars = append(vars, Variable{Name: name, Value: value, Layer: l})
		}
	}
	return vars
}
