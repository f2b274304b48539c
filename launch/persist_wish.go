package launch

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/holder"
)

// wish is what a line asks of a session.
type wish struct {
	agent *Agent // nil for a plain command
	// args are the command, or the agent's own arguments.
	args        []string
	variables   []string
	dir, branch string
	// placed says that the line names a directory or a branch.
	placed bool
}

func (j *job) wish(p plan, dir string) wish {
	w := wish{agent: j.Agent, args: p.argv, variables: p.asked.entries(), dir: dir, branch: j.branch()}
	if j.Agent != nil {
		w.args = j.Agent.Args
	}
	w.variables = slices.DeleteFunc(w.variables, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return j.barred(name) != ""
	})
	w.placed = j.Flags.Cwd != "" || w.branch != "" || j.ws.Dir != "" || !j.ws.isLocal() && len(p.dirs) > 0
	return w
}

func (w wish) baseName() string {
	switch {
	case w.agent != nil:
		return cmp.Or(asSessionName(w.agent.Name), "agent")
	case len(w.args) > 0:
		return cmp.Or(asSessionName(path.Base(w.args[0])), "command")
	}
	return "shell"
}

func (w wish) record(name string, env variables) holder.Record {
	r := holder.NewRecord()
	r.Name, r.Dir, r.Branch, r.Args = name, w.dir, w.branch, r.Digest(w.args...)
	if w.agent != nil {
		r.Agent, r.Model, r.Yolo = w.agent.Name, w.agent.Model, w.agent.Yolo
	}
	// Credentials are left out: a digest would let a guess at one be checked.
	for _, v := range env {
		if v.source != credentialsLayer {
			r.Variables = append(r.Variables, r.Digest(v.name+"="+v.value))
		}
	}
	return r
}

// news names what the line asks for that s does not have, or is empty. What a
// line leaves unsaid is never new.
func (w wish) news(s holder.Session) string {
	a := cmp.Or(w.agent, &Agent{})
	switch {
	case w.agent != nil && a.Name != s.Agent:
		return "another agent"
	case a.HasPrompt:
		return "a prompt"
	case a.Model != "" && a.Model != s.Model:
		return "another model"
	case a.YoloAsked && a.Yolo != s.Yolo:
		return "another approval mode"
	case len(w.args) > 0 && (a.Name != s.Agent || s.Digest(w.args...) != s.Args):
		return "another command"
	case w.placed && (!s.In(w.dir) || w.branch != "" && w.branch != s.Branch):
		return "another directory or branch"
	case slices.ContainsFunc(w.variables, func(entry string) bool { return !slices.Contains(s.Variables, s.Digest(entry)) }):
		return "other variables"
	}
	return ""
}

// returnsTo reports whether a line with no --name means s.
func (w wish) returnsTo(s holder.Session) bool {
	sameCommand := w.agent != nil || s.Agent == "" && s.Digest(w.args...) == s.Args
	// A session that was given a name is returned to by that name.
	suffix, ours := strings.CutPrefix(s.Name, w.baseName())
	ours = ours && (suffix == "" || len(suffix) > 1 && strings.TrimRight(suffix, "0123456789") == "-")
	return ours && sameCommand && s.In(w.dir) && s.Branch == w.branch && w.news(s) == ""
}
