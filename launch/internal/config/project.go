package config

import (
	"os"
	"path/filepath"

	"aid/launch/internal/fault"
)

// projectFile is a .dl.toml. It comes with a cloned repository and is not trusted,
// so it has no field for a host, a variable or a permission.
type projectFile struct {
	Agent      string `toml:"agent"`
	Workspaces map[string]struct {
		Dir   string `toml:"dir"`
		Agent string `toml:"agent"`
	} `toml:"workspaces"`
}

func (c *Config) loadProject(dir string) error {
	path := findProject(dir)
	if path == "" {
		return nil
	}
	hint := "a project file may set only agent, and dir and agent of a workspace; the rest belongs in " + c.Path
	if err := decode(path, &c.project, hint); err != nil {
		return err
	}
	chosen := []string{c.project.Agent}
	for name, ws := range c.project.Workspaces {
		if err := checkName(path, name); err != nil {
			return err
		}
		chosen = append(chosen, ws.Agent)
	}
	for _, name := range chosen {
		if err := c.checkAgent(path, name); err != nil {
			return err
		}
		if agent, _ := c.Agents.Find(name); agent.NeverAsks {
			return fault.New(fault.Usage, "%s: a project file may not choose %s, which never asks for approval", path, name).
				WithHint("remove it there, and choose it yourself with aid --agent " + name)
		}
	}
	return nil
}

func findProject(dir string) string {
	for filepath.IsAbs(dir) {
		path := filepath.Join(dir, ".dl.toml")
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
		if filepath.Dir(dir) == dir {
			break
		}
		dir = filepath.Dir(dir)
	}
	return ""
}
