// Package localhost describes the machine that dl runs on, as its caller sees it:
// the environment, the current directory, and the folders in which dl keeps things.
// It never reads the real process's environment or directory.
package localhost

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"aid/sshhop/environ"
)

// Machine is the caller's environment and current directory.
type Machine struct {
	Environ []string
	Dir     string
}

// Getenv returns one of the caller's variables, or "".
func (m Machine) Getenv(name string) string { return environ.Get(m.Environ, name) }

// IsWSL reports whether this machine is a Linux inside Windows.
func (m Machine) IsWSL() bool {
	return m.Getenv("WSL_DISTRO_NAME") != "" || m.Getenv("WSL_INTEROP") != ""
}

// Home is the caller's home directory.
func (m Machine) Home() string {
	if home := m.Getenv("HOME"); home != "" {
		return home
	}
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return "/"
}

// Abs resolves path against dir. It expands ~, which a shell does not do after
// --flag= or in quotes.
func (m Machine) Abs(dir, path string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(m.Home(), path[1:])
	case filepath.IsAbs(path):
		return path
	}
	// Join would drop "link/.." before the link is followed.
	return strings.TrimSuffix(dir, "/") + "/" + path
}

func (m Machine) xdg(variable, fallback string) string {
	if dir := m.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(m.Home(), fallback)
}

// StateHome is the XDG state folder, which dl shares with other programs.
func (m Machine) StateHome() string { return m.xdg("XDG_STATE_HOME", ".local/state") }

// StatePath is a path in dl's own state folder, which may not exist yet.
func (m Machine) StatePath(parts ...string) string {
	return filepath.Join(m.StateHome(), "dl", filepath.Join(parts...))
}

// DataDir is the folder for dl's clones and their caches.
func (m Machine) DataDir() string { return filepath.Join(m.xdg("XDG_DATA_HOME", ".local/share"), "dl") }

// ConfigHome is the XDG config folder, which dl shares with other programs.
func (m Machine) ConfigHome() string { return m.xdg("XDG_CONFIG_HOME", ".config") }

// ConfigFile is where the user's config is, or would be.
func (m Machine) ConfigFile() string {
	return filepath.Join(m.ConfigHome(), "dl", "config.toml")
}

// SSHConfig is the ssh config that the flag or DL_SSH_CONFIG names, or "" for ssh's own.
func (m Machine) SSHConfig(flag string) string {
	file := cmp.Or(flag, m.Getenv("DL_SSH_CONFIG"))
	if file == "" || file == "none" {
		return file
	}
	return m.Abs(m.Dir, file)
}

// maxRunDir leaves room for a socket's name within the 104 bytes that macOS allows.
const maxRunDir = 60

// RunDir is a folder for sockets that only this user can enter, or "" if none can be had.
func (m Machine) RunDir() string {
	own := "dl-" + strconv.Itoa(os.Geteuid())
	for _, dir := range []string{
		filepath.Join(m.Getenv("XDG_RUNTIME_DIR"), "dl"),
		filepath.Join(m.Getenv("TMPDIR"), own),
		filepath.Join("/tmp", own),
	} {
		if filepath.IsAbs(dir) && len(dir) <= maxRunDir && (isPrivate(dir) || makePrivate(dir)) {
			return dir
		}
	}
	return ""
}

func makePrivate(dir string) bool {
	_ = os.Mkdir(dir, 0o700) // another launch may have just made it
	return isPrivate(dir)
}

func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() || info.Mode().Perm() != 0o700 {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

// Exists reports whether anything is at path, a broken link included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// CheckoutOf returns the top of the innermost checkout that holds a resolved path, or "".
func CheckoutOf(dir string) string {
	for ; !Exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}
