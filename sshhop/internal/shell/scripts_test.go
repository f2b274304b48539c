package shell

import (
	"testing"

	"aid/sshhop/internal/transport"
	"aid/sshhop/shlib/shtest"
)

func TestJoinedScripts(t *testing.T) {
	nonce, p := NewNonce(), Process{PID: 2, Supervisor: 3, Server: 4}
	probe := Probe{Nonce: nonce}
	full := Launch{
		Argv: []string{"-dash"}, Dirs: []string{"dir"}, Term: "vt100", Claim: "claim",
		Base:  Login{Hooks: Hooks{Mise: true, Direnv: true}, Files: Files{Stamp: "stamp"}},
		Inner: &Launch{}, Setup: `hop_answer "$hop_inner_dir$hop_inner_script"`,
	}
	shtest.Check(t, map[string]string{
		"a plain launch":  (&Launch{}).Script(nonce, false),
		"a full launch":   full.Script(nonce, true),
		"an inner launch": nonce.fill(source("standalone.sh") + source("find_command.sh") + source("exec_by_path.sh")),
		"the supervisor":  Supervisor(nonce, false) + source("supervise.sh"),
		"that on a pty":   "read -r " + transport.LineVariable + "; " + Supervisor(nonce, true),
		"the probe":       probe.Begin() + probe.Try(Interactive) + probe.Finish() + nonce.fill(source("follow_probe.sh")),
		"its head start":  source("start_probe.sh") + source("check_pty.sh"),
		"signal":          p.Signal("INT"),
		"end":             p.End("HUP"),
		"clear forwards":  ClearForwards(p, []string{"socket"}),
	}, "group")
}
