package trust

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"aid/agents"
	"aid/launch/internal/program"
	"aid/launch/internal/remote"
	"aid/sshhop/shellword"
	"aid/sshhop/shlib/shtest"
)

func rowOf(name string) agents.Trust {
	agent, _ := agents.Builtin().Find(name)
	return agent.Trust
}

var claude = rowOf("claude")

func TestJoinedScripts(t *testing.T) {
	prelude := findFile(claude) + new(Grant).findFolder()
	shtest.Check(t, map[string]string{"edit": remote.FileScript(prelude + editScript).Argv[2], "check": checkScript + "dl_is_trusted"})
}

func TestTrusts(t *testing.T) {
	for _, c := range []struct {
		agent, doc string
		want       bool
	}{
		{"claude", `{"projects": {"/a/tree": {"hasTrustDialogAccepted": true}}}`, true},
		{"claude", byteOrderMark + `{"projects": {"\/a\/main": {"hasTrustDialogAccepted": true}}}`, true},
		{"claude", `{"projects": {"/a": {"hasTrustDialogAccepted": true}, "/a/tree/sub": {"hasTrustDialogAccepted": true}}}`, false},
		{"claude", `{"projects": {"/a/tree": {"hasTrustDialogAccepted": true, "hasTrustDialogAccepted": false}}}`, false},
		{"claude", `{"projects": {"/a/tree": {"hasTrustDialogAccepted": true}}`, false},
		{"claude", " ", false},
		{"codex", "[projects.\"/a/main\"]\ntrust_level = 'trusted'", true},
		{"codex", "projects.'/a/main'.trust_level = 'trusted'\nprojects.'/a/tree'.trust_level = 'untrusted'", false},
		{"codex", "projects.'/a'.trust_level = 'trusted'", false},
		{"codex", "projects = 1", false},
	} {
		if got := trusts([]byte(c.doc), rowOf(c.agent), []string{"/a/tree", "/a/main"}); got != c.want {
			t.Errorf("%s: got %t", c.doc, got)
		}
	}
}

func TestUnknownDocumentsAreRefused(t *testing.T) {
	for _, doc := range []string{"\n", "[]", `{"a": 1`, `{} {}`, `{"projects": []}`, `{"projects": {"/a": 1}}`} {
		if got, err := withTrust([]byte(doc), claude, "/a"); err == nil {
			t.Errorf("%q became %q", doc, got)
		}
	}
}

// A change, read by another parser, is the one value and nothing else, whatever the layout.
func TestChangesAtRandom(t *testing.T) {
	type object = map[string]any
	folders := []string{"/a", "/a/b", "/ab", `/q"\é<`, "/n\n}"}
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		projects := object{}
		for _, folder := range folders[:r.IntN(len(folders)+1)] {
			projects[folder] = []any{nil, object{}, object{"x": []any{"}"}}, object{claude.Key: false, "z": 1.5}, object{claude.Key: true}}[r.IntN(5)]
		}
		want := []object{{}, {"projects": nil}, {"a": object{"projects": "{"}, "projects": projects, "z": ","}}[min(r.IntN(6), 2)]
		doc, _ := json.MarshalIndent(want, "", strings.Repeat(" ", r.IntN(3)))
		if r.IntN(3) == 0 {
			doc, _ = json.Marshal(want)
		}
		mark, folder := strings.Repeat(byteOrderMark, r.IntN(2)), folders[r.IntN(len(folders))]
		doc = append([]byte(mark), doc...)
		apply := func(change change) {
			var got object
			changed, err := change(doc, claude, folder)
			rest, marked := bytes.CutPrefix(changed, []byte(mark))
			if err != nil || !marked || json.Unmarshal(rest, &got) != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, %q: %s became %s, error %v", seed, folder, doc, changed, err)
			}
			doc = changed
		}
		inner := func(outer object, key string) object {
			if outer[key] == nil {
				outer[key] = object{}
			}
			return outer[key].(object)
		}
		inner(inner(want, "projects"), folder)[claude.Key] = true
		apply(withTrust)
		for name, entry := range inner(want, "projects") {
			if entry, _ := entry.(object); entry[claude.Key] == true && (name == folder || folder == "/a" && name == "/a/b") {
				entry[claude.Key] = false
			}
		}
		apply(withoutTrust)
	}
}

