// Package devpod reads the records of devpod and of Devsy, and runs their commands.
// Whatever a file can answer is read from the file: the quickest command takes 100 ms.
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

	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/spelling"
	"aid/launch/internal/textfile"
)

// Store is the records of one context of an engine.
type Store struct {
	Engine  *Engine
	Context string
	// fromVariable means that the context is not that of the config.
	fromVariable bool
	dir          string
	// config is the text of config.yaml, and provider the one for new workspaces.
	config, provider string
	configPath       string
	// unread is why a config.yaml that exists could not be read.
	unread error
}

// Workspace is an engine's record of one workspace.
type Workspace struct {
	ID     string `json:"id"`
	Source Source `json:"source"`
	// Devcontainer is relative to the source, and empty for the default file.
	Devcontainer string   `json:"devContainerPath"`
	IDE          named    `json:"ide"`
	Provider     provider `json:"provider"`
	LastUsed     string   `json:"lastUsed"`
	// Machine is set if a provider made a machine for the workspace.
	Machine struct {
		ID string `json:"machineId"`
	} `json:"machine"`
}

type named struct {
	Name string `json:"name"`
}

// provider names a provider, with the options that a workspace or a machine keeps for itself.
type provider struct {
	Name    string `json:"name"`
	Options map[string]struct{ Value string }
}

// Source is what a workspace was made from.
type Source struct {
	Folder     string `json:"localFolder"`
	Repository string `json:"gitRepository"`
	Image      string `json:"image"`
}

func (s Source) String() string { return cmp.Or(s.Folder, spelling.Redact(s.Repository), s.Image) }

// Build is what up leaves behind.
type Build struct {
	User     string
	Finished time.Time
	// Failed means that up ended badly, and nothing more is known.
	Failed bool
	// File is the devcontainer file that was used, from the project's root, and Image the one that it names.
	File, Image string
	// Folder is the project's folder in the container.
	Folder string
	// Unmounted means that the devcontainer file has put something else, such as a
	// volume, in the place of the project's folder.
	Unmounted bool
	// forwards are the ports that the engine forwards for as long as it is connected.
	forwards []string
}

// Open finds the store that the engine itself would use.
func (e *Engine) Open(home string, getenv func(string) string) Store {
	root := getenv(e.variable("HOME"))
	if root == "" || e.ignoresHome && !localhost.Exists(filepath.Join(root, "config.yaml")) {
		root = filepath.Join(home, "."+e.Name)
	}
	s := Store{Engine: e, configPath: cmp.Or(getenv(e.variable("CONFIG")), filepath.Join(root, "config.yaml"))}
	if localhost.Exists(s.configPath) {
		s.config, s.unread = textfile.Read(s.configPath)
	}
	context := getenv(e.variable("CONTEXT"))
	s.Context, s.fromVariable = cmp.Or(context, s.setting("defaultContext"), "default"), context != ""
	s.provider = cmp.Or(getenv(e.variable("PROVIDER")), s.setting("contexts", s.Context, "defaultProvider"))
	s.dir = filepath.Join(root, "contexts", s.Context, "workspaces")
	return s
}

// Typed is a command line for the user to type, which runs one of the engine's verbs
// on a workspace of this context. words starts with the verb.
func (s Store) Typed(words string) string { return s.typed(strings.Join(s.Engine.command(words), " ")) }

func (s Store) typed(words string) string {
	if s.fromVariable {
		words += " --context " + s.Context
	}
	return s.Engine.Name + " " + words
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

// Stranded is the error for a workspace whose engine is no longer installed.
func (s Store) Stranded(id string) *fault.Error {
	return s.Engine.NotInstalled().WithHint("it made " + id + ", so install it from " + s.Engine.releases +
		"; or, to have " + s.Engine.other().Title + " build that anew, move away " + filepath.Join(s.dir, id))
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

// Built returns the last build of id that left a result, or nil.
func (s Store) Built(id string) *Build {
	const file = "workspace_result.json"
	var result struct {
		MergedConfig *struct {
			RemoteUser, ContainerUser string
			ForwardPorts              []string
		}
		ContainerDetails struct {
			Config struct{ Labels map[string]string }
		}
		SubstitutionContext        struct{ WorkspaceMount, ContainerWorkspaceFolder string }
		DevContainerConfigWithPath struct {
			Path   string
			Config struct{ Image string }
		}
	}
	info, err := os.Stat(filepath.Join(s.dir, id, file))
	if err != nil || s.read(id, file, &result) != nil {
		return nil
	}
	// Devsy leaves a result even if it fails, with at most an error in it.
	if result.MergedConfig == nil {
		return &Build{User: "root", Failed: true}
	}
	merged, used, mount := result.MergedConfig, result.DevContainerConfigWithPath, result.SubstitutionContext.WorkspaceMount
	return &Build{
		// This is the order in which the engine picks the user of its own ssh alias.
		User:     cmp.Or(merged.RemoteUser, result.ContainerDetails.Config.Labels[s.Engine.Name+".user"], merged.ContainerUser, "root"),
		Finished: info.ModTime(), File: used.Path, Image: used.Config.Image,
		Folder:    result.SubstitutionContext.ContainerWorkspaceFolder,
		Unmounted: mount != "" && !strings.Contains(mount, "type=bind"),
		forwards:  merged.ForwardPorts,
	}
}

func (s Store) read(id, file string, into any) error {
	path := filepath.Join(s.dir, id, file)
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("cannot read %s's record %s: %w", s.Engine.Title, path, textfile.Cause(err))
	}
	return nil
}
