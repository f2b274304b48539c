package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"go.yaml.in/yaml/v3"
)

// contextOption is an option of the workspace's context, or else byDefault.
func (w *workspace) contextOption(name string, byDefault bool) bool {
	var config struct {
		Contexts map[string]struct{ Options map[string]option }
	}
	data, _ := os.ReadFile(cmp.Or(os.Getenv(strings.ToUpper(program)+"_CONFIG"), home("config.yaml")))
	_ = yaml.Unmarshal(data, &config) // without a config, the defaults hold
	return cmp.Or(config.Contexts[w.context].Options[name].Value, fmt.Sprint(byDefault)) == "true"
}

// lent is the variable STANDIN_LENT, which lists the credentials that the real program
// would serve to the container. That signs with ssh-keygen whatever its options say.
func (w *workspace) lent(gpgFlag bool) string {
	var lent []string
	if w.contextOption("SSH_INJECT_GIT_CREDENTIALS", true) {
		lent = append(lent, "git")
	}
	if w.contextOption("SSH_INJECT_DOCKER_CREDENTIALS", true) {
		lent = append(lent, "docker")
	}
	if gpgFlag || w.contextOption("GPG_AGENT_FORWARDING", false) {
		lent = append(lent, "gpg")
	}
	if key := os.Getenv("STANDIN_SIGNING_KEY"); key != "" && exec.Command("ssh-keygen", "-Y", "sign", "-f", key, "-n", "git").Run() == nil {
		lent = append(lent, "signing")
	}
	return "STANDIN_LENT=" + strings.Join(lent, " ")
}

// hookEnviron is the environment of a step of the devcontainer file. No option keeps the ssh-agent from that.
func (w *workspace) hookEnviron(config devcontainer) []string {
	return append(w.environ(config), w.lent(false), "SSH_AUTH_SOCK="+os.Getenv("SSH_AUTH_SOCK"))
}

// writeAlias adds the workspace to the ssh config that DEVPOD_SSH_CONFIG names.
func (w *workspace) writeAlias() error {
	var config devcontainer
	path := os.Getenv("DEVPOD_SSH_CONFIG")
	if err := readJSON(w.container("config"), &config); err != nil || path == "" {
		return err
	}
	verb := map[bool]string{false: "ssh", true: "workspace ssh"}[devsy]
	old, _ := os.ReadFile(path)
	return os.WriteFile(path, fmt.Appendf(old, "Host %s.%s\n  ForwardAgent yes\n  LogLevel error\n  StrictHostKeyChecking no\n  UserKnownHostsFile /dev/null\n"+
		"  ProxyCommand %q %s --stdio --context %s --user %s %[1]s\n  User %[6]s\n", w.id, program, os.Args[0], verb, w.context, cmp.Or(config.RemoteUser, "root")), 0o600)
}
