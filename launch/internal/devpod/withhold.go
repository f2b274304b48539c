package devpod

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"aid/launch/internal/fault"
	"aid/sshhop/environ"
	"aid/sshhop/shellword"
)

// WithheldHint is the next step after a failure that the user's credentials may have prevented.
const WithheldHint = "containers get no ssh-agent and no git or Docker login of yours; if this one needs them, set forward_agent = true in dl's config"

// LaunchHint is WithheldHint for a running launch, which can also be lent one host's login.
const LaunchHint = WithheldHint + "\nhint: for git over https, --git-credentials HOST lends only that host's login"

// LoginAgent is the variable that takes the user's ssh-agent past the engine, to the ssh
// with which a provider logs in to its machine.
const LoginAgent = "DL_LOGIN_AGENT"

// RefusalSigns is what ssh, git and Docker print when they lack a login.
var RefusalSigns = []string{
	"Permission denied (publickey", "could not read Username", "could not read Password", "Username for 'http", "Authentication failed for",
	"requested access to the resource is denied", "no basic auth credentials", "unauthorized: ", "pull access denied", "failed to sign the data",
}

// lendingOptions are the context options by which an engine lends credentials to a container.
var lendingOptions = []string{
	"SSH_AGENT_FORWARDING", "SSH_ADD_PRIVATE_KEYS", "SSH_INJECT_GIT_CREDENTIALS", "SSH_INJECT_DOCKER_CREDENTIALS",
	"GIT_SSH_SIGNATURE_FORWARDING", "GPG_AGENT_FORWARDING",
}

// Withhold returns the environment in which the engine gives a container none of the
// user's credentials, and writes the files that this takes into a folder under dir.
//
// The options have no flags, so the engine is pointed at a copy of its config. No option
// covers two things. Whenever it starts a container, the engine forwards SSH_AUTH_SOCK.
// And at a container's request it has ssh-keygen sign with any key file on this machine.
func (s Store) Withhold(env []string, dir string) ([]string, error) {
	config, err := withoutLending(s.config, s.Context)
	if err = cmp.Or(s.unread, err); err != nil {
		return nil, fault.New(fault.NoLaunch, "cannot read %s's config %s: %w", s.Engine.Title, s.configPath, err).
			WithHint("mend it; dl needs it to keep your credentials out of containers")
	}
	ssh, keygen := environ.LookPath(env, "ssh"), environ.LookPath(env, "ssh-keygen")
	sum := sha256.Sum256(fmt.Appendln(nil, s.configPath, s.Context, ssh, keygen))
	dir = filepath.Join(dir, fmt.Sprintf("%s-%x", s.Engine.Name, sum[:8]))
	err = errors.Join(
		os.MkdirAll(dir, 0o700),
		writeIfChanged(filepath.Join(dir, "config.yaml"), config, 0o600),
		writeWrapper(dir, ssh, `SSH_AUTH_SOCK=$`+LoginAgent+` exec %s -a "$@"`),
		writeWrapper(dir, keygen, `[ "$1 $2" != "-Y sign" ] && exec %s "$@"`),
	)
	if err != nil {
		return nil, fault.New(fault.NoLaunch, "cannot keep your credentials from %s: %w", s.Engine.Title, err).WithHint("check that you can write to " + dir)
	}
	configVariable := s.Engine.variable("CONFIG")
	rest := environ.Without(env, "PATH", "SSH_AUTH_SOCK", LoginAgent, configVariable,
		s.Engine.variable("GPG_AGENT_FORWARDING"), s.Engine.variable("GIT_SSH_SIGNING_KEY"))
	return append(rest, "PATH="+dir+":"+environ.Get(env, "PATH"), LoginAgent+"="+environ.Get(env, "SSH_AUTH_SOCK"),
		configVariable+"="+filepath.Join(dir, "config.yaml")), nil
}

// withoutLending returns an engine's config with lendingOptions off in each context, current among them.
func withoutLending(text, current string) (string, error) {
	type option struct {
		Value string               `yaml:"value"`
		Rest  map[string]yaml.Node `yaml:",inline"`
	}
	type context struct {
		Options map[string]option    `yaml:"options"`
		Rest    map[string]yaml.Node `yaml:",inline"`
	}
	var config struct {
		Contexts map[string]context   `yaml:"contexts"`
		Rest     map[string]yaml.Node `yaml:",inline"`
	}
	if yaml.Unmarshal([]byte(text), &config) != nil {
		return "", errors.New("it is not valid") // the decoder's message may quote a provider's secret
	}
	if config.Contexts == nil {
		config.Contexts = map[string]context{}
	}
	if _, ok := config.Contexts[current]; !ok {
		config.Contexts[current] = context{}
	}
	for name, c := range config.Contexts {
		if c.Options == nil {
			c.Options = map[string]option{}
		}
		for _, lending := range lendingOptions {
			c.Options[lending] = option{Value: "false"}
		}
		config.Contexts[name] = c
	}
	out, err := yaml.Marshal(config)
	return string(out), err
}

// writeWrapper puts a script in dir that stands in for program, if that is installed. The %s in line is its path.
func writeWrapper(dir, program, line string) error {
	if program == "" {
		return nil
	}
	return writeIfChanged(filepath.Join(dir, filepath.Base(program)), "#!/bin/sh\n"+fmt.Sprintf(line, shellword.Quote(program))+"\n", 0o700)
}

// writeIfChanged replaces a file at once, since an engine may be reading it.
func writeIfChanged(path, text string, mode os.FileMode) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.WriteString(text)
	if err := errors.Join(err, tmp.Chmod(mode), tmp.Close()); err != nil {
		return err
	}
	return os.Rename(tmp.Name(), path)
}
