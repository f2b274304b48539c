package doctor

import (
	"context"
	_ "embed"
	"strings"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/remote"
	"aid/sshhop"
)

//go:embed keychain.sh
var keychainScript string

// keychain warns if an installed agent will not find its login, since macOS keeps the Keychain locked under SSH.
func (d *Doctor) keychain(ctx context.Context, hop *sshhop.Hop, l Launch, agent agents.Agent) error {
	if agent.KeychainFallback == "" || l.Workspace.Info().Local {
		return nil
	}
	script := agentpath.Assign("folder", agent.Folder) + keychainScript
	args := append([]string{agent.KeychainFallback}, agent.Credentials...)
	out, err := remote.Output(ctx, remote.Limited(hop, nil), remote.Script("dl-doctor", script, args...))
	if strings.TrimSpace(out) == "locked" {
		d.warn(agent.Name+" is not logged in unless a launch brings a key, since a Mac's Keychain is locked under SSH",
			"log in once in a launch there; or "+agent.Login+", and launch with aid's --credentials")
	}
	return err
}
