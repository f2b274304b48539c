package setup

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aid/agents"
	"aid/launch/internal/localhost"
	"aid/sshhop"
)

// tree maps a path to a file's text, to "-> TARGET" for a link, or to "= N" for N MiB of zeros.
type tree map[string]string

func (files tree) write(t *testing.T, root string) {
	t.Helper()
	for name, text := range files {
		file := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			must(t, os.Symlink(target, file))
			continue
		}
		must(t, os.WriteFile(file, []byte(text), 0o600))
		var size int64
		if _, err := fmt.Sscanf(text, "= %d", &size); err == nil {
			must(t, os.Truncate(file, size<<20))
		}
	}
}

func scratchHome(t *testing.T) localhost.Machine {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return localhost.Machine{Environ: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}, Dir: home}
}

func collectForClaude(t *testing.T, machine localhost.Machine) *Set {
	t.Helper()
	row, _ := agents.Builtin().Find("claude")
	set, err := Collect(t.Context(), machine, row, agents.Builtin(), machine.Dir+"/project")
	must(t, err)
	return set
}

func TestWhatGoes(t *testing.T) {
	const main, stranger = ".claude/CLAUDE.md", ": others may have written in ~/repo"
	for name, test := range map[string]struct {
		files tree
		// script runs in the home directory.
		script string
		// want has the start of each line of the description, after that of CLAUDE.md.
		want []string
	}{
		"no files": {files: tree{main: "@bob @types/node @/lib/ui @v1.2 @example.com @docs @... @~/", ".claude/docs/a.md": ""}},
		"twice, and in a cycle": {
			files: tree{main: "@a.md @./a.md @same.md @agents/b.md", ".claude/a.md": "@CLAUDE.md @a.md", ".claude/same.md": "-> a.md", ".claude/agents/b.md": ""},
			want:  []string{"sends ~/.claude/agents/b.md", "sends ~/.claude/a.md"},
		},
		"commands and skills bring Markdown by its full path": {
			files: tree{
				main: "x", ".claude/commands/c.md": "@~/a.md @near.md @~/gone.md @~/.zshrc", ".claude/commands/near.md": "", "a.md": "@~/b.md @other.md", "b.md": "",
				".claude/skills/s/SKILL.md": "@~/.claude/skills/s/data.json @~/.claude/kit/c.md", ".claude/skills/s/data.json": "", ".claude/kit/c.md": "", ".zshrc": "", "other.md": "",
			},
			want: []string{
				"sends ~/.claude/skills/s/SKILL.md", "sends ~/.claude/skills/s/data.json", "sends ~/.claude/commands/c.md", "sends ~/.claude/commands/near.md",
				"sends ~/.claude/kit/c.md", "sends ~/a.md", "sends ~/b.md", "leaves out ~/.zshrc: a command or a skill brings only Markdown",
			},
		},
		"a project chooses nothing": {
			files: tree{main: "@~/b.md", "project/CLAUDE.local.md": "@~/a.md @~/b.md @in.md @~/gone.md", "project/in.md": "", "a.md": "", "b.md": ""},
			want:  []string{"sends ~/b.md", "leaves out ~/a.md: a project cannot choose"},
		},
		"code in a list": {files: tree{main: "- `cat @a.md @gone.md x`", ".claude/a.md": ""}, want: []string{"sends ~/.claude/a.md"}},
		"never": {
			files: tree{
				main: "@settings.json @~/.ssh/config @~/.env @key.md @~/big.md @~/zero.md @./docs @broken.md", ".claude/settings.json": "", ".ssh/config": "",
				".env": "", ".claude/key.md": "-> ../.env", "big.md": "= 21", "zero.md": "\x00", ".claude/docs/a": "", ".claude/broken.md": "-> nowhere",
			},
			want: []string{
				"leaves out ~/.claude/settings.json: it may hold", "leaves out ~/.ssh/config: it may hold", "leaves out ~/.env: it looks like a secret",
				"leaves out ~/.claude/key.md: it looks like a secret", "leaves out ~/big.md: it is too large", "leaves out ~/zero.md: it is not text",
				"leaves out ~/.claude/docs: it is not an ordinary file", "leaves out ~/.claude/broken.md: there is no such file",
			},
		},
		"my dotfiles import anything": {
			files:  tree{main: "-> ../repo/CLAUDE.md", "repo/CLAUDE.md": "@new.md @~/a.md @beside.md", "repo/new.md": "", "a.md": "", ".claude/beside.md": ""},
			script: "git init -q repo",
			want:   []string{"sends ~/repo/new.md", "sends ~/a.md", "sends ~/.claude/beside.md"},
		},
		"another repository imports only what it shows": {
			files: tree{
				main: "@~/repo/a.md @~/repo/link.md", "repo/a.md": "@b.md @~/mine.md @untracked.md @crypt.md @hidden.md @.git/config", "repo/b.md": "",
				"repo/link.md": "-> ../other.md", "mine.md": "", "other.md": "", "repo/crypt.md": "", "repo/hidden.md": "", "repo/.gitattributes": "crypt.md filter=x",
			},
			script: "cd repo; git init -q; git add .; git update-index --assume-unchanged hidden.md; : >untracked.md",
			want: []string{
				"sends ~/repo/a.md", "sends ~/repo/b.md", "leaves out ~/repo/link.md" + stranger, "leaves out ~/mine.md" + stranger,
				"leaves out ~/repo/untracked.md" + stranger, "leaves out ~/repo/crypt.md" + stranger, "leaves out ~/repo/hidden.md" + stranger,
				"leaves out ~/repo/.git/config" + stranger,
			},
		},
		"a key in a skill": {
			files: tree{main: "x", ".claude/skills/a/SKILL.md": "", ".claude/skills/a/k.md": "-----BEGIN OPENSSH PRIVATE KEY-----\n" + strings.Repeat("b3Bl", 17) + "\n"},
			want:  []string{"sends ~/.claude/skills/a/SKILL.md", "leaves out ~/.claude/skills/a/k.md: it looks like a secret"},
		},
		"the smallest skills go": {
			files: tree{
				main: "x", ".claude/skills/a/SKILL.md": "", ".claude/skills/a/data": "= 12", ".claude/skills/b/data": "= 9",
				".claude/skills/c/data": "= 8", ".claude/skills/d.zip": "= 99",
			},
			want: []string{
				"sends ~/.claude/skills/b/data", "sends ~/.claude/skills/c/data",
				"leaves out ~/.claude/skills/a: it is too large", "leaves out ~/.claude/skills/d.zip: it is too large",
			},
		},
		"a skill with too many files": {
			files:  tree{main: "x", ".claude/skills/a/SKILL.md": "", ".claude/skills/b/SKILL.md": ""},
			script: `cd .claude/skills/a; mkdir 0; for i in 1 2 3 4 5 6 7 8 9; do mkdir $i; for l in a b c; do ln -s ../$((i - 1)) $i/$l; done; done`,
			want:   []string{"sends ~/.claude/skills/b/SKILL.md", "leaves out ~/.claude/skills/a: it is too large"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			machine := scratchHome(t)
			test.files.write(t, machine.Dir)
			script := exec.CommandContext(t.Context(), "sh", "-ec", test.script)
			script.Dir, script.Env = machine.Dir, machine.Environ
			must(t, script.Run())
			if got := collectForClaude(t, machine).Describe()[1:]; !slices.EqualFunc(got, test.want, strings.HasPrefix) {
				t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(test.want, "\n"))
			}
		})
	}
}

