package devpod

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestReviewFile(t *testing.T) {
	folder := t.TempDir()
	if err := errors.Join(os.Mkdir(folder+"/.devcontainer", 0o700), os.Symlink(t.TempDir(), folder+"/link")); err != nil {
		t.Fatal(err)
	}
	const file = ".devcontainer/devcontainer.json"
	review := func(text string) Review {
		if err := os.WriteFile(folder+"/"+file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return ReviewFile(folder, file)
	}
	for members, want := range map[string]string{
		`"image": "debian", "postCreateCommand": "make", "forwardPorts": [80]`:          "",
		`"name": "initializeCommand" /* "mounts": ["x"], */`:                            "",
		`"privileged": false, "mounts": [ ], "capAdd": ["SYS_PTRACE"]`:                  "",
		`"runArgs": ["--init", "--security-opt", "seccomp=unconfined", "--name=x"]`:     "",
		`"features": {"ghcr.io/devcontainers/features/go:1": {}}`:                       "",
		`"workspaceMount": "source=${localWorkspaceFolder},target=/src,type=bind"`:      "",
		`"initializeCommand": "sh x"`:                                                   "initializeCommand",
		`"InitializeCommand": {"a": ["sh", "x"]}`:                                       "InitializeCommand",
		`"name": "http://x", "initialize\u0043ommand": "x"`:                             "initializeCommand",
		`"dockerComposeFile": []`:                                                       "dockerComposeFile",
		`"extends": "../base.json"`:                                                     "extends",
		`"containerID": "mine"`:                                                         "containerID",
		`"privileged": true`:                                                            "privileged",
		`"capAdd": ["SYS_ADMIN"]`:                                                       "capAdd",
		`"mounts": ["source=/home,target=/x,type=bind"]`:                                "mounts",
		`"workspaceMount": "source=${localWorkspaceFolder}/..,target=/src,type=bind"`:   "workspaceMount",
		`"runArgs": ["--init", "--env-file", ".env"]`:                                   "runArgs",
		`"runArgs": ["--name", "x", "--network=host"]`:                                  "runArgs",
		`"remoteEnv": {"TOKEN": "${localEnv:TOKEN}"}`:                                   "your variables",
		`"features": {"ghcr.io/devcontainers/features/docker-outside-of-docker:1": {}}`: "docker-outside",
		`"features": {"./mine": {}}`:                                                    "./mine",
		`"build": {"dockerfile": "Dockerfile", "options": ["--ssh=default"]}`:           "options",
		`"build": {"dockerfile": "Dockerfile", "context": "../.."}`:                     "outside",
		`"build": {"dockerfile": "Dockerfile", "context": "../link"}`:                   "outside",
		`"dockerFile": "Dockerfile", "context": "/"`:                                    "outside",
		`"image": `: "not valid",
	} {
		// The second is how an editor on Windows may save it.
		for _, text := range []string{"{" + members + "}", "\ufeff// dev\r\n{\r\n" + members + ", // last\r\n}\r\n"} {
			if got := review(text).Reach; (got == "") != (want == "") || !strings.Contains(got, want) {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
	if got := review(`{"build": {"dockerfile": "../Dockerfile", "context": ".."}}`); got != (Review{Dockerfile: "Dockerfile"}) {
		t.Errorf("got %+v", got)
	}
	if err := os.Symlink(file, folder+"/linked.json"); err != nil || ReviewFile(folder, "linked.json").Reach == "" {
		t.Errorf("a link passed, or could not be made: %v", err)
	}
}
