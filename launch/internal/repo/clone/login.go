package clone

import (
	"context"
	"io/fs"
	"os"
	"strings"

	"aid/launch/internal/spelling"
)

// largestScrubbed bounds a config or a reflog that is read for logins.
const largestScrubbed = 64 << 20

const originSection = `[remote "origin"]`

// MayHoldLogin reports whether dir is a clone from a release that left the login in its remote's URL.
func (s Store) MayHoldLogin(dir string) bool {
	if !s.Owns(dir) {
		return false
	}
	stored, _ := originFile(dir).Read()
	return !stored.WithoutLogin
}

// NoteWithoutLogin ends MayHoldLogin. A login that the user puts there later is theirs to keep.
func NoteWithoutLogin(ctx context.Context, dir string) error {
	return originFile(dir).Update(ctx, func(stored *origin) error {
		stored.WithoutLogin = true
		return nil
	})
}

// RemoveLogin takes the login that the clone in dir was made with out of all that git
// has recorded there. It returns what to tell the user, or "" if there was none. It runs
// no git and follows no link out of dir, since a container may have written there.
func RemoveLogin(dir string) (notice string, err error) {
	config := readGitFile(dir, "config")
	_, section, _ := strings.Cut(config, originSection)
	section, _, _ = strings.Cut(section, "\n[")
	section = originSection + section
	clean := configWithoutLogin(section)
	if clean == section {
		return "", nil // a login in .gitmodules is the repository's own
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	const top = ".git/config"
	err = fs.WalkDir(root.FS(), ".git", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.Type().IsRegular() || name == top:
			return err
		case strings.Contains(name, "/logs/"):
			err = rewrite(root, name, spelling.Redact)
		case entry.Name() == "FETCH_HEAD":
			return root.Remove(name)
		}
		if err == nil && entry.Name() == "config" {
			err = rewrite(root, name, configWithoutLogin)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	notice = "the login in its URL stays out of the clone, so git in the container needs one of its own"
	if len(remoteURLs(clean)) == 0 {
		notice = "its URL may hold a login, and stays out of the clone\nhint: to fetch or push in the container, run there: git config remote.origin.url URL"
	}
	// This comes last, so that a removal that was cut short is taken up again.
	return notice, rewrite(root, top, configWithoutLogin)
}

// rewrite replaces a file of root, if change changes its text.
func rewrite(root *os.Root, name string, change func(string) string) error {
	info, err := root.Lstat(name)
	if err != nil || info.Size() > largestScrubbed {
		return err
	}
	old, err := root.ReadFile(name)
	text := change(string(old))
	if err != nil || text == string(old) {
		return err
	}
	if err := root.RemoveAll(name + ".dl-new"); err != nil {
		return err
	}
	if err := root.WriteFile(name+".dl-new", []byte(text), info.Mode().Perm()); err != nil {
		return err
	}
	return root.Rename(name+".dl-new", name)
}

// configWithoutLogin returns a git config without the logins in the URLs that cloning
// writes: those of origin, of submodules and of LFS. A URL that is in doubt is left out.
func configWithoutLogin(config string) string {
	var out strings.Builder
	cloned := false
	for line := range strings.Lines(config) {
		key, value, _ := strings.Cut(line, "=")
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "["):
			cloned = trimmed == originSection || strings.HasPrefix(trimmed, "[submodule ")
			if strings.HasPrefix(trimmed, "[lfs ") {
				line = spelling.Redact(line)
			}
		case cloned && strings.TrimSpace(key) == "url":
			url := strings.Trim(strings.TrimSpace(value), `"`)
			if clean, ok := spelling.WithoutLogin(url); !ok {
				line = ""
			} else if clean != url {
				line = key + "= " + clean + "\n"
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
