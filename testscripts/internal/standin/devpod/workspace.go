package main

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/crypto/ssh"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sshserver"
)

type workspace struct {
	id, context string
	record      struct {
		ID     string `json:"id"`
		Source struct {
			Folder string `json:"localFolder"`
		} `json:"source"`
		IDE struct {
			Name string `json:"name"`
		} `json:"ide"`
		Provider struct {
			Name string `json:"name"`
		} `json:"provider"`
		Devcontainer string    `json:"devContainerPath,omitempty"`
		LastUsed     time.Time `json:"lastUsed"`
	}
}

// devcontainer is the part of a devcontainer.json that the stand-in follows.
type devcontainer struct {
	RemoteUser        string            `json:"remoteUser,omitempty"`
	ContainerEnv      map[string]string `json:"containerEnv,omitempty"`
	PostCreateCommand string            `json:"postCreateCommand,omitempty"`
}

func (w *workspace) file(name string) string {
	return home("contexts", w.context, "workspaces", w.id, name)
}

func (w *workspace) container(name string) string { return home("containers", w.id, name) }

// upload is where a provider other than Docker keeps its copy of the folder.
func (w *workspace) upload() string { return home("uploads", w.id) }

// content is the folder that the workspace's commands start in.
func (w *workspace) content() string {
	if w.record.Provider.Name == "docker" {
		return w.record.Source.Folder
	}
	return w.upload()
}

// sendFolder makes the copy, or for a rebuild unpacks the folder over it.
func (w *workspace) sendFolder(recreate bool) error {
	if _, err := os.Stat(w.content()); w.content() != w.upload() || err == nil && !recreate {
		return nil
	}
	return errors.Join(os.MkdirAll(w.upload(), 0o700), exec.Command("cp", "-Rf", w.record.Source.Folder+"/.", w.upload()).Run())
}

func (w *workspace) state() string {
	if _, err := os.Stat(w.container("running")); err == nil {
		return "Running"
	}
	if _, err := os.Stat(w.container("")); err == nil {
		return "Stopped"
	}
	return "NotFound"
}

