package devpod

import (
	"errors"
	"fmt"
	"os"
	"testing"
)

func TestHasCopy(t *testing.T) {
	const config = "contexts:\n  default:\n    providers:\n      %s:\n        options:\n          DOCKER_HOST:\n            value: %s\n"
	for _, c := range []struct {
		name, provider, engine, machine string
		want                            bool
	}{
		{name: "docker", provider: `{"agent": {"local": "true"}}`, engine: "unix:///run/docker.sock"},
		{name: "podman", provider: `{"agent": {"local": true, "driver": "docker"}}`},
		{name: "docker"},
		{name: "docker", provider: `{"agent": {"local": "true"}}`, engine: "ssh://box", want: true},
		{name: "docker", provider: `{"agent": {}}`, want: true},
		{name: "docker", machine: "m1", want: true},
		{name: "kubernetes", provider: `{"agent": {"local": "true", "driver": "kubernetes"}}`, want: true},
		{name: "aws", want: true},
	} {
		home := t.TempDir()
		dir := home + "/.devpod/contexts/default/providers/" + c.name
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/provider.json", []byte(c.provider), 0o600),
			os.WriteFile(home+"/.devpod/config.yaml", fmt.Appendf(nil, config, c.name, c.engine), 0o600)); err != nil {
			t.Fatal(err)
		}
		ws := &Workspace{Provider: provider{Name: c.name}}
		ws.Machine.ID = c.machine
		if got := Engines[0].Open(home, func(string) string { return "" }).HasCopy(ws); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestIdleStopOfAMachine(t *testing.T) {
	for kept, want := range map[string]string{"": "10m", "5m": "5m", "24h": "", "soon": ""} {
		home := t.TempDir()
		dir := home + "/.devsy/contexts/default/machines/m1"
		const config = "contexts:\n  default:\n    providers:\n      aws:\n        options:\n          INACTIVITY_TIMEOUT:\n            value: 10m\n"
		machine := fmt.Appendf(nil, `{"provider": {"name": "aws", "options": {"INACTIVITY_TIMEOUT": {"value": %q}}}}`, kept)
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/machine.json", machine, 0o600),
			os.WriteFile(home+"/.devsy/config.yaml", []byte(config), 0o600)); err != nil {
			t.Fatal(err)
		}
		ws := &Workspace{ID: "api", Provider: provider{Name: "aws"}}
		ws.Machine.ID = "m1"
		if got, _ := Named("devsy").Open(home, func(string) string { return "" }).IdleStop(ws); got != want {
			t.Errorf("with %q kept by the machine: got %q, want %q", kept, got, want)
		}
	}
}
