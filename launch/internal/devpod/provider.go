package devpod

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// HasCopy reports whether ws works on a copy of its source folder, in which case the
// folder on this machine does not show the work done in it. Only a Docker engine on
// this machine mounts the folder: ssh, cloud and Kubernetes providers upload it.
func (s Store) HasCopy(ws *Workspace) bool {
	if ws == nil {
		return false
	}
	name := ws.Provider.Name
	engine := s.setting("contexts", s.Context, "providers", name, "options", "DOCKER_HOST", "value")
	if ws.Machine.ID != "" || strings.HasPrefix(engine, "ssh://") || strings.HasPrefix(engine, "tcp://") {
		return true
	}
	var provider struct {
		Agent struct {
			// Local is a boolean, in quotes or not.
			Local  json.RawMessage
			Driver string
		}
	}
	data, err := os.ReadFile(filepath.Join(filepath.Dir(s.dir), "providers", name, "provider.json"))
	if err != nil || json.Unmarshal(data, &provider) != nil {
		return name != "docker"
	}
	local, _ := strconv.ParseBool(strings.Trim(string(provider.Agent.Local), `"`))
	return !local || provider.Agent.Driver != "" && provider.Agent.Driver != "docker"
}
