package devpod

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"aid/sshhop/environ"
)

func TestWithoutLending(t *testing.T) {
	const provider = `providers: {aws: {options: {ZONE: {value: "012"}}}}`
	for text, keeps := range map[string]string{
		"":                       "",
		"defaultContext: work\n": "defaultContext: work",
		"contexts:\n  work:\n":   "",
		"contexts:\n    work:\n        " + provider + "\n":                                              `"012"`,
		"contexts: {other: {options: {GPG_AGENT_FORWARDING: {value: true}, DOTFILES_URL: {value: x}}}}": "value: x",
	} {
		out, err := withoutLending(text, "work")
		var got struct {
			Contexts map[string]struct {
				Options map[string]struct{ Value yaml.Node }
			}
		}
		if err != nil || yaml.Unmarshal([]byte(out), &got) != nil || !strings.Contains(out, keeps) || got.Contexts["work"].Options == nil {
			t.Fatalf("%s: got %v\n%s", text, err, out)
		}
		for name, context := range got.Contexts {
			for _, option := range lendingOptions {
				if value := context.Options[option].Value; value.Value != "false" || value.Tag != "!!str" {
					t.Errorf("%s: %s has %s = %s %q", text, name, option, value.Tag, value.Value)
				}
			}
		}
	}
	if _, err := withoutLending("contexts: [", "work"); err == nil {
		t.Error("a broken config passed")
	}
}

// A provider logs in to its machine with the ssh-agent, and must not forward it there.
func TestProviderKeepsItsLogin(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ssh"), []byte("#!/bin/sh\necho \"$SSH_AUTH_SOCK\" \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	store := Engines[0].Open(dir, func(string) string { return "" })
	env, err := store.Withhold([]string{"PATH=" + dir, "SSH_AUTH_SOCK=/agent"}, dir)
	if err != nil || environ.Get(env, "SSH_AUTH_SOCK") != "" {
		t.Fatalf("got %q, %v", env, err)
	}
	cmd := exec.Command(environ.LookPath(env, "ssh"), "box")
	cmd.Env = env
	if out, err := cmd.Output(); string(out) != "/agent -a box\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
