package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aid/agents"
	"aid/launch/internal/localhost"
	"aid/sshhop"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestRandomEdits changes files on both sides. After each send the host has all that
// it wrote, and of the user's files only those of now.
func TestRandomEdits(t *testing.T) {
	names := []string{"CLAUDE.md", "rules/a b.md", "rules/ -x ", "commands/deep/é*.md", `commands/back\slash`, "skills/s/SKILL.md", "skills/s/x/y", "skills/t/SKILL.md"}
	row, _ := agents.Builtin().Find("claude")
	for seed := range uint64(6) {
		random, home, remote := rand.New(rand.NewPCG(seed, 1)), t.TempDir(), t.TempDir()
		hop, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, sshhop.Options{Environ: []string{"HOME=" + remote, "PATH=" + os.Getenv("PATH")}})
		must(t, err)
		t.Cleanup(hop.Close)
		machine := localhost.Machine{Environ: []string{"HOME=" + home}, Dir: home}
		mine, theirs := map[string]string{}, map[string]string{}
		change := func(root string, files map[string]string, text string) {
			name := names[random.IntN(len(names))]
			file := filepath.Join(root, ".claude", name)
			if random.IntN(3) == 0 {
				delete(files, name)
				must(t, os.RemoveAll(file))
				return
			}
			files[name] = text
			must(t, os.MkdirAll(filepath.Dir(file), 0o700))
			must(t, os.WriteFile(file, []byte(text), 0o600))
		}
		for step := range 12 {
			change(home, mine, fmt.Sprint("mine\x00", step))
			change(home, mine, fmt.Sprint("mine too", step))
			if random.IntN(2) == 0 {
				change(remote, theirs, fmt.Sprint("theirs", step))
			}
			set, err := Collect(t.Context(), machine, row, agents.Builtin(), "")
			must(t, err)
			d, err := Sender{Set: set, Machine: machine, Hop: hop}.sync(t.Context(), sshhop.Command{})
			must(t, err)
			for _, name := range names {
				data, _ := os.ReadFile(filepath.Join(remote, ".claude", name))
				got, beside := string(data), []byte(nil)
				if name == "CLAUDE.md" {
					beside, _ = os.ReadFile(filepath.Join(remote, ".claude", row.Setup.Beside))
				}
				told := slices.ContainsFunc(d.Unused, func(unused string) bool { return within(name, unused) })
				switch {
				case theirs[name] != "" && got != theirs[name]:
					t.Fatalf("seed %d, step %d: the host's %s became %q", seed, step, name, got)
				case theirs[name] == "" && got != "" && got != mine[name], len(beside) > 0 && string(beside) != mine[name]:
					t.Fatalf("seed %d, step %d: an old %s still applies", seed, step, name)
				case mine[name] != "" && got != mine[name] && string(beside) != mine[name] && !told:
					t.Fatalf("seed %d, step %d: %s is missing, and nothing says so", seed, step, name)
				}
			}
		}
	}
}

// TestCutAfterAnyAction shows that no file of the user's is left there as the host's.
func TestCutAfterAnyAction(t *testing.T) {
	row, _ := agents.Builtin().Find("claude")
	setOf := func(text string, names ...string) *Set {
		set := &Set{row: row, digest: text}
		for _, name := range names {
			set.files = append(set.files, file{name: name, data: []byte(text)})
		}
		return set
	}
	first, second := setOf("one", "rules/a", "rules/b"), setOf("two", "rules/b", "rules/c")
	for cut := range 6 {
		found := map[string]condition{"rules/a": isAbsent, "rules/b": isAbsent, "rules/c": isAbsent}
		var manifest []string
		apply := func(set *Set, steps int) {
			there := parseSurvey(nil, manifest)
			there.found = maps.Clone(found)
			actions := decide(set, there).actions
			for _, a := range actions[:min(steps, len(actions))] {
				if a.verb == "record" {
					manifest = strings.Split(string(a.data), "\n")[1:]
				} else {
					found[a.name] = a.after
				}
			}
		}
		apply(first, 99)
		apply(second, cut)
		apply(setOf("none"), 99)
		for name, state := range found {
			if state != isAbsent {
				t.Errorf("after a cut at action %d, %s stays", cut, name)
			}
		}
	}
}

// An editor leaves a line's end in a file that was emptied, and codex passes over such a file.
func TestBlankInstructionsHideNothing(t *testing.T) {
	row, _ := agents.Builtin().Find("codex")
	home := t.TempDir()
	must(t, os.Mkdir(home+"/.codex", 0o700))
	must(t, os.WriteFile(home+"/.codex/AGENTS.override.md", []byte("\r\n"), 0o600))
	must(t, os.WriteFile(home+"/.codex/AGENTS.md", []byte("\ufeffmine\r\n"), 0o600))
	set, err := Collect(t.Context(), localhost.Machine{Environ: []string{"HOME=" + home}, Dir: home}, row, agents.Builtin(), "")
	must(t, err)
	if len(set.files) != 1 || string(set.files[0].data) != "\ufeffmine\r\n" {
		t.Errorf("got %q", set.Describe())
	}
}

func TestCollectGivesNoFilesOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	home := t.TempDir()
	row, _ := agents.Builtin().Find("claude")
	set, err := Collect(ctx, localhost.Machine{Environ: []string{"HOME=" + home}, Dir: home}, row, agents.Builtin(), "")
	if set != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v; want no files, and the context's error", set, err)
	}
}
