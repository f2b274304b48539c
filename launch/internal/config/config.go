// Package config reads the user's config file, and the project file that may
// override a little of it.
package config

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/spelling"
	"aid/sshhop/environ"
)

// Config is the user's file with the project's laid over it.
type Config struct {
	// Path is where the user's file is, or would be.
	Path   string
	Agents agents.Table

	user    userFile
	project projectFile
}

// Settings may stand at the top of the user's file, and under a workspace.
type Settings struct {
	Agent          string            `toml:"agent"`
	Yolo           *bool             `toml:"yolo"`
	Persist        *bool             `toml:"persist"`
	Credentials    *bool             `toml:"credentials"`
	ForwardAgent   *bool             `toml:"forward_agent"`
	Paste          *bool             `toml:"paste"`
	Browser        *bool             `toml:"browser"`
	Ports          *bool             `toml:"ports"`
	Editor         *bool             `toml:"editor"`
	GitCredentials []string          `toml:"git_credentials"`
	Predict        *bool             `toml:"predict"`
	Setup          *bool             `toml:"setup"`
	Here           *bool             `toml:"here"`
	Trust          *bool             `toml:"trust"`
	Model          *string           `toml:"model"`
	OnCreate       *string           `toml:"on_create"`
	Notify         *string           `toml:"notify"`
	Carry          []string          `toml:"carry"`
	Holder         string            `toml:"holder"`
	Engine         string            `toml:"engine"`
	DetachKey      string            `toml:"detach_key"`
	ForwardEnv     []string          `toml:"forward_env"`
	Env            map[string]string `toml:"env"`
}

type userFile struct {
	Settings
	Workspaces map[string]entry         `toml:"workspaces"`
	Agents     map[string]agents.Custom `toml:"agents"`
}

type entry struct {
	Target string `toml:"target"`
	Dir    string `toml:"dir"`
	Settings
}

// Workspace is all that the config says of one name.
type Workspace struct {
	// Target is the name itself unless the config defines it.
	Target  string
	Defined bool
	// Dir is where launches start, with the project file applied. OwnDir is the
	// directory from the user's file alone. It identifies the workspace, since it does
	// not depend on where dl is run.
	Dir, OwnDir string
	// Models takes the place of Settings.Model. The most specific comes first.
	Models []Model
	Settings
}

// Model is a value of the key model. It is meant for the agent that the user's file names
// beside it, or else further out. If that names none, Agent is empty.
type Model struct{ Name, Agent string }

// addModel takes the settings that come next on the way out to the top of the file.
func (ws *Workspace) addModel(s Settings) {
	if s.Model != nil {
		ws.Models = append(ws.Models, Model{Name: *s.Model})
	}
	for i := range ws.Models {
		ws.Models[i].Agent = cmp.Or(ws.Models[i].Agent, s.Agent)
	}
}

