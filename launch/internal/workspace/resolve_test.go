package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aid/launch/internal/config"
	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
)

// newResolver makes a home with a config, folders, the engines' records, an ssh config and herdr's saved machines.
func newResolver(t *testing.T) *Resolver {
	home, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range map[string]string{
		"shop/file": "",
		".config/dl/config.toml": "workspaces.api = { target = 'box', dir = 'src/api' }\nworkspaces.taken = { target = 'other' }\n" +
			"workspaces.near = { target = './beside' }",
		".devpod/contexts/default/workspaces/shop/workspace.json": fmt.Sprintf(`{"source": {"localFolder": %q}}`, home+"/shop"),
		".devpod/contexts/default/workspaces/twin/workspace.json": `{"source": {"localFolder": "/src/twin"}}`,
		".devpod/contexts/default/workspaces/both/workspace.json": `{"source": {"localFolder": "/src/one"}}`,
		".devsy/contexts/default/workspaces/both/workspace.json":  `{"source": {"localFolder": "/src/two"}}`,
		".devsy/contexts/default/workspaces/blog/workspace.json":  `{"source": {"localFolder": "/src/blog"}}`,
		"other/shop/file":        "",
		"blog/file":              "",
		".config/dl/beside/file": "",
		"ssh_config":             "Host twin agreed\n",
		".local/state/herdr/client/endpoints.json": `{"version": 1, "ssh": [
			{"id": "m1", "label": "My machine", "target": "me@lab"}, {"id": "m2", "label": "old", "target": "box", "enabled": false},
			{"id": "m3", "label": "pair", "target": "a@one"}, {"id": "m4", "label": "pair", "target": "ssh://b@two:2222"},
			{"id": "m5", "label": "agreed", "target": "agreed"}]}`,
	} {
		path := filepath.Join(home, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	machine := localhost.Machine{Environ: []string{"HOME=" + home}, Dir: home}
	cfg, loadErr := config.Load(machine.ConfigFile(), home)
	if err := errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	return &Resolver{Catalog: Catalog{Machine: machine, SSHConfig: home + "/ssh_config"}, Config: cfg}
}

// The dl lines in hints are built from Name, and may begin with it.
func TestNameIsNeverAVerb(t *testing.T) {
	for name, want := range map[string]string{"pull": "ssh://pull", "pull:src": "pull:src", "box": "box"} {
		if ws, err := newResolver(t).Resolve(name); err != nil || ws.Info().Name != want {
			t.Errorf("%s: got %v, %v; want the name %s", name, ws, err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	r := newResolver(t)
	for name, want := range map[string]string{
		"local":                 "workspace.local local as local in [" + r.Machine.Dir + "]",
		"box":                   "workspace.host box as box in []",
		"box:src":               "workspace.host box:src as box in [src]",
		"me@box:src":            "workspace.host me@box:src as ssh://me@box in [src]",
		"taken:src":             "workspace.host taken:src as ssh://taken in [src]",
		"api":                   "workspace.host api as box in [src/api]",
		"shop":                  "workspace.pod shop as devpod:shop in []",
		"./shop":                "workspace.pod shop as devpod:shop in []",
		"shop.devpod:docs":      "workspace.pod shop as devpod:shop in [docs]",
		"gone.devpod":           "workspace.host gone.devpod as gone.devpod in []",
		"blooop/devlaunch@main": "workspace.pod blooop/devlaunch@main as devpod:devlaunch-main-3j1t in []",
		"https://token@github.com/blooop/devlaunch@main": "workspace.pod devlaunch-main-3j1t as devpod:devlaunch-main-3j1t in []",
	} {
		ws, err := r.Resolve(name)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := fmt.Sprintf("%T %s as %s in %s", ws, ws.Info().Label, ws.Address(), ws.Dirs(ws.Info().Config.Dir)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestWhatANameMeans(t *testing.T) {
	r := newResolver(t)
	for name, want := range map[string]string{
		"m1":         "ssh://me@lab",
		"My machine": "ssh://me@lab",
		"m4":         "ssh://b@two:2222",
		"agreed":     "ssh://agreed",
		"old":        `255: the saved machine "old" is disabled`,
		"pair":       `2: "pair" could be ssh://a@one or ssh://b@two:2222`,
		"twin":       `2: "twin" could be devpod:twin or ssh://twin`,
		"ssh://twin": "ssh://twin",

		"devpod:twin":    "devpod workspace twin, from /src/twin",
		"both":           "devpod workspace both, from /src/one",
		"both.devsy":     "Devsy workspace both, from /src/two",
		"blog":           "Devsy workspace blog, from /src/blog",
		"me@shop.devpod": "ssh://me@shop.devpod",
		"devsy:src":      "255: there is no Devsy workspace src",

		"near":        "new devpod workspace beside, from ~/.config/dl/beside",
		"./absent":    "255: cannot use the folder ~/absent: no such file or directory",
		"./shop/file": "255: ~/shop/file is not a folder",
		"other/shop":  "2: other/shop is both a folder here and a repository's name",
		"me/api":      "a devpod workspace for the default branch of github.com/me/api",
	} {
		if got := strings.ReplaceAll(meaning(r, name), r.Machine.Dir, "~"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

// meaning is the host or the origin that name resolves to, or else the exit code and the error.
func meaning(r *Resolver, name string) string {
	ws, err := r.Resolve(name)
	if err != nil {
		return fmt.Sprint(fault.From(err).Code, ": ", err)
	} else if h, ok := ws.(host); ok {
		return h.target.String()
	}
	return ws.Info().Origin
}

func TestANewWorkspaceTakesNoIDThatEitherEngineHas(t *testing.T) {
	r := newResolver(t)
	for folder, taken := range map[string]string{"./other/shop": "shop", "./blog": "blog"} {
		ws, err := r.Resolve(folder)
		if p, _ := ws.(pod); err != nil || p.record != nil || !strings.HasPrefix(p.id, taken+"-") {
			t.Errorf("%s: got %q and %v, want a new workspace with a spare id", folder, p.id, err)
		}
	}
}

func TestAHostNamedDevsyKeepsItsDirectories(t *testing.T) {
	r := newResolver(t)
	if err := os.WriteFile(r.SSHConfig, []byte("Host devsy\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if dir, id := meaning(r, "devsy:src"), meaning(r, "devsy:blog"); !strings.HasPrefix(dir, "ssh://devsy") || !strings.HasPrefix(id, "Devsy workspace") {
		t.Errorf("got %q and %q, want the host and the workspace", dir, id)
	}
}

func TestAValueOutlivesAChangeToItsWorkspace(t *testing.T) {
	r := newResolver(t)
	ws, _ := r.Resolve("./shop")
	if err := os.RemoveAll(r.Machine.Dir + "/.devpod"); err != nil {
		t.Fatal(err)
	}
	now, err := ws.(pod).reload()
	if err != nil || !errors.Is(now.CheckExists(), ErrNoContainer) || ws.(pod).CheckExists() != nil {
		t.Errorf("the new value says %v, %v, and the old one %v; want only the new one to know that it is gone",
			err, now.CheckExists(), ws.(pod).CheckExists())
	}
}
