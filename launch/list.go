package launch

import "aid/launch/internal/workspace"

// Listed is one workspace in a list.
type Listed = workspace.Listed

// List returns the workspaces, most recently used first. It only reads files,
// and a source that cannot be read costs a warning.
func List(c Caller, sshConfig string) []Listed {
	return newCatalog(c, sshConfig).List(func(err error) { c.UI.Warn(err.Error()) })
}

// AsFirstWord spells a workspace so that dl does not take it for a verb, as in ssh://pull.
func AsFirstWord(c Caller, sshConfig, name string) string {
	return newCatalog(c, sshConfig).AsFirstWord(name)
}
