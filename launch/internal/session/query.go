package session

import (
	"cmp"
	"path"
	"slices"

	"aid/launch/internal/env"
	"aid/launch/internal/holder"
)

// Query is what a command line asks of a session. What the line leaves out
// matches any session.
type Query struct {
	// Name is that of --name, or "".
	Name string
	// Agent is the zero value for a plain command.
	Agent Agent
	// Args are the command, or the agent's own arguments.
	Args []string
	// Asked are the variables that the line itself sets, less those that cannot be set.
	Asked  env.Variables
	Branch string
	// Placed says that the line names a directory or a branch, or with no Name that its workspace does.
	Placed bool
	Origin holder.Origin
	// GitHosts go into a new session's record, and need not match.
	GitHosts []string

	// dir is where the command would start. The Opener guesses it, or asks the workspace.
	dir string
}

// Agent is what a line asks of an agent.
type Agent struct {
	Name, Model string
	// ModelByConfig says that the line has not asked for the Model.
	ModelByConfig bool
	// Any means that the line has not asked for that agent, and would return to a session of any.
	Any bool
	// Yolo is the approval mode. YoloAsked says that the line chose it, either way.
	Yolo, YoloAsked bool
	HasPrompt       bool
}

// baseName is what a new session is called, unless that name is taken.
func (q Query) baseName() string {
	switch {
	case q.Agent.Name != "":
		return cmp.Or(asName(q.Agent.Name), "agent")
	case len(q.Args) > 0:
		return cmp.Or(asName(path.Base(q.Args[0])), "command")
	}
	return "shell"
}

// record describes a new session that starts with vars.
func (q Query) record(name string, vars env.Variables) holder.Record {
	r := holder.NewRecord()
	r.Name, r.Dir, r.Branch, r.Args = name, q.dir, q.Branch, r.Digest(q.Args...)
	r.Origin, r.GitHosts = &q.Origin, q.GitHosts
	r.Agent, r.Model, r.Yolo = q.Agent.Name, q.Agent.Model, q.Agent.Yolo
	// Credentials are left out: a digest would let a guess at one be checked.
	for _, entry := range vars.Except(func(v env.Variable) bool { return v.Layer == env.Credentials }).Entries() {
		r.Variables = append(r.Variables, r.Digest(entry))
	}
	return r
}

// mismatch names what the line asks for that s does not have, or is "".
func (q Query) mismatch(s Session) string {
	switch a := q.Agent; {
	case a.Name != "" && a.Name != s.Agent:
		return "another agent"
	case a.HasPrompt:
		return "a prompt"
	case a.Model != "" && !a.ModelByConfig && a.Model != s.Model:
		return "another model"
	case a.YoloAsked && a.Yolo != s.Yolo:
		return "another approval mode"
	case len(q.Args) > 0 && (a.Name != s.Agent || s.Digest(q.Args...) != s.Args):
		return "another command"
	case q.Placed && !q.startedLike(s) && (!s.In(q.dir) || q.Branch != "" && q.Branch != s.Branch):
		return "another directory or branch"
	case slices.ContainsFunc(q.Asked.Entries(), func(entry string) bool { return !slices.Contains(s.Variables, s.Digest(entry)) }):
		return "other variables"
	}
	return ""
}

// startedLike reports whether the line names its directory and branch as the one that
// started s did. It then means s, even if the branch has since moved to another worktree.
func (q Query) startedLike(s Session) bool { return q.Branch != "" && q.speltLike(s) }

// speltLike reports whether the line spells its directory, and its branch if it has one, as the line that started s did.
func (q Query) speltLike(s Session) bool {
	return s.Origin != nil && *s.Origin == q.Origin && s.Branch == q.Branch
}

// returnsToAny returns those of sessions that run, and that a line with no --name means.
func (q Query) returnsToAny(sessions []Session) []Session {
	return slices.DeleteFunc(slices.Clone(sessions), func(s Session) bool { return s.State != holder.Running || !q.returnsTo(s) })
}

// returnsTo reports whether a line with no --name means s. It never means a
// session that was given a name of its own.
func (q Query) returnsTo(s Session) bool {
	sameCommand := q.Agent.Name != "" || s.Agent == "" && s.Digest(q.Args...) == s.Args
	return derivesFrom(s.Name, q.baseName()) && sameCommand && s.In(q.dir) && s.Branch == q.Branch && q.mismatch(s) == ""
}
