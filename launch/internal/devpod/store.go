// Package devpod reads devpod's records and runs its commands. Whatever a file
// can answer is read from the file: the quickest devpod command takes 100 ms.
package devpod

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"aid/launch/internal/spelling"
	"aid/launch/internal/textfile"
)

// The variables that replace the default context and provider of devpod's config.
const (
	contextVariable  = "DEVPOD_CONTEXT"
	providerVariable = "DEVPOD_PROVIDER"
)

// Store is the records of one devpod context.
type Store struct {
	Context string
	// fromVariable means that the context is not that of the config.
	fromVariable bool
	dir          string
	// config is the text of config.yaml, and provider the one for new workspaces.
	config, provider string
}

// Workspace is devpod's record of one workspace.
type Workspace struct {
	ID     string `json:"id"`
	Source Source `json:"source"`
	// Devcontainer is relative to the source, and empty for the default file.
	Devcontainer string `json:"devContainerPath"`
	IDE          named  `json:"ide"`
	Provider     named  `json:"provider"`
	LastUsed     string `json:"lastUsed"`
	// Machine is set if a provider made a machine for the workspace.
	Machine struct {
		ID string `json:"machineId"`
	} `json:"machine"`
}

type named struct {
	Name string `json:"name"`
}

// Source is what a workspace was made from.
type Source struct {
	Folder     string `json:"localFolder"`
	Repository string `json:"gitRepository"`
	Image      string `json:"image"`
}

func (s Source) String() string { return cmp.Or(s.Folder, spelling.Redact(s.Repository), s.Image) }

// Build is what a finished devpod up leaves behind.
type Build struct {
	User     string
	Finished time.Time
}

// Open finds the store that devpod itself would use.
func Open(home string, getenv func(string) string) Store {
	root := cmp.Or(getenv("DEVPOD_HOME"), filepath.Join(home, ".devpod"))
	var s Store
	s.config, _ = textfile.Read(cmp.Or(getenv("DEVPOD_CONFIG"), filepath.Join(root, "config.yaml")))
	s.Context = cmp.Or(getenv(contextVariable), s.setting("defaultContext"), "default")
	s.fromVariable = getenv(contextVariable) != ""
	s.provider = cmp.Or(getenv(providerVariable), s.setting("contexts", s.Context, "defaultProvider"))
	s.dir = filepath.Join(root, "contexts", s.Context, "workspaces")
	return s
}

// Typed is a devpod command for the user to type, which reaches the same context.
func (s Store) Typed(words string) string {
	if s.fromVariable {
		words += " --context " + s.Context
	}
	return "devpod " + words
}

// Docker returns the Docker client that ws needs on this machine, or "" if its
// provider needs none. A nil ws stands for a new workspace.
func (s Store) Docker(ws *Workspace) string {
	if ws != nil {
		s.provider = ws.Provider.Name
	}
	if s.provider != "docker" {
		return ""
	}
	return s.setting("contexts", s.Context, "providers", "docker", "options", "DOCKER_PATH", "value")
}

// setting follows keys through config.yaml, which devpod writes as plain nested
// maps, two spaces a level. It returns "" for anything else.
func (s Store) setting(keys ...string) string {
	depth := 0
	for line := range strings.Lines(s.config) {
		indent := strings.Repeat("  ", depth)
		if !strings.HasPrefix(line, indent) && strings.TrimSpace(line) != "" {
			break
		}
		if value, ok := strings.CutPrefix(line, indent+keys[depth]+":"); ok {
			if depth++; depth == len(keys) {
				value, _, _ = strings.Cut(value, " #")
				return strings.Trim(value, " \t\n\"'")
			}
		}
	}
	return ""
}

// Has reports whether there is a record for id, readable or not.
func (s Store) Has(id string) bool {
	_, err := os.Stat(filepath.Join(s.dir, id, "workspace.json"))
	return err == nil
}

// Get returns the record for id, or nil if there is none.
func (s Store) Get(id string) (*Workspace, error) {
	ws := &Workspace{}
	if err := s.read(id, "workspace.json", ws); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	ws.ID = id
	return ws, nil
}

// All returns every record that can be read, and an error for the others.
func (s Store) All() ([]*Workspace, error) {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var all []*Workspace
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		ws, bad := s.Get(entry.Name())
		if err = cmp.Or(err, bad); ws != nil {
			all = append(all, ws)
		}
	}
	return all, err
}

// Built returns the last finished build of id, or nil if none ever finished.
func (s Store) Built(id string) *Build {
	const file = "workspace_result.json"
	var result struct {
		MergedConfig     struct{ RemoteUser, ContainerUser string }
		ContainerDetails struct {
			Config struct{ Labels map[string]string }
		}
	}
	info, err := os.Stat(filepath.Join(s.dir, id, file))
	if err != nil || s.read(id, file, &result) != nil {
		return nil
	}
	// This is the order in which devpod picks the user of its own ssh alias.
	user := cmp.Or(result.MergedConfig.RemoteUser, result.ContainerDetails.Config.Labels["devpod.user"], result.MergedConfig.ContainerUser, "root")
	return &Build{User: user, Finished: info.ModTime()}
}

func (s Store) read(id, file string, into any) error {
	path := filepath.Join(s.dir, id, file)
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read devpod's record %s: %w", path, textfile.Cause(err))
	}
	return nil
}
