package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// devcontainer is the part of a devcontainer.json that the stand-in follows.
type devcontainer struct {
	Image             string            `json:"image,omitempty"`
	RemoteUser        string            `json:"remoteUser,omitempty"`
	ContainerEnv      map[string]string `json:"containerEnv,omitempty"`
	InitializeCommand string            `json:"initializeCommand,omitempty"`
	PostStartCommand  string            `json:"postStartCommand,omitempty"`
	PostCreateCommand string            `json:"postCreateCommand,omitempty"`
	WaitFor           string            `json:"waitFor,omitempty"`
	ForwardPorts      []int             `json:"forwardPorts,omitempty"`
	// WorkspaceMount, if set, is taken for an empty volume.
	WorkspaceMount string `json:"workspaceMount,omitempty"`
}

func (w *workspace) up(l line) error {
	if len(w.id) > 48 || strings.Trim(w.id, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return errors.New("workspace name can only include lower case letters, numbers or dashes")
	}
	noDocker := docker()
	if noDocker != nil && !errors.Is(noDocker, errNoDocker) {
		return noDocker
	}
	if err := w.writeRecord(l); err != nil {
		return err
	}
	if l.extra != "" && w.record.Provider.Name != "docker" {
		return errors.New("extra devcontainer file is only supported with local provider")
	}
	log("debug", "running agent command in SSH tunnel: --workspace-info H4sI")
	log("info", "creating devcontainer")
	if noDocker != nil {
		return errors.New("run agent command failed: exit status 1")
	}
	return w.locked(func() error {
		if err := w.sendFolder(l.recreate); err != nil {
			return err
		}
		if err := w.initialize(); err != nil {
			return err
		}
		if l.recreate || w.state() == "NotFound" {
			if err := w.create(l.extra); err != nil {
				if devsy {
					_ = writeJSON(w.file("workspace_result.json"), map[string]string{"Error": err.Error()})
				}
				return err
			}
		}
		if l.configureSSH {
			return errors.Join(w.start(), w.writeResult(), w.writeAlias())
		}
		return errors.Join(w.start(), w.writeResult())
	})
}

