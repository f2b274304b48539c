package devpod

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// providerOf names the provider of ws. Here and below, a nil ws stands for a new workspace.
func (s Store) providerOf(ws *Workspace) string {
	if ws != nil {
		return ws.Provider.Name
	}
	return s.provider
}

// option is the value that the config gives to an option of a provider.
func (s Store) option(provider, name string) string {
	return s.setting("contexts", s.Context, "providers", provider, "options", name, "value")
}

// readBeside reads a record of the context that is not a workspace's, and reports whether it could.
func readBeside[T any](s Store, into *T, path ...string) bool {
	data, err := os.ReadFile(filepath.Join(filepath.Dir(s.dir), filepath.Join(path...)))
	return err == nil && json.Unmarshal(data, into) == nil
}

// Docker returns the Docker client that ws needs on this machine, or "" if its provider needs none.
func (s Store) Docker(ws *Workspace) string {
	if s.providerOf(ws) != "docker" {
		return ""
	}
	return s.option("docker", "DOCKER_PATH")
}

// ChangesOwner reports whether building ws gives its folder on this machine to the
// container's user. With rootless Docker, the container's root is the user here.
func (s Store) ChangesOwner(ws *Workspace) bool {
	host := s.option("docker", "DOCKER_HOST")
	return runtime.GOOS == "linux" && s.providerOf(ws) == "docker" && !isRemote(host) && !strings.HasPrefix(host, "unix:///run/user/")
}

func isRemote(dockerHost string) bool {
	return strings.HasPrefix(dockerHost, "ssh://") || strings.HasPrefix(dockerHost, "tcp://")
}

// IdleStop returns how long after its last connection the provider stops ws, and the
// command that puts that off. Both are "" if it does so only after a day, or never.
func (s Store) IdleStop(ws *Workspace) (after, remedy string) {
	const option = "INACTIVITY_TIMEOUT"
	if ws == nil {
		return "", ""
	}
	// A workspace, or its machine, keeps the options that the provider had when it was made.
	var machine struct{ Provider provider }
	if ws.Machine.ID != "" {
		readBeside(s, &machine, "machines", ws.Machine.ID, "machine.json")
	}
	after = cmp.Or(machine.Provider.Options[option].Value, ws.Provider.Options[option].Value, s.option(ws.Provider.Name, option))
	if limit, err := time.ParseDuration(after); err != nil || limit <= 0 || limit >= 24*time.Hour {
		return "", ""
	}
	// An empty value would not do: a machine then stops after 20 minutes.
	return after, s.Typed("up " + ws.ID + " " + s.Engine.skipIDE + " --provider-option " + option + "=720h")
}

// HasCopy reports whether ws works on a copy of its source folder, in which case the
// folder on this machine does not show the work done in it. Only a Docker engine on
// this machine mounts the folder: ssh, cloud and Kubernetes providers upload it.
func (s Store) HasCopy(ws *Workspace) bool {
	if ws == nil {
		return false
	}
	name := ws.Provider.Name
	if ws.Machine.ID != "" || isRemote(s.option(name, "DOCKER_HOST")) {
		return true
	}
	var provider struct {
		Agent struct {
			// Local is a boolean, in quotes or not.
			Local  json.RawMessage
			Driver string
		}
	}
	if !readBeside(s, &provider, "providers", name, "provider.json") {
		return name != "docker"
	}
	local, _ := strconv.ParseBool(strings.Trim(string(provider.Agent.Local), `"`))
	return !local || provider.Agent.Driver != "" && provider.Agent.Driver != "docker"
}
