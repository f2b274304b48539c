// Command devpod stands in for devpod 0.26.1 with its Docker provider: the same
// files, output and traps, and a real SSH server on stdio. A container is a
// folder that serves as its home, and its commands run on this machine. With a
// provider of any other name, a workspace works on an uploaded copy of its folder.
//
// With STANDIN_DEVPOD=0.6.15 it ignores DEVPOD_CONTEXT and DEVPOD_PROVIDER, as that version does.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// line is a command line. Flags that the stand-in has no use for are accepted
// only if devpod has them.
type line struct {
	words                   []string
	id, ide, devcontainer   string
	user, context, provider string
	recreate, stdio, force  bool
	options                 map[string]string
}

func parse(args []string) line {
	l := line{options: map[string]string{}}
	flags := flag.NewFlagSet("devpod", flag.ExitOnError)
	flags.StringVar(&l.id, "id", "", "")
	flags.StringVar(&l.ide, "ide", "", "")
	flags.StringVar(&l.devcontainer, "devcontainer-path", "", "")
	flags.StringVar(&l.user, "user", "", "")
	flags.StringVar(&l.context, "context", cmp.Or(inherited("DEVPOD_CONTEXT"), "default"), "")
	flags.StringVar(&l.provider, "provider", inherited("DEVPOD_PROVIDER"), "")
	flags.BoolVar(&l.recreate, "recreate", false, "")
	flags.BoolVar(&l.stdio, "stdio", false, "")
	flags.BoolVar(&l.force, "force", false, "")
	flags.Bool("open-ide", true, "")
	flags.String("output", "", "")
	flags.String("log-output", "", "")
	flags.Func("o", "", func(option string) error {
		name, value, _ := strings.Cut(option, "=")
		l.options[name] = value
		return nil
	})
	for flags.Parse(args) == nil && flags.NArg() > 0 {
		l.words, args = append(l.words, flags.Arg(0)), flags.Args()[1:]
	}
	return l
}

// inherited is the default that a variable gives to a flag.
func inherited(name string) string {
	if os.Getenv("STANDIN_DEVPOD") == "0.6.15" {
		return ""
	}
	return os.Getenv(name)
}

func main() {
	if err := run(parse(os.Args[1:])); err != nil {
		log(os.Stderr, "fatal", err.Error())
		os.Exit(1)
	}
}

func run(l line) error {
	if len(l.words) < 2 {
		return errors.New("the stand-in takes a command and its subject")
	}
	if l.words[0] == "provider" {
		return provider(l.words[len(l.words)-1], l.options)
	}
	w := workspace{id: cmp.Or(l.id, l.words[1]), context: l.context}
	if l.words[0] == "up" {
		return w.up(l)
	}
	if err := readJSON(w.file("workspace.json"), &w.record); err != nil {
		return fmt.Errorf("workspace not found for args: [%s]", w.id)
	}
	if err := engine(); err != nil && !l.force {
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

func home(parts ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("DEVPOD_HOME"), os.Getenv("HOME")+"/.devpod"), filepath.Join(parts...))
}

// provider makes name the default provider, with these options.
func provider(name string, options map[string]string) error {
	type agent struct {
		Local bool `json:"local,omitempty"`
	}
	return errors.Join(
		writeJSON(home("provider.json"), options),
		writeJSON(home("default-provider.json"), name),
		writeJSON(home("contexts", "default", "providers", name, "provider.json"), map[string]agent{"agent": {Local: name == "docker"}}),
		os.WriteFile(home("config.yaml"), fmt.Appendf(nil, configYAML, name, cmp.Or(options["DOCKER_PATH"], "docker")), 0o600))
}

const configYAML = `contexts:
  default:
    defaultProvider: %[1]s
    providers:
      %[1]s:
        options:
          DOCKER_PATH:
            value: %[2]s
defaultContext: default
`

var errNoEngine = errors.New("find dev container: docker ps: Cannot connect to the Docker daemon. Is the docker daemon running?")

// engine fails as devpod does when the provider's options lead to no Docker.
func engine() error {
	var options map[string]string
	if readJSON(home("provider.json"), &options) != nil {
		return errors.New("prepare workspace client: no default provider found")
	}
	if options["DOCKER_HOST"] != "" {
		return errNoEngine
	}
	return nil
}

func log(to *os.File, level, message string) {
	_ = json.NewEncoder(to).Encode(map[string]string{"time": time.Now().Format(time.RFC3339Nano), "message": message, "level": level})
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
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(tmp, data, 0o600), os.Rename(tmp, path))
}
