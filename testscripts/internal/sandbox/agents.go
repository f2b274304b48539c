package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// agentFiles set the real agents up on box: past their first-run questions, and
// with the mock as their model. $REMOTE is the home there, and $MODEL the mock's URL.
var agentFiles = map[string]string{
	// The mock refuses to be a proxy, so nothing else can be reached.
	".profile": `export HTTPS_PROXY=$MODEL HTTP_PROXY=$MODEL NO_PROXY=127.0.0.1,localhost LANG=C.UTF-8
export ANTHROPIC_BASE_URL=$MODEL ANTHROPIC_AUTH_TOKEN=made-up CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
export PI_OFFLINE=1
`,
	".claude.json": `{
  "hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true,
  "projects": {"$REMOTE": {"hasTrustDialogAccepted": true}}
}
`,
	".claude/settings.json": `{"permissions": {"defaultMode": "default"}, "skipDangerousModePermissionPrompt": true}
`,
	".codex/config.toml": `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = { name = "mock", base_url = "$MODEL/v1", wire_api = "responses" }
projects."$REMOTE".trust_level = "trusted"
`,
	".pi/agent/models.json": `{"providers": {"mock": {"baseUrl": "$MODEL", "api": "anthropic-messages", "apiKey": "made-up", "models": [{"id": "mock"}]}}}
`,
	".pi/agent/settings.json": `{"defaultProvider": "mock", "defaultModel": "mock"}
`,
}

// InstallRealAgents puts every program in the folder bin on box's PATH, with
// node, and points the agents among them at the mock model at this URL.
//
// A JSON file that box already has is kept as it is. Any other file gains the
// settings at its end.
func (s *Sandbox) InstallRealAgents(bin, model string) error {
	node, err := exec.LookPath("node")
	if err != nil {
		return err
	}
	agents, err := os.ReadDir(bin)
	if err != nil {
		return err
	}
	programs := []string{node}
	for _, agent := range agents {
		programs = append(programs, filepath.Join(bin, agent.Name()))
	}
	for _, program := range programs {
		err = errors.Join(err, os.Symlink(program, filepath.Join(s.Remote, ".local", "bin", filepath.Base(program))))
	}

	values := map[string]string{"REMOTE": s.Remote, "MODEL": model}
	for name, text := range agentFiles {
		file := filepath.Join(s.Remote, name)
		own, _ := os.ReadFile(file)
		if len(own) > 0 && filepath.Ext(file) == ".json" {
			continue
		}
		text = os.Expand(text, func(name string) string { return values[name] })
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, append(own, text...), 0o600))
	}
	return err
}
