package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"aid/launch/internal/config"
	"aid/launch/internal/localhost"
)

// newResolver makes a home with a config, a folder, and devpod's record of a workspace for that folder.
func newResolver(t *testing.T) *Resolver {
	home, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range map[string]string{
		"shop/file":              "",
		".config/dl/config.toml": "workspaces.api = { target = 'box', dir = 'src/api' }\nworkspaces.taken = { target = 'other' }",
		".devpod/contexts/default/workspaces/shop/workspace.json": fmt.Sprintf(`{"source": {"localFolder": %q}}`, home+"/shop"),
	} {
		path := filepath.Join(home, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	machine := localhost.Machine{Environ: []string{"HOME=" + home}, Dir: home}
	cfg, loadErr := config.Load(machine.ConfigFile(), home)
	if err := errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	return &Resolver{Catalog: Catalog{Machine: machine, SSHConfig: "none"}, Config: cfg}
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
