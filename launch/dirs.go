package launch

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"aid/launch/internal/config"
	"aid/launch/internal/recent"
)

// maxRunDir leaves room for a socket's name within the 104 bytes that macOS allows.
const maxRunDir = 60

func (c Caller) home() string {
	if home := c.getenv("HOME"); home != "" {
		return home
	}
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return "/"
}

// abs resolves a path of this machine against dir. It expands ~, which a shell
// does not after --flag= or in quotes.
func (c Caller) abs(dir, path string) string {
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(c.home(), path[1:])
	case filepath.IsAbs(path):
		return path
	}
	// Join would drop "link/.." before the link is followed.
	return strings.TrimSuffix(dir, "/") + "/" + path
}

func (c Caller) xdg(variable, fallback string) string {
	if dir := c.getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(c.home(), fallback)
}

func (c Caller) stateHome() string { return c.xdg("XDG_STATE_HOME", ".local/state") }

// statePath is a path in dl's state folder, which may not exist yet.
func (c Caller) statePath(parts ...string) string {
	return filepath.Join(c.stateHome(), "dl", filepath.Join(parts...))
}

func (c Caller) dataDir() string { return filepath.Join(c.xdg("XDG_DATA_HOME", ".local/share"), "dl") }

func (c Caller) recent() recent.Log { return recent.Log(c.statePath("recent.v1")) }

func (c Caller) loadConfig() (*config.Config, error) {
	return config.Load(filepath.Join(c.xdg("XDG_CONFIG_HOME", ".config"), "dl", "config.toml"), c.Dir)
}

// sshConfig is the ssh config that the flag or the variable names, if any.
func (c Caller) sshConfig(flag string) string {
	file := cmp.Or(flag, c.getenv("DL_SSH_CONFIG"))
	if file == "" || file == "none" {
		return file
	}
	return c.abs(c.Dir, file)
}

// runDir is a folder for sockets that only this user can enter, or "" if none can be had.
func (c Caller) runDir() string {
	own := "dl-" + strconv.Itoa(os.Geteuid())
	for _, dir := range []string{
		filepath.Join(c.getenv("XDG_RUNTIME_DIR"), "dl"),
		filepath.Join(c.getenv("TMPDIR"), own),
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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
