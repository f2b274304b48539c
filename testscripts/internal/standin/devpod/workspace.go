package main

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/crypto/ssh"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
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
			Name    string            `json:"name"`
			Options map[string]option `json:"options"`
		} `json:"provider"`
		Devcontainer string    `json:"devContainerPath,omitempty"`
		LastUsed     time.Time `json:"lastUsed"`
	}
}

type option struct {
	Value string `json:"value"`
}

func (w *workspace) file(name string) string {
	return home("contexts", w.context, "workspaces", w.id, name)
}

func (w *workspace) container(name string) string { return home("containers", w.id, name) }

// upload is where a provider other than Docker keeps its copy of the folder.
func (w *workspace) upload() string { return home("uploads", w.id) }

// source is the project's folder, where the provider has it.
func (w *workspace) source() string {
	if w.record.Provider.Name == "docker" {
		return w.record.Source.Folder
	}
	return w.upload()
}

// content is the folder that the workspace's commands start in.
func (w *workspace) content(config devcontainer) string {
	if config.WorkspaceMount != "" {
		return w.container("home")
	}
	return w.source()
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
	var config devcontainer
	if readJSON(w.container("config"), &config) == nil && config.PostStartCommand != "" {
		cmd := exec.Command("/bin/sh", "-c", config.PostStartCommand)
		cmd.Dir, cmd.Env = w.content(config), w.hookEnviron(config)
		_ = cmd.Run() // Devsy does not wait for it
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

func (w *workspace) environ(config devcontainer) []string {
	env := []string{
		"HOME=" + w.container("home"), "TMPDIR=" + os.TempDir(),
		"USER=" + cmp.Or(config.RemoteUser, "root"),
		// A container's user owns the folder, and these containers have no network.
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=safe.directory", "GIT_CONFIG_VALUE_0=*", "GIT_ALLOW_PROTOCOL=file",
	}
	env = append(env, sandbox.Programs{Dir: programsDir()}.HostEnv(runtime.GOOS)...)
	// devpod sets no SHELL. For any user but root, su does.
	if config.RemoteUser == "" {
		env = append(env, "SHELL=")
	}
	for name, value := range config.ContainerEnv {
		env = append(env, name+"="+value)
	}
	return env
}

// programsDir is the sandbox's folder of programs, in which this one is engines/devpod.
func programsDir() string {
	self, _ := os.Executable() // without it, a container has no tools
	self, _ = filepath.EvalSymlinks(self)
	return filepath.Dir(filepath.Dir(self))
}

// serve starts a stopped workspace, and ends when the workspace stops.
func (w *workspace) serve(l line) error {
	var config devcontainer
	if readJSON(w.container("config"), &config) != nil {
		return errors.New("tunnel to container: no such container")
	}
	if cmp.Or(l.user, "root") != cmp.Or(config.RemoteUser, "root") {
		return errors.New("the stand-in serves only the remote user")
	}
	var began, now int64
	err := w.locked(func() error {
		if w.state() != "Running" {
			if err := w.initialize(); err != nil {
				return err
			}
		}
		return errors.Join(w.start(), readJSON(w.container("running"), &began))
	})
	if err != nil {
		return err
	}
	env := append(w.environ(config), w.lent(l.gpg))
	if !l.stdio {
		cmd := exec.Command("/bin/sh", "-c", cmp.Or(l.command, "sh"))
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout = w.content(config), env, os.Stdin, os.Stdout
		return cmd.Run()
	}
	for _, port := range config.ForwardPorts {
		forward(port)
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
	server := sshserver.Server{HostKey: signer, Shell: "/bin/sh", Dir: w.content(config), Env: env, Devpod: true}
	server.ServeStreams(os.Stdin, os.Stdout)
	return nil
}

// forward takes one of the forwardPorts on this machine, if it is free. A container
// has no loopback of its own here, so its server for that port must listen on 127.0.0.2.
func forward(port int) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if server, err := net.Dial("tcp", fmt.Sprint("127.0.0.2:", port)); err == nil {
				go func() { _, _ = io.Copy(server, conn) }()
				_, _ = io.Copy(conn, server)
				_ = server.Close()
			}
			_ = conn.Close()
		}
	}()
}
