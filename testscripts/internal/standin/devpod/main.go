// Command devpod stands in for devpod 0.26.1 with its Docker provider: the same
// files, output and traps, and a real SSH server on stdio. Under the name devsy it
// stands in for Devsy 1.1.0. A container is a folder that serves as its home, and its
// commands run on this machine. With a provider of any other name, a workspace works
// on an uploaded copy of its folder.
//
// With STANDIN_DEVPOD=0.6.15 it ignores DEVPOD_CONTEXT and DEVPOD_PROVIDER, as that version does.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	program = filepath.Base(os.Args[0])
	devsy   = program == "devsy"
	// debug is Devsy's --debug, without which it logs only errors from a build.
	debug bool
)

// line is a command line. Flags that the stand-in has no use for are accepted
// only if the real program has them.
type line struct {
	words                        []string
	id, ide, devcontainer, extra string
	user, command                string
	context, provider            string
	recreate, stdio, force       bool
	configureSSH, gpg            bool
	options                      map[string]string
}

func parse(args []string) line {
	l := line{options: map[string]string{}}
	flags := flag.NewFlagSet(program, flag.ExitOnError)
	flags.StringVar(&l.id, "id", "", "")
	flags.StringVar(&l.ide, "ide", "", "")
	flags.StringVar(&l.devcontainer, "devcontainer-path", "", "")
	flags.StringVar(&l.extra, "extra-devcontainer-path", "", "")
	flags.StringVar(&l.user, "user", "", "")
	flags.StringVar(&l.command, "command", "", "")
	flags.StringVar(&l.context, "context", cmp.Or(inherited("_CONTEXT"), "default"), "")
	flags.StringVar(&l.provider, "provider", inherited("_PROVIDER"), "")
	flags.BoolVar(&l.recreate, "recreate", false, "")
	flags.BoolVar(&l.stdio, "stdio", false, "")
	flags.BoolVar(&l.force, "force", false, "")
	flags.BoolVar(&l.configureSSH, "configure-ssh", true, "")
	flags.BoolVar(&l.gpg, "gpg-agent-forwarding", inherited("_GPG_AGENT_FORWARDING") == "true", "")
	flags.String("log-output", "", "")
	if devsy {
		flags.String("ide-launch", "", "")
		flags.String("result-format", "", "")
		flags.BoolVar(&debug, "debug", false, "")
	} else {
		flags.Bool("open-ide", true, "")
		flags.String("output", "", "")
	}
	setOption := func(option string) error {
		name, value, _ := strings.Cut(option, "=")
		l.options[name] = value
		return nil
	}
	flags.Func("o", "", setOption)
	flags.Func("provider-option", "", setOption)
	for flags.Parse(args) == nil && flags.NArg() > 0 {
		l.words, args = append(l.words, flags.Arg(0)), flags.Args()[1:]
	}
	return l
}

// inherited is the default that one of the program's variables gives to a flag.
func inherited(suffix string) string {
	if os.Getenv("STANDIN_DEVPOD") == "0.6.15" {
		return ""
	}
	return os.Getenv(strings.ToUpper(program) + suffix)
}

func main() {
	if err := run(parse(os.Args[1:])); err != nil {
		log("fatal", err.Error())
		os.Exit(1)
	}
}

func run(l line) error {
	if len(l.words) > 0 && l.words[0] == "provider" {
		return provider(l.words[len(l.words)-1], l.options)
	}
	if devsy {
		if len(l.words) == 0 || l.words[0] != "workspace" {
			return fmt.Errorf("unknown command %q for devsy", l.words)
		}
		l.words = l.words[1:]
	}
	if len(l.words) != 2 {
		return errors.New("the stand-in takes a command and its subject")
	}
	w := workspace{id: cmp.Or(l.id, l.words[1]), context: l.context}
	if l.words[0] == "up" {
		return withOutcome(w.up(l))
	}
	if err := readJSON(w.file("workspace.json"), &w.record); err != nil {
		return fmt.Errorf("workspace not found for args: [%s]", w.id)
	}
	if err := docker(); err != nil && !l.force {
		return err
	}
	switch l.words[0] {
	case "status":
		return json.NewEncoder(os.Stdout).Encode(map[string]string{"id": w.id, "context": w.context, "provider": w.record.Provider.Name, "state": w.state()})
	case "ssh":
		return w.serve(l)
	case "stop":
		return w.locked(w.stop)
	case "delete":
		return w.locked(func() error {
			return errors.Join(w.stop(), os.RemoveAll(w.container("")), os.RemoveAll(w.upload()), os.RemoveAll(w.file("")))
		})
	}
	return fmt.Errorf("unknown command %q", l.words[0])
}

// withOutcome prints the result that Devsy's up ends with, and returns err.
func withOutcome(err error) error {
	outcome := map[string]string{"outcome": "success"}
	if err != nil {
		outcome = map[string]string{"outcome": "error", "message": err.Error()}
	}
	if devsy {
		_ = json.NewEncoder(os.Stdout).Encode(outcome)
	}
	return err
}

func home(parts ...string) string {
	root := os.Getenv("HOME") + "/." + program
	// Devsy documents DEVSY_HOME, but does not keep its records there.
	if !devsy {
		root = cmp.Or(os.Getenv("DEVPOD_HOME"), root)
	}
	return filepath.Join(root, filepath.Join(parts...))
}

// provider makes name the default provider, with these options.
func provider(name string, options map[string]string) error {
	type agent struct {
		Local bool `json:"local,omitempty"`
	}
	options["DOCKER_PATH"] = cmp.Or(options["DOCKER_PATH"], "docker")
	config := fmt.Appendf(nil, "contexts:\n  default:\n    defaultProvider: %s\n    providers:\n      %[1]s:\n        options:\n", name)
	for _, option := range slices.Sorted(maps.Keys(options)) {
		config = fmt.Appendf(config, "          %s:\n            value: %s\n", option, options[option])
	}
	return errors.Join(
		writeJSON(home("provider.json"), options),
		writeJSON(home("default-provider.json"), name),
		writeJSON(home("contexts", "default", "providers", name, "provider.json"), map[string]agent{"agent": {Local: name == "docker"}}),
		os.WriteFile(home("config.yaml"), append(config, "defaultContext: default\n"...), 0o600))
}

var errNoDocker = errors.New("find dev container: docker ps: Cannot connect to the Docker daemon. Is the docker daemon running?")

// docker fails as the real programs do when the provider's options lead to no Docker.
func docker() error {
	var options map[string]string
	if readJSON(home("provider.json"), &options) != nil {
		return errors.New("prepare workspace client: no default provider found")
	}
	if options["DOCKER_HOST"] != "" {
		return errNoDocker
	}
	return nil
}

func log(level, message string) {
	now := time.Now().Format(time.RFC3339Nano)
	to, entry := os.Stderr, map[string]string{"time": now, "message": message, "level": level}
	switch {
	case !debug && (level == "debug" || devsy && level != "fatal"):
		return
	case devsy:
		entry = map[string]string{"ts": now, "msg": message, "level": level}
	case level == "info":
		to = os.Stdout
	}
	_ = json.NewEncoder(to).Encode(entry)
}

func readJSON[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func writeJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	tmp := fmt.Sprint(path, ".", os.Getpid())
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(tmp, data, 0o644), os.Rename(tmp, path))
}
