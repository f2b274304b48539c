package request

import (
	"slices"
	"strings"

	"aid/launch/internal/flagword"
)

// Agent is what dl must know of the agent that aid chose. It never holds the prompt.
type Agent struct {
	// Name is the table's row, and ID what a session manager calls it.
	Name, ID string
	// Credentials names the agent's credential variables, and Login says how to log it in.
	Credentials []string
	Login       string
	// Installer is a shell line. Install says to run it if the agent is missing.
	Installer string
	Install   bool
	// Env is what the row sets, as NAME=value.
	Env []string

	Model string
	// ModelByConfig and HereByConfig say that the config has a default for that flag, which the line has
	// not replaced with a value of its own. It may have switched it off.
	ModelByConfig, HereByConfig bool
	// Yolo is the approval mode. YoloAsked says that the line chose it, either way.
	Yolo, YoloAsked bool
	HasPrompt       bool
	// Args are the agent's own arguments, from after "--" on aid's line.
	Args []string
	// CanContinue says that aid --continue would bring this launch back.
	CanContinue bool
	// Again is the aid line, if that only names a session. It is run again if the session turns out to have another agent.
	Again []string
	// Continue says that this launch continues a conversation.
	Continue bool
	// AttachOnly says that the line must start nothing if its session is gone.
	AttachOnly bool
}

// MayHoldPrompt reports whether a word of the command could contain the prompt. In a
// launch with a prompt, that is any word but the agent's own arguments. a may be
// nil.
func (a *Agent) MayHoldPrompt(word string) bool {
	return a != nil && a.HasPrompt && !slices.Contains(a.Args, word)
}

// AskedModel is the model that the line itself names, or "".
func (a *Agent) AskedModel() string {
	if a.ModelByConfig {
		return ""
	}
	return a.Model
}

// agentField is one field of an Agent under its key. One of the pointers is set.
type agentField struct {
	key  string
	text *string
	list *[]string
	on   *bool
}

func (a *Agent) fields() []agentField {
	return []agentField{
		{key: "name", text: &a.Name},
		{key: "id", text: &a.ID},
		{key: "credential", list: &a.Credentials},
		{key: "login", text: &a.Login},
		{key: "installer", text: &a.Installer},
		{key: "install", on: &a.Install},
		{key: "env", list: &a.Env},
		{key: "model", text: &a.Model},
		{key: "model-by-config", on: &a.ModelByConfig},
		{key: "here-by-config", on: &a.HereByConfig},
		{key: "yolo", on: &a.Yolo},
		{key: "yolo-asked", on: &a.YoloAsked},
		{key: "has-prompt", on: &a.HasPrompt},
		{key: "arg", list: &a.Args},
		{key: "again", list: &a.Again},
		{key: "can-continue", on: &a.CanContinue},
		{key: "continue", on: &a.Continue},
		{key: "attach-only", on: &a.AttachOnly},
	}
}

// Flags encodes the agent as dl's hidden flag, --aid=KEY[=VALUE], repeated for each
// value. That needs no escaping, so values may hold any bytes and stay the same
// length.
func (a *Agent) Flags() []string {
	var w flagword.Words
	for _, f := range a.fields() {
		switch flag := "--aid=" + f.key; {
		case f.text != nil:
			w.Text(flag, *f.text)
		case f.list != nil:
			w.Each(flag, *f.list)
		default:
			w.When(flag, *f.on)
		}
	}
	return w
}

// ParseAgent reads the values of dl's hidden flag. It returns nil if there are
// none, and skips a key that it does not know, as from an aid of another version.
func ParseAgent(values []string) *Agent {
	if len(values) == 0 {
		return nil
	}
	a := new(Agent)
	fields := a.fields()
	for _, pair := range values {
		key, value, _ := strings.Cut(pair, "=")
		for _, f := range fields {
			switch {
			case f.key != key:
			case f.text != nil:
				*f.text = value
			case f.list != nil:
				*f.list = append(*f.list, value)
			default:
				*f.on = true
			}
		}
	}
	return a
}
