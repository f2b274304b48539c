package env

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/state"
)

// account is the stored form of one account's saved variables, for all its directories.
type account struct {
	// Name is for whoever reads the file.
	Name string `json:"account"`
	// Home is known once it was needed to compare two spellings of a directory.
	Home   string  `json:"home,omitempty"`
	Scopes []entry `json:"scopes"`
}

// scope is a directory of an account, or the worktree for a branch of it.
type scope struct {
	// Dir is as Dir returns it.
	Dir    string `json:"dir"`
	Branch string `json:"branch,omitempty"`
}

type entry struct {
	scope
	Env map[string]string `json:"env"`
}

// accountFile is the file of the named account in dir.
func accountFile(dir, name string) state.File[account] {
	sum := sha256.Sum256([]byte(name))
	return state.File[account]{Path: filepath.Join(dir, hex.EncodeToString(sum[:16])+".json"), Version: 1}
}

// Dir is where entering dirs in turn leads: an absolute path, or one relative
// to the home directory.
func Dir(dirs ...string) string {
	at := "."
	for _, dir := range dirs {
		switch {
		case path.IsAbs(dir):
			at = path.Clean(dir)
		case dir == "~" || strings.HasPrefix(dir, "~/"):
			at = path.Clean("./" + dir[1:])
		default:
			at = path.Join(at, dir)
		}
	}
	return at
}

// get returns the variables of s alone.
func (a *account) get(s scope) map[string]string {
	env := make(map[string]string)
	for _, e := range a.Scopes {
		if a.same(e.scope, s) {
			maps.Copy(env, e.Env)
		}
	}
	return env
}

// put replaces the variables of s.
func (a *account) put(s scope, env map[string]string) {
	a.Scopes = slices.DeleteFunc(a.Scopes, func(e entry) bool { return a.same(e.scope, s) })
	if len(env) > 0 {
		a.Scopes = append(a.Scopes, entry{s, env})
	}
}

// needsHome reports whether dir might be a saved directory spelt another way,
// as src/api is /home/me/src/api, so that only Home can tell.
func (a *account) needsHome(dir string) bool {
	mayBe := func(abs, rel string) bool {
		return path.IsAbs(abs) && !path.IsAbs(rel) && (rel == "." || strings.HasSuffix(abs, path.Clean("/"+rel)))
	}
	return a.Home == "" && slices.ContainsFunc(a.Scopes, func(e entry) bool { return mayBe(e.Dir, dir) || mayBe(dir, e.Dir) })
}

func (a *account) same(s, t scope) bool {
	return s.Branch == t.Branch && a.absolute(s.Dir) == a.absolute(t.Dir)
}

func (a *account) absolute(dir string) string {
	if path.IsAbs(dir) {
		return dir
	}
	return path.Join(a.Home, dir)
}
