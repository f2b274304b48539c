package holder

import (
	"os/exec"
	"strings"
	"testing"
)

// OpenScripts returns each script that the Setup of an Open evaluates, after that Setup itself.
// It has sh run the real Setup, with printf in place of eval.
func OpenScripts(t *testing.T, holders Set, create Creation) (scripts []string) {
	variables, _ := Opening{}.variables()
	library, setup := joinOpening(holders, create, variables)
	printing := strings.ReplaceAll(setup, "eval ", `printf '%s\000' >&3 `)
	out, err := exec.Command("sh", "-c", "exec 3>&1; hop_answer() { :; }\n"+strings.Join(library, "\n")+"\n"+printing).Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("the Setup evaluated %d bytes: %v", len(out), err)
	}
	const given = "dl_store= dl_opening= dl_call= hop_inner_dir= hop_inner_script=\n"
	for evaluated := range strings.SplitSeq(strings.TrimSuffix(string(out), "\x00"), "\x00") {
		scripts = append(scripts, given+openSetup+evaluated)
	}
	return scripts
}