// home is a folder in which scripts run.
type home string

func (h home) Run(ctx context.Context, c remote.Command) error {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = string(h), []string{"HOME=" + string(h), "PATH=" + os.Getenv("PATH")}, c.Stdout, &stderr
	stdin, _ := cmd.StdinPipe()
	go func() {
		if c.Stdin != nil {
			_, _ = io.Copy(stdin, c.Stdin)
		}
		stdin.Close()
	}()
	if cmd.Run() != nil {
		return program.Exited(1, stderr.String())
	}
	return nil
}

func (h home) sh(t *testing.T, line string) string {
	t.Helper()
	out, err := remote.Output(t.Context(), h, remote.Script("sh", line))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return out
}

func (h home) edit(t *testing.T, row agents.Trust, folder string, change change) {
	if err := edit(t.Context(), h, row, "dl_trusted="+shellword.Quote(folder)+"\n", change); err != nil {
		t.Error(err)
	}
}

// passes reports whether a launch's check finds the folder trusted.
func (h home) passes(t *testing.T, folder string) bool {
	t.Helper()
	check := checkScript + "dl_trusted=" + shellword.Quote(folder) + "\n" + escapeFolder + findFile(claude)
	return h.sh(t, check+`dl_is_trusted "$dl_file" "$dl_trusted" `+claude.Key+" && echo yes; :") != ""
}

func TestEditsAtOnce(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"missing": {":", "ls -A; ls -l .claude.json | cut -c 1-10", ".claude.json\n-rw-------\n"},
		"a link to a large file": {
			`mkdir d; printf '\357\273\277{"big": "%02000000d"}' 0 >d/f; chmod 640 d/f; ln -s f d/l; ln -s d/l .claude.json`,
			`ls -A . d | xargs; readlink .claude.json; ls -l d/f | cut -c 1-10; tr -cd 0 <d/f | wc -c | xargs`,
			".: .claude.json d d: f l\nd/l\n-rw-r-----\n2000000\n",
		},
		"the older file":   {"mkdir .claude; echo {} >.claude/.config.json", "ls -A", ".claude\n"},
		"a lock left over": {"mkdir .claude.json.lock", "ls -A", ".claude.json\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, row := home(t.TempDir()), claude
			h.sh(t, c.before)
			folders := []string{"/a", `/b "\n%s`, "/c", "/d", "/é"}
			if name == "a lock left over" {
				row.LockSeconds, folders = 0, folders[:1]
			}
			var edits sync.WaitGroup
			for _, folder := range folders {
				edits.Go(func() { h.edit(t, row, folder, withTrust) })
			}
			edits.Wait()
			for _, folder := range folders {
				if !h.passes(t, folder) || h.passes(t, folder+"x") {
					t.Errorf("%s is not trusted alone", folder)
				}
			}
			if got := h.sh(t, c.after); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if err := Revoke(t.Context(), h, agents.Builtin(), "/a"); err != nil || h.passes(t, "/a") {
				t.Errorf("/a is still trusted; error %v", err)
			}
		})
	}
}

// The agent takes its lock after dl has read the file, and writes once dl is about to.
func TestEditKeepsAnAgentsUpdate(t *testing.T) {
	h, rounds := home(t.TempDir()), 0
	h.sh(t, `echo '{"n": 1}' >.claude.json`)
	var agent sync.WaitGroup
	patient := claude
	patient.LockSeconds = 600
	h.edit(t, patient, "/a", func(doc []byte, row agents.Trust, folder string) ([]byte, error) {
		if rounds++; rounds == 1 {
			h.sh(t, "mkdir .claude.json.lock")
			agent.Go(func() {
				h.sh(t, `until grep -qs /a .claude.json.dl-*.new .claude.json; do sleep 0.05; done; echo '{"n": 2}' >.claude.json; rmdir .claude.json.lock`)
			})
		}
		return withTrust(doc, row, folder)
	})
	agent.Wait()
	if doc, _ := os.ReadFile(filepath.Join(string(h), ".claude.json")); !h.passes(t, "/a") || !bytes.Contains(doc, []byte(`"n": 2`)) {
		t.Errorf("got %s", doc)
	}
}