// Load reads the user's file at path, and the nearest project file at or above dir.
func Load(path, dir string) (*Config, error) {
	c := &Config{Path: path}
	if err := decode(path, &c.user, "the manual's config.md lists the keys"); err != nil {
		return nil, err
	}
	var err error
	if c.Agents, err = agents.With(c.user.Agents); err != nil {
		return nil, fault.New(fault.Usage, "%s: %w", path, err).WithHint("aid --list shows the built-in agents")
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	return c, c.loadProject(dir)
}

// Names lists the workspaces that the user's file defines.
func (c *Config) Names() []string { return slices.Sorted(maps.Keys(c.user.Workspaces)) }

// Workspace gathers the settings for name, which need not be defined.
func (c *Config) Workspace(name string) Workspace {
	ws := Workspace{Target: name}
	// Follow targets that are themselves defined names. A name that comes up again, as
	// in box = "box", means the ssh alias or devpod id of that name.
	var seen []string
	for !slices.Contains(seen, ws.Target) {
		seen = append(seen, ws.Target)
		project := c.project.Workspaces[ws.Target]
		own, defined := c.user.Workspaces[ws.Target]
		ws.Dir = within(cmp.Or(project.Dir, own.Dir), ws.Dir)
		ws.OwnDir = within(own.Dir, ws.OwnDir)
		ws.addModel(own.Settings)
		own.Agent = cmp.Or(project.Agent, own.Agent)
		ws.Settings = ws.over(own.Settings)
		if defined {
			ws.Target, ws.Defined = own.Target, true
		}
	}
	top := c.user.Settings
	ws.addModel(top)
	top.Agent = cmp.Or(c.project.Agent, top.Agent)
	if ws.Target == "local" {
		top.Yolo = nil
	}
	if ws.Dir != "" || namesFiles(ws.Target) {
		top.Here = nil
	}
	ws.Settings = ws.over(top)
	return ws
}

// namesFiles reports whether a spelling says by itself which files to work on.
func namesFiles(target string) bool {
	switch spelt, _ := spelling.Parse(target); spelt := spelt.(type) {
	case spelling.Name:
		return false
	case spelling.Host:
		return spelt.Dir != ""
	}
	return true
}

// within joins dir to base, unless dir is absolute or starts at the home directory.
func within(base, dir string) string {
	if base == "" || dir == "" || path.IsAbs(dir) || dir == "~" || strings.HasPrefix(dir, "~/") {
		return cmp.Or(dir, base)
	}
	return strings.TrimSuffix(base, "/") + "/" + dir
}

// over returns base with the values that s sets applied to it.
func (s Settings) over(base Settings) Settings {
	env := make(map[string]string)
	maps.Copy(env, base.Env)
	maps.Copy(env, s.Env)
	return Settings{
		Agent:          cmp.Or(s.Agent, base.Agent),
		Yolo:           cmp.Or(s.Yolo, base.Yolo),
		Persist:        cmp.Or(s.Persist, base.Persist),
		Credentials:    cmp.Or(s.Credentials, base.Credentials),
		ForwardAgent:   cmp.Or(s.ForwardAgent, base.ForwardAgent),
		Paste:          cmp.Or(s.Paste, base.Paste),
		Browser:        cmp.Or(s.Browser, base.Browser),
		Ports:          cmp.Or(s.Ports, base.Ports),
		Editor:         cmp.Or(s.Editor, base.Editor),
		GitCredentials: slices.Concat(base.GitCredentials, s.GitCredentials),
		Predict:        cmp.Or(s.Predict, base.Predict),
		Setup:          cmp.Or(s.Setup, base.Setup),
		Here:           cmp.Or(s.Here, base.Here),
		Trust:          cmp.Or(s.Trust, base.Trust),
		OnCreate:       cmp.Or(s.OnCreate, base.OnCreate),
		Notify:         cmp.Or(s.Notify, base.Notify),
		Carry:          slices.Concat(base.Carry, s.Carry),
		Holder:         cmp.Or(s.Holder, base.Holder),
		Engine:         cmp.Or(s.Engine, base.Engine),
		DetachKey:      cmp.Or(s.DetachKey, base.DetachKey),
		ForwardEnv:     slices.Concat(base.ForwardEnv, s.ForwardEnv),
		Env:            env,
	}
}

// Forwards reports whether forward_env covers name.
func (s Settings) Forwards(name string) bool {
	return slices.ContainsFunc(s.ForwardEnv, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

func (c *Config) check() error {
	for _, name := range c.Names() {
		ws := c.user.Workspaces[name]
		if err := checkName(c.Path, name); err != nil {
			return err
		}
		if ws.Target == "" {
			return fault.New(fault.Usage, "%s: workspace %q has no target", c.Path, name).
				WithHint(`give it one, such as target = "user@host"`)
		}
		if err := c.checkSettings(ws.Settings); err != nil {
			return err
		}
	}
	return c.checkSettings(c.user.Settings)
}

func checkName(file, name string) error {
	if name == "local" {
		return fault.New(fault.Usage, "%s: the workspace name local is reserved", file).
			WithHint(`use another name; in your own config it can have target = "local"`)
	}
	return nil
}

func (c *Config) checkSettings(s Settings) error {
	for name, value := range s.Env {
		if !environ.IsName(name) {
			return fault.New(fault.Usage, "%s: %q is not a variable's name", c.Path, name).
				WithHint("a name takes letters, digits and _")
		}
		if strings.Contains(value, "\x00") {
			return fault.New(fault.Usage, "%s: the value of %s holds a NUL byte", c.Path, name).
				WithHint("no program can be given one")
		}
	}
	for key, text := range map[string]*string{"on_create": s.OnCreate, "notify": s.Notify, "model": s.Model} {
		if text != nil && strings.Contains(*text, "\x00") {
			return fault.New(fault.Usage, "%s: %s holds a NUL byte", c.Path, key).WithHint("no program can be given one")
		}
	}
	for _, pattern := range s.ForwardEnv {
		if !environ.IsName(strings.NewReplacer("*", "_", "?", "_").Replace(pattern)) {
			name, _, _ := strings.Cut(pattern, "=")
			return fault.New(fault.Usage, "%s: forward_env cannot take %q", c.Path, name).
				WithHint("it takes names, with * and ? as wildcards; values go under [env]")
		}
	}
	if !slices.Contains([]string{"", spelling.Devpod, spelling.Devsy}, s.Engine) {
		return fault.New(fault.Usage, "%s: engine cannot be %.80q", c.Path, s.Engine).WithHint(`write "devpod" or "devsy"`)
	}
	if err := spelling.CheckGitHosts(c.Path+": git_credentials", s.GitCredentials); err != nil {
		return err
	}
	if err := c.checkSessionSettings(s); err != nil {
		return err
	}
	return c.checkAgent(c.Path, s.Agent)
}

func (c *Config) checkAgent(file, name string) error {
	if _, ok := c.Agents.Find(name); ok || name == "" {
		return nil
	}
	return fault.New(fault.Usage, "%s: unknown agent %.80q", file, name).
		WithHint(didYouMean(name, c.Agents.Names(), "choose one of "+strings.Join(c.Agents.Names(), ", ")))
}
