package shell

import (
	"bytes"
	"fmt"
	"time"

	"aid/sshhop/shlib"
)

// Probe writes the scripts that find a Login, and reads their answers. All of
// them go to one waiting sh, which runs each in the background.
type Probe struct{ Nonce Nonce }

// The parts of a probe's answer, as probe.sh names them.
const (
	bareEnv    = "bare-env"
	loginEnv   = "login-env"
	claimDir   = "claims"
	names      = "names"
	files      = "files"
	bareFacts  = "bare-facts"
	loginFacts = "login-facts"
	lasting    = "lasting"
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
	code := source("recent_files.sh") + source("find_files.sh") + source("probe.sh") + begin + source("find_shell.sh")
	return compound(shlib.Compact(shlib.ProcessFamily()) + p.Nonce.fill(code))
}

// Try prints the login environment on stdout, if way works.
func (p Probe) Try(way ProbeWay) string {
	return p.Nonce.fill(fmt.Sprintf("dl_try %s %s &\n", way, commonTerm))
}

// Finish ends the probe, and spares whatever the start-up files left running on purpose.
func (p Probe) Finish() string { return p.Nonce.fill("dl_finish\n") }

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