// initialize runs initializeCommand on this machine, from the file as it is now. It
// comes before every start, also one that ssh causes.
func (w *workspace) initialize() error {
	var config devcontainer
	if readJSON(filepath.Join(w.source(), w.configFile()), &config) != nil || config.InitializeCommand == "" {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-c", config.InitializeCommand)
	cmd.Dir = w.source()
	return cmd.Run()
}

func (w *workspace) writeRecord(l line) error {
	provider := &w.record.Provider
	if readJSON(w.file("workspace.json"), &w.record) != nil {
		w.record.ID, w.record.Source.Folder = w.id, l.words[1]
		var options map[string]string
		if err := errors.Join(readJSON(home("default-provider.json"), &provider.Name), readJSON(home("provider.json"), &options)); err != nil {
			return err
		}
		provider.Name = cmp.Or(l.provider, provider.Name)
		provider.Options = map[string]option{"INACTIVITY_TIMEOUT": {options["INACTIVITY_TIMEOUT"]}}
	}
	for name, value := range l.options {
		provider.Options[name] = option{value}
	}
	w.record.IDE.Name = cmp.Or(l.ide, w.record.IDE.Name)
	w.record.Devcontainer = cmp.Or(l.devcontainer, w.record.Devcontainer)
	w.record.LastUsed = time.Now().UTC().Truncate(time.Second)
	return writeJSON(w.file("workspace.json"), w.record)
}

func (w *workspace) writeResult() error {
	var result struct {
		MergedConfig struct {
			RemoteUser   string   `json:"remoteUser"`
			ForwardPorts []string `json:"forwardPorts"`
		}
		SubstitutionContext        struct{ WorkspaceMount, ContainerWorkspaceFolder string }
		DevContainerConfigWithPath struct {
			Path   string       `json:"path"`
			Config devcontainer `json:"config"`
		}
	}
	used := &result.DevContainerConfigWithPath
	err := readJSON(w.container("config"), &used.Config)
	used.Path, result.MergedConfig.RemoteUser = w.configFile(), used.Config.RemoteUser
	for _, port := range used.Config.ForwardPorts {
		result.MergedConfig.ForwardPorts = append(result.MergedConfig.ForwardPorts, strconv.Itoa(port))
	}
	result.SubstitutionContext.WorkspaceMount = cmp.Or(used.Config.WorkspaceMount, "type=bind,source="+w.source()+",target=/workspaces/"+w.id)
	result.SubstitutionContext.ContainerWorkspaceFolder = w.content(used.Config)
	return errors.Join(err, writeJSON(w.file("workspace_result.json"), result))
}

// sendFolder makes the copy, or for a rebuild unpacks the folder over it.
func (w *workspace) sendFolder(recreate bool) error {
	if _, err := os.Stat(w.source()); w.source() != w.upload() || err == nil && !recreate {
		return nil
	}
	return errors.Join(os.MkdirAll(w.upload(), 0o700), exec.Command("cp", "-Rf", w.record.Source.Folder+"/.", w.upload()).Run())
}

// configFile is the devcontainer file's path in the source, which may not exist yet.
func (w *workspace) configFile() string {
	const usual = ".devcontainer/devcontainer.json"
	if _, err := os.Stat(filepath.Join(w.source(), usual)); err == nil {
		return cmp.Or(w.record.Devcontainer, usual)
	}
	return cmp.Or(w.record.Devcontainer, ".devcontainer.json")
}

// readConfig first writes a devcontainer file for a source that has none.
func (w *workspace) readConfig() (devcontainer, error) {
	var config devcontainer
	path := filepath.Join(w.source(), w.configFile())
	err := readJSON(path, &config)
	if errors.Is(err, os.ErrNotExist) && w.record.Devcontainer == "" {
		config.Image = "mcr.microsoft.com/devcontainers/base:ubuntu"
		err = writeJSON(path, config)
	}
	return config, err
}

// create leaves the container running if it fails. devpod then leaves any older result in place.
func (w *workspace) create(extraFile string) error {
	config, err := w.readConfig()
	var extra devcontainer
	if err == nil && extraFile != "" {
		err = readJSON(extraFile, &extra)
	}
	if err != nil {
		return fmt.Errorf("parsing devcontainer.json: %w", err)
	}
	log("info", fmt.Sprintf("running docker command: command=docker, args=run -e %v -c echo Container started\ntrap \"exit 0\" 15", config.ContainerEnv))
	err = errors.Join(w.stop(), os.RemoveAll(w.container("")), os.MkdirAll(w.container("home"), 0o700), writeJSON(w.container("config"), config), w.start())
	if err == nil && os.Geteuid() == 0 {
		owner := "65534"
		if cmp.Or(config.RemoteUser, "root") == "root" {
			owner = "0"
		}
		err = exec.Command("chown", "-R", owner, w.content(config)).Run()
	}
	if err != nil || config.PostCreateCommand == "" {
		return err
	}
	cmd := exec.Command("/bin/sh", "-c", config.PostCreateCommand)
	cmd.Dir, cmd.Env = w.content(config), w.hookEnviron(config)
	if devsy && cmp.Or(config.WaitFor, extra.WaitFor) != "postCreateCommand" {
		return cmd.Start()
	}
	return runHook(cmd, config.PostCreateCommand)
}

// runHook runs postCreateCommand, and logs its output as that comes.
func runHook(cmd *exec.Cmd, text string) error {
	// While this command runs, devpod takes no notice of a first TERM.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	log("info", "running postCreateCommands lifecycle hook:  "+text)
	output, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmp.Or(err, cmd.Start()); err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		log("info", lines.Text())
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("lifecycle hooks pre-attach: failed to run: %s, error: %w", text, err)
	}
	log("info", "ran command: command=, args="+text)
	return nil
}
