package launch

import "time"

// Listed is one workspace in a list.
type Listed struct {
	// Name is a spelling that leads to this workspace and no other.
	Name string `json:"name"`
	// Kind is local, config, devpod, devsy, ssh, herdr, or recent for one known only from its use.
	Kind string `json:"kind"`
	// Repo is set if Target is a clone that dl made, and says of what: owner/repo@branch, for example.
	Repo     string    `json:"repo,omitempty"`
	Target   string    `json:"target,omitempty"`
	LastUsed time.Time `json:"last_used,omitzero"`
}

// List returns the workspaces, most recently used first. It only reads files,
// and a source that cannot be read costs a warning.
func List(c Caller, sshConfig string) []Listed {
	var listed []Listed
	for _, item := range newCatalog(c, sshConfig).List(func(err error) { c.UI.Warn(err.Error()) }) {
		listed = append(listed, Listed(item))
	}
	return listed
}

// AsFirstWord spells a workspace so that dl does not take it for a verb, as in ssh://pull.
func AsFirstWord(c Caller, sshConfig, workspace string) string {
	return newCatalog(c, sshConfig).AsFirstWord(workspace)
}
