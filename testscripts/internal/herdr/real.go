package herdr

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"aid/testscripts/internal/procs"
)

// realConfig keeps herdr off the network.
const realConfig = `onboarding = false

[update]
version_check = false
manifest_check = false

[terminal]
default_shell = "/bin/sh"
shell_mode = "non_login"
`

// StartReal starts the herdr at path as a server with no client. dir is a private
// folder with a short path.
func StartReal(path, dir string, command Commander) (*Pane, error) {
	p := &Pane{Socket: filepath.Join(dir, "herdr.sock")}
	config := filepath.Join(dir, "herdr.toml")
	if err := os.WriteFile(config, []byte(realConfig), 0o600); err != nil {
		return nil, err
	}
	server := command(path, "server")
	server.Env = append(server.Env, "HERDR_SOCKET_PATH="+p.Socket, "HERDR_CONFIG_PATH="+config)
	if err := server.Start(); err != nil {
		return nil, err
	}
	p.stop = func() error {
		err := server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait() // the signal may be its status
		return err
	}
	var made Result
	var err error
	procs.Eventually(func() bool {
		made, err = p.Call("workspace.create", Params{})
		return err == nil
	})
	if p.ID = made.RootPane.PaneID; err == nil {
		err = p.watch()
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}