// locked queues on the workspace's lock, which an orphaned up would hold for ever.
func (w *workspace) locked(do func() error) error {
	lock := flock.New(home(w.id + ".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

func (w *workspace) start() error {
	if w.state() == "Running" {
		return nil
	}
	return writeJSON(w.container("running"), time.Now().UnixNano())
}

// stop ends the workspace's servers, and then all that runs in it, as with a container.
func (w *workspace) stop() error {
	err := os.RemoveAll(w.container("running"))
	servers := procs.Where(func(p procs.Process) bool {
		argv := p.Argv()
		return slices.Contains(argv, "--stdio") && slices.Contains(argv, w.id) && slices.Contains(p.Environ(), "HOME="+os.Getenv("HOME"))
	})
	inside := procs.Where(func(p procs.Process) bool { return slices.Contains(p.Environ(), "HOME="+w.container("home")) })
	for _, p := range append(servers, inside...) {
		_ = syscall.Kill(p.Pid, syscall.SIGKILL) // it may have ended since
	}
	return err
}

func (w *workspace) up(l line) error {
	if len(w.id) > 48 || strings.Trim(w.id, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return errors.New("workspace name can only include lower case letters, numbers or dashes")
	}
	noEngine := engine()
	if noEngine != nil && !errors.Is(noEngine, errNoEngine) {
		return noEngine
	}
	if readJSON(w.file("workspace.json"), &w.record) != nil {
		w.record.ID, w.record.Source.Folder = w.id, l.words[1]
		if err := readJSON(home("default-provider.json"), &w.record.Provider.Name); err != nil {
			return err
		}
		w.record.Provider.Name = cmp.Or(l.provider, w.record.Provider.Name)
	}
	w.record.IDE.Name = cmp.Or(l.ide, w.record.IDE.Name)
	w.record.Devcontainer = cmp.Or(l.devcontainer, w.record.Devcontainer)
	w.record.LastUsed = time.Now().UTC().Truncate(time.Second)
	if err := writeJSON(w.file("workspace.json"), w.record); err != nil {
		return err
	}
	log(os.Stdout, "info", "creating devcontainer")
	if noEngine != nil {
		return errors.New("run agent command failed: exit status 1")
	}
	return w.locked(func() error {
		if err := w.sendFolder(l.recreate); err != nil {
			return err
		}
		if l.recreate || w.state() == "NotFound" {
			if err := w.create(); err != nil {
				return err
			}
		}
		var result struct{ MergedConfig devcontainer }
		return errors.Join(readJSON(w.container("config"), &result.MergedConfig), w.start(), writeJSON(w.file("workspace_result.json"), result))
	})
}

// create leaves the container running, and any older result in place, if it fails.
func (w *workspace) create() error {
	var config devcontainer
	folder := w.content()
	if err := readJSON(filepath.Join(folder, cmp.Or(w.record.Devcontainer, ".devcontainer/devcontainer.json")), &config); err != nil {
		return fmt.Errorf("parsing devcontainer.json: %w", err)
	}
	err := errors.Join(w.stop(), os.RemoveAll(w.container("")), os.MkdirAll(w.container("home"), 0o700), writeJSON(w.container("config"), config), w.start())
	if err == nil && config.RemoteUser != "" && os.Geteuid() == 0 {
		err = exec.Command("chown", "-R", "65534", folder).Run()
	}
	if err != nil || config.PostCreateCommand == "" {
		return err
	}
	// While this command runs, devpod takes no notice of a first TERM.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	cmd := exec.Command("/bin/sh", "-c", config.PostCreateCommand)
	cmd.Dir, cmd.Env = folder, w.environ(config)
	out, err := cmd.CombinedOutput()
	for text := range strings.Lines(string(out)) {
		log(os.Stdout, "info", strings.TrimSpace(text))
	}
	if err != nil {
		return fmt.Errorf("lifecycle hooks: %w", err)
	}
	return nil
}

func (w *workspace) environ(config devcontainer) []string {
	env := []string{
		"HOME=" + w.container("home"), "TMPDIR=" + os.TempDir(), "PATH=/usr/local/bin:/usr/bin:/bin",
		"USER=" + cmp.Or(config.RemoteUser, "root"),
		// A container's user owns the folder, and these containers have no network.
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=safe.directory", "GIT_CONFIG_VALUE_0=*", "GIT_ALLOW_PROTOCOL=file",
	}
	// devpod sets no SHELL. For any user but root, su does.
	if config.RemoteUser == "" {
		env = append(env, "SHELL=")
	}
	for name, value := range config.ContainerEnv {
		env = append(env, name+"="+value)
	}
	return env
}

// serve starts a stopped workspace, and ends when the workspace stops.
func (w *workspace) serve(l line) error {
	var config devcontainer
	if readJSON(w.container("config"), &config) != nil {
		return errors.New("tunnel to container: no such container")
	}
	if !l.stdio || l.user != cmp.Or(config.RemoteUser, "root") {
		return errors.New("the stand-in serves only --stdio, and only the remote user")
	}
	var began, now int64
	if err := w.locked(func() error { return errors.Join(w.start(), readJSON(w.container("running"), &began)) }); err != nil {
		return err
	}
	go func() {
		for readJSON(w.container("running"), &now) == nil && now == began {
			time.Sleep(50 * time.Millisecond)
		}
		os.Exit(1)
	}()
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	signer, err := ssh.NewSignerFromKey(key)
	if err != nil {
		return err
	}
	server := sshserver.Server{HostKey: signer, Shell: "/bin/sh", Dir: w.content(), Env: w.environ(config), Devpod: true}
	server.ServeStreams(os.Stdin, os.Stdout)
	return nil
}
