package shell

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aid/sshhop/environ"
)

// Login is what an interactive login adds to the bare environment of a session.
// It is kept as a difference, so that it fits every session on the host.
type Login struct {
	Set, Unset []string
	// Shell and Path are the values of SHELL and PATH after the login.
	Shell, Path string
	// ClaimDir is a private folder for Launch.Claim, if one could be made.
	ClaimDir string
	// Trouble says why the start-up files could not be read in full.
	Trouble  string
	TimedOut bool
}

// Probe writes the scripts that find a Login, and reads their answers. All of
// them go to one waiting sh, which runs each in the background.
type Probe struct{ Nonce Nonce }

// The parts of a probe's answer, as probe.sh names them.
const (
	bareEnv  = "bare"
	loginEnv = "login"
	claimDir = "claims"
)

// ProbeWay is one way to make the user's shell show its environment.
type ProbeWay string

// The ways, best first.
const (
	// Interactive is the shell that the user would get.
	Interactive ProbeWay = "interactive"
	// Typed survives a start-up file that execs another shell, which loses -c.
	Typed ProbeWay = "typed"
	// Quiet skips the interactive start-up files.
	Quiet ProbeWay = "quiet"
)

// Begin defines the probe's functions, and prints the bare environment and the
// folder for claims on stderr. It must be sent first.
func (p Probe) Begin() string {
	begin := fmt.Sprintf("dl_begin %d >&3 &\n", claimLifetime/time.Minute)
	return p.Nonce.fill(source("probe.sh")+begin) + source("find_shell.sh")
}

// Try prints the login environment on stdout, if way works.
func (p Probe) Try(way ProbeWay) string {
	return p.Nonce.fill(fmt.Sprintf("dl_try %s %s 3>&- &\n", way, commonTerm))
}

// Finish ends the probe, and spares whatever the start-up files left running on purpose.
func (p Probe) Finish() string { return "trap - EXIT; exit\n" }

// Over reports whether the shell of a way has ended.
func (p Probe) Over(stdout []byte, way ProbeWay) bool {
	return bytes.Contains(stdout, []byte(string(p.Nonce)+string(way)))
}

// Answered reports whether some way has shown the login environment.
func (p Probe) Answered(stdout []byte) bool {
	_, ok := p.part(stdout, loginEnv)
	return ok
}

// Begun reports whether Begin has answered.
func (p Probe) Begun(stderr []byte) bool {
	_, ok := p.part(stderr, claimDir)
	return ok
}

func (p Probe) part(answer []byte, name string) (string, bool) {
	_, rest, _ := bytes.Cut(answer, []byte(string(p.Nonce)+name))
	text, _, ok := bytes.Cut(rest, []byte(p.Nonce+"."))
	if !ok {
		return "", false
	}
	return string(text), true
}

func (p Probe) environ(answer []byte, name string) map[string]string {
	text, _ := p.part(answer, name)
	env := map[string]string{}
	for entry := range strings.SplitSeq(text, "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		switch name {
		case "_", "PWD", "OLDPWD", "SHLVL", "TERM", "LINES", "COLUMNS", "GPG_TTY", "DL_DUMP":
			// These describe the probe, not the user.
		default:
			if environ.IsName(name) {
				env[name] = value
			}
		}
	}
	return env
}

// Login compares the two environments in a probe's answers.
func (p Probe) Login(stdout, stderr []byte, trouble string) Login {
	bare, full := p.environ(stderr, bareEnv), p.environ(stdout, loginEnv)
	if len(full) == 0 {
		full = maps.Clone(bare)
	}
	// /etc/profile may drop what a container's image put on the PATH.
	extra := strings.Split(bare["PATH"], ":")
	if trouble != "" && bare["HOME"] != "" {
		extra = append(extra, bare["HOME"]+"/.local/bin")
	}
	if path := full["PATH"]; path != "" {
		for _, dir := range extra {
			if dir != "" && !slices.Contains(strings.Split(path, ":"), dir) {
				path += ":" + dir
			}
		}
		full["PATH"] = path
	}

	login := Login{Shell: full["SHELL"], Path: full["PATH"], Trouble: trouble}
	login.ClaimDir, _ = p.part(stderr, claimDir)
	for _, name := range slices.Sorted(maps.Keys(full)) {
		if old, ok := bare[name]; !ok || old != full[name] {
			login.Set = append(login.Set, name+"="+full[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(bare)) {
		if _, ok := full[name]; !ok {
			login.Unset = append(login.Unset, name)
		}
	}
	return login
}