// readAsClaude adds the first word of a file and of all that it imports, going by the real file system.
func readAsClaude(home, file string, read map[string]bool) {
	file, _ = filepath.EvalSymlinks(file)
	data, _ := os.ReadFile(file)
	words := strings.Split(string(data), "\n")
	if words[0] == "" || read[words[0]] {
		return
	}
	read[words[0]] = true
	for _, word := range words[1:] {
		name := strings.NewReplacer("@~", home, "@", "", `\ `, " ").Replace(word)
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(file), name)
		}
		readAsClaude(home, name, read)
	}
}

// TestRandomImports sends a web of imports to a host that has some of the same names. The agent
// there must read all that it reads here, and the host's files must stay as they are.
func TestRandomImports(t *testing.T) {
	names := []string{".claude/CLAUDE.md", ".claude/a.md", ".claude/b c.md", ".claude/docs/d.md", ".claude/e.txt", ".claude/commands/f.md", "notes/a.md", "g.md", ".claude/rules/r.md"}
	for seed := range uint64(20) {
		random, machine, there := rand.New(rand.NewPCG(seed, 4)), scratchHome(t), scratchHome(t)
		mine, theirs := tree{}, tree{}
		if seed%3 == 0 {
			tree{"elsewhere/deep/rules/x": "", ".claude/rules": "-> ../elsewhere/deep/rules", ".claude/docs": "-> ../elsewhere"}.write(t, there.Dir)
		}
		for _, name := range names {
			mine[name] = "mine:" + name
			for range 1 + random.IntN(3) {
				target := names[random.IntN(len(names))]
				relative, _ := filepath.Rel(filepath.Dir(name), target)
				mine[name] += "\n@" + strings.ReplaceAll([]string{relative, "~/" + target, machine.Dir + "/" + target}[random.IntN(3)], " ", `\ `)
			}
			if random.IntN(3) == 0 {
				theirs[name] = []string{"theirs", mine[name]}[random.IntN(2)]
				theirs[name] = strings.ReplaceAll(theirs[name], machine.Dir, "/nowhere")
			}
		}
		mine.write(t, machine.Dir)
		theirs.write(t, there.Dir)
		hop, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, sshhop.Options{Environ: there.Environ})
		must(t, err)
		t.Cleanup(hop.Close)
		d, err := Sender{Set: collectForClaude(t, machine), Machine: machine, Hop: hop}.sync(t.Context(), sshhop.Command{})
		must(t, err)

		want, got := map[string]bool{}, map[string]bool{}
		readAsClaude(machine.Dir, machine.Dir+"/.claude/CLAUDE.md", want)
		entry := there.Dir + "/.claude/rules/dl-CLAUDE.md"
		if !localhost.Exists(entry) {
			entry = there.Dir + "/.claude/CLAUDE.md"
		}
		readAsClaude(there.Dir, entry, got)
		if fmt.Sprint(got) != fmt.Sprint(want) || len(d.failed) > 0 {
			t.Errorf("seed %d: the agent reads %v there, and %v here; failed: %q", seed, got, want, d.failed)
		}
		for name, text := range theirs {
			if data, _ := os.ReadFile(filepath.Join(there.Dir, name)); string(data) != text {
				t.Errorf("seed %d: the host's %s became %q", seed, name, data)
			}
		}
	}
}
