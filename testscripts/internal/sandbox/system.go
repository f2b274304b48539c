package sandbox

// What a sandbox gets of the system that it runs on.

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// addedTools are taken from the developer's PATH, where Homebrew's are.
var addedTools = []string{"bash", "dash", "direnv", "fish", "git", "git-lfs", "jq", "ssh", "tcsh", "tmux", "zsh"}

// macDesktop is the programs that reach a Mac's clipboard, browser and Keychain, whatever the HOME.
var macDesktop = []string{"open", "osascript", "pbcopy", "pbpaste", "security"}

// linkTools keeps the developer's PATH, with its real agents, out of sandboxes. It links the
// tools under root, since macOS may refuse to run a copy of one of its own.
func (p Programs) linkTools(goos, root string) error {
	dirs := []string{"bin", "usr/bin"}
	if goos == "darwin" {
		dirs = append(dirs, "sbin", "usr/sbin") // these are on every user's PATH there
	}
	tools := map[string]string{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(filepath.Join(root, dir))
		for _, entry := range entries {
			tools[entry.Name()] = filepath.Join(root, dir, entry.Name())
		}
	}
	for _, name := range addedTools {
		if path, err := exec.LookPath(name); err == nil {
			tools[name] = path
		}
	}
	if goos == "darwin" {
		for _, name := range macDesktop {
			tools[name] = tools["false"]
		}
	}
	err := errors.Join(os.Mkdir(filepath.Join(p.Dir, "system"), 0o755), os.Mkdir(filepath.Join(p.Dir, "ssh"), 0o755))
	for name, path := range tools {
		switch name {
		case "aid", "dl", "claude", "codex", "gemini", "devpod", "devsy", "docker":
		case "ssh":
			err = errors.Join(err, os.Symlink(path, filepath.Join(p.Dir, "ssh", name)))
		default:
			err = errors.Join(err, os.Symlink(path, filepath.Join(p.Dir, "system", name)))
		}
	}
	return err
}

// systemEnv is what every process needs on this system, here and on a host.
func (p Programs) systemEnv(goos string) []string {
	if goos != "darwin" {
		return nil
	}
	return []string{
		// A login shell's path_helper puts the folders in etc/paths first, /usr/bin among them. This root lists none.
		"PATH_HELPER_ROOT=" + p.Dir,
		// The config that comes with git keeps passwords in the Keychain.
		"GIT_CONFIG_NOSYSTEM=1",
		"BASH_SILENCE_DEPRECATION_WARNING=1",
	}
}

// HostEnv is the PATH that a host's server gives its sessions, and what else they need on this system.
func (p Programs) HostEnv(goos string) []string {
	path := "/usr/local/bin:/usr/bin:/bin"
	if goos == "darwin" {
		path = p.Dir + "/system:" + p.Dir + "/ssh"
	}
	return slices.Concat([]string{"PATH=" + path}, p.systemEnv(goos))
}
