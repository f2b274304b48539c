package devpod

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"aid/launch/internal/localhost"
)

// GeneratedFile is the devcontainer file that an engine writes into a folder that has none.
const GeneratedFile = ".devcontainer.json"

// DefaultFile is the devcontainer file that an engine uses unless it is told otherwise.
func DefaultFile(folder string) string {
	if usual := ".devcontainer/devcontainer.json"; localhost.Exists(filepath.Join(folder, usual)) {
		return usual
	}
	if !localhost.Exists(filepath.Join(folder, GeneratedFile)) {
		if named, _ := fs.Glob(os.DirFS(folder), ".devcontainer/*/devcontainer.json"); len(named) == 1 {
			return named[0]
		}
	}
	return GeneratedFile
}

// GeneratedText is what an engine writes into GeneratedFile: only the image that it chose.
func GeneratedText(image string) string { return `{"image":"` + image + `"}` }

// Devcontainer is the part of a devcontainer file that says who works in the container.
type Devcontainer struct {
	Image                     string
	RemoteUser, ContainerUser string
}

// ReadDevcontainer returns the zero value for a file that cannot be read. The engine
// reports that itself.
func ReadDevcontainer(path string) Devcontainer {
	var config Devcontainer
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(plainJSON(text), &config) != nil {
		return Devcontainer{}
	}
	return config
}

// plainJSON removes the comments and the trailing commas that a devcontainer file may have.
func plainJSON(text []byte) []byte {
	// Each pattern matches strings too, and puts them back, so that their insides are left alone.
	const quoted = `("(?:[^"\\]|\\.)*")`
	text = regexp.MustCompile(quoted+`|//.*|(?s:/\*.*?\*/)`).ReplaceAll(text, []byte("$1"))
	return regexp.MustCompile(quoted+`|,\s*([}\]])`).ReplaceAll(text, []byte("$1$2"))
}

// User is the user that the file names, or "" if it leaves that to the image.
func (d Devcontainer) User() string { return cmp.Or(d.RemoteUser, d.ContainerUser) }

// RunsAsRoot reports whether the file shows that root will work in the container. An
// image can name a user too. Those of the Dev Containers project do, and nothing is
// known here of one that is yet to be built.
func (d Devcontainer) RunsAsRoot() bool {
	if user := d.User(); user != "" {
		return user == "root"
	}
	return d.Image != "" && !strings.Contains(d.Image, "/devcontainers/")
}
