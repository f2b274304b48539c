package route

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/sshhop/environ"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/stamp"
)

// proxyTargets are the variables by which common proxies pick where they lead.
var proxyTargets = []string{
	"AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ACCESS_KEY_ID", "AZURE_CONFIG_DIR", "CLOUDSDK_*",
	"KUBECONFIG", "DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "DEVPOD_HOME", "DEVPOD_CONFIG", "DEVSY_CONFIG",
	"TELEPORT_*", "CODER_URL", "HOME",
}

// digest sums up all that decides which account a dial ends at, and with what rights.
func (r *Route) digest(env []string) string {
	parts := slices.Concat([]string{r.SSH, r.WhySSH, fmt.Sprint(r.Batch)}, r.Stdio)
	var files []string
	for _, h := range r.Hosts {
		parts = append(parts, h.Digest, string(h.Strict), h.Agent, h.ForwardAgent, h.ProxyCommand)
		parts = slices.Concat(parts, h.UserKnownHosts, h.GlobalKnownHosts)
		if h.ForwardX11 {
			parts = append(parts, environ.Get(env, "DISPLAY"))
		}
		files = slices.Concat(files, h.IdentityFiles, h.CertificateFiles, []string{h.RevokedHostKeys})
		for _, file := range h.IdentityFiles {
			files = append(files, file+"-cert.pub")
		}
	}
	if command := r.Hosts[0].ProxyCommand; command != "" || len(r.Stdio) > 0 {
		parts = append(parts, r.proxyInputs(command, env)...)
	}
	sum := sha256.Sum256([]byte(strings.Join(append(parts, stamp.Of(files...).Sum), "\x00")))
	return hex.EncodeToString(sum[:])
}

// proxyInputs returns what a proxy may read besides its command line.
func (r *Route) proxyInputs(command string, env []string) []string {
	var inputs []string
	for _, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		if strings.Contains(command, "$"+name) || strings.Contains(command, "${"+name) ||
			slices.ContainsFunc(proxyTargets, func(pattern string) bool { return sshconfig.Match(pattern, name) }) {
			inputs = append(inputs, pair)
		}
	}
	slices.Sort(inputs)
	for word := range strings.FieldsSeq(command) {
		if word = strings.Trim(word, `"'`); word != "" && !filepath.IsAbs(word) {
			if _, err := os.Stat(r.abs(word)); err == nil {
				return append(inputs, r.Dir)
			}
		}
	}
	return inputs
}
