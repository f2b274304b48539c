package devpod

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"aid/launch/internal/textfile"
)

// Review is what a devcontainer file lets the project's code do to this machine.
type Review struct {
	// Reach says how the file reaches out of the container, as the end of a sentence about it. It is "" if it does not.
	Reach string
	// Dockerfile is the one that it builds from, as a path from the project's root, or "".
	Dockerfile string
}

// containedKeys are the keys that concern only the inside of the container, whatever their values.
const containedKeys = `$schema name image dockerfile context build features overrideFeatureInstallOrder
	onCreateCommand updateContentCommand postCreateCommand postStartCommand postAttachCommand waitFor
	containerEnv remoteEnv userEnvProbe containerUser remoteUser updateRemoteUserUID workspaceFolder
	forwardPorts appPort portsAttributes otherPortsAttributes init overrideCommand shutdownAction
	hostRequirements customizations settings extensions devPort secrets`

// containedValues has, for some other keys, a pattern for the values that do, as compact JSON.
// The rights for a debugger are among them, since the usual images for Go and Rust ask for those too.
var containedValues = map[string]string{
	"privileged":     `false`,
	"mounts":         `\[\]`,
	"capadd":         `\[("SYS_PTRACE")?\]`,
	"securityopt":    `\[("seccomp[=:]unconfined")?\]`,
	"workspacemount": `"(source=\$\{localWorkspaceFolder\},target=[^,"]*,type=bind(,consistency=\w+)?)"`,
	"runargs": `\[("--(init|network(=|",")none|cap-add(=|",")SYS_PTRACE|security-opt(=|",")seccomp[=:]unconfined|` +
		`(name|hostname|cpus|memory|shm-size|platform)(=|",")[^"\\]*)",?)*\]`,
}

// ReviewFile reads the devcontainer file at a path from folder. It knows what stays inside
// the container, and takes all else for reaching out, a compose file included.
func ReviewFile(folder, file string) Review {
	text, ok := ReadOwnFile(folder, file)
	plain, err := textfile.ReadFrom(bytes.NewReader(text))
	if !ok || err != nil {
		return Review{Reach: "is a link, or cannot be read"}
	}
	review, context := reviewText(plainJSON([]byte(plain)))
	if review.Reach != "" || review.Dockerfile == "" {
		return review
	}
	if filepath.IsAbs(review.Dockerfile) || filepath.IsAbs(context) || !isOwn(folder, filepath.Join(filepath.Dir(file), context)) {
		return Review{Reach: "builds from a folder that may be outside the project"}
	}
	return Review{Dockerfile: filepath.Join(filepath.Dir(file), review.Dockerfile)}
}

// reviewText also returns the context of the build. Its paths are from the file's folder.
func reviewText(text []byte) (_ Review, context string) {
	var keys map[string]json.RawMessage
	var config struct {
		Dockerfile, Context string
		Build               struct {
			Dockerfile, Context string
			Options             []string
		}
		Features map[string]json.RawMessage
	}
	if json.Unmarshal(text, &keys) != nil || json.Unmarshal(text, &config) != nil {
		return Review{Reach: "is not valid"}, ""
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !isContained(key, keys[key]) {
			return Review{Reach: fmt.Sprintf("has %.40q", key)}, ""
		}
	}
	// A feature can ask for mounts and privileges. Of the Dev Containers project's own, those for Docker do.
	for _, feature := range slices.Sorted(maps.Keys(config.Features)) {
		if name, ok := strings.CutPrefix(strings.ToLower(feature), "ghcr.io/devcontainers/features/"); !ok || strings.HasPrefix(name, "docker") {
			return Review{Reach: fmt.Sprintf("has the feature %.100q", feature)}, ""
		}
	}
	switch {
	case len(config.Build.Options) > 0:
		return Review{Reach: `has "options" for its build`}, ""
	case bytes.Contains(text, []byte("${localEnv:")) || bytes.Contains(text, []byte("${env:")):
		return Review{Reach: "reads your variables"}, ""
	}
	return Review{Dockerfile: cmp.Or(config.Dockerfile, config.Build.Dockerfile)}, cmp.Or(config.Context, config.Build.Context)
}

// isContained ignores the case of key, as the engines do.
func isContained(key string, value json.RawMessage) bool {
	key = strings.ToLower(key)
	if pattern, ok := containedValues[key]; ok {
		var compact bytes.Buffer
		return json.Compact(&compact, value) == nil && regexp.MustCompile(`^(?:`+pattern+`)$`).Match(compact.Bytes())
	}
	return slices.Contains(strings.Fields(strings.ToLower(containedKeys)), key)
}

// isOwn reports whether path is in folder, with no link on the way.
func isOwn(folder, path string) bool {
	top, err1 := filepath.EvalSymlinks(folder)
	resolved, err2 := filepath.EvalSymlinks(filepath.Join(folder, path))
	return err1 == nil && err2 == nil && filepath.IsLocal(path) && resolved == filepath.Join(top, path)
}

// ReadOwnFile returns a small, regular file in folder, to which no link leads.
func ReadOwnFile(folder, path string) (text []byte, ok bool) {
	const largest = 1 << 20
	info, err := os.Lstat(filepath.Join(folder, path))
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest || !isOwn(folder, path) {
		return nil, false
	}
	text, err = os.ReadFile(filepath.Join(folder, path))
	return text, err == nil
}
