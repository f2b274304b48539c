package testscripts

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"aid/testscripts/internal/sandbox"
)

// eachBlock runs test on each fenced block of the docs that is in this language.
func eachBlock(t *testing.T, language string, test func(t *testing.T, block string)) {
	t.Parallel()
	fence := regexp.MustCompile("(?ms)^```" + language + "\n(.*?)^```$")
	for page, text := range manualPages(t) {
		for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
			line := 1 + strings.Count(text[:at[0]], "\n")
			t.Run(filepath.Base(page)+":"+strconv.Itoa(line), func(t *testing.T) {
				t.Parallel()
				test(t, text[at[2]:at[3]])
			})
		}
	}
}

// TestDocsTranscripts runs each "$ " line of a console block, and compares what
// it prints with the lines below it.
func TestDocsTranscripts(t *testing.T) {
	eachBlock(t, "console", func(t *testing.T, block string) {
		need(t, "git", "tmux")
		s := newSandbox(t, usualHop)
		for _, agent := range []string{"claude", "codex", "gemini"} {
			check(t, s.InstallAgent(agent))
		}
		stdoutOf(t, s.Command("sh", "-c", `git init -q -b main "$REMOTE/src/api" && cd "$REMOTE/src/api" &&
			git -c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m Begin`))

		// One shell runs the block, so that cd and export last.
		const between = "\x1e"
		steps := strings.Split("\n"+strings.TrimSuffix(block, "\n"), "\n$ ")[1:]
		script := "cd\n"
		for _, step := range steps {
			line, _, _ := strings.Cut(step, "\n")
			script += line + "\nstatus=$?; printf " + between + "; (exit $status)\n"
		}
		out, _ := s.Command("sh", "-c", script).CombinedOutput() // an example may show a failure
		out = progressLine.ReplaceAll(out, nil)
		outputs := strings.Split(strings.NewReplacer(s.Remote, "/home/dev", s.Home, "/home/me").Replace(string(out)), between)
		if len(steps) == 0 || len(outputs) != len(steps)+1 {
			t.Fatalf("the block has %d commands, and printed %q", len(steps), outputs)
		}
		for i, step := range steps {
			line, want, _ := strings.Cut(step+"\n", "\n")
			if !transcriptPattern(want).MatchString(outputs[i]) {
				t.Errorf("$ %s\nprinted:\n%s\nbut the docs show:\n%s", line, outputs[i], want)
			}
		}
	})
}

// progressLine matches what dl says of a step that a busy machine has made slow.
var progressLine = regexp.MustCompile(`dl: .* \(\d+s\)\n`)

// transcriptPattern lets a line "..." match any lines, and "..." in a line any text.
// Columns may differ in width, since the sandbox's paths are longer.
func transcriptPattern(want string) *regexp.Regexp {
	pattern := ""
	for line := range strings.Lines(want) {
		if line == "...\n" {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*")
		}
	}
	pattern = regexp.MustCompile("  +").ReplaceAllString(pattern, "  +")
	return regexp.MustCompile(`\A` + pattern + `\z`)
}

// ownCommands returns each call of aid or dl that starts a line of a script, less its redirections.
func ownCommands(t *testing.T, script string) (commands []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	check(t, err)
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if ok && call.Pos().Col() == 1 && len(call.Args) > 1 && (call.Args[0].Lit() == "aid" || call.Args[0].Lit() == "dl") {
			commands = append(commands, script[call.Pos().Offset():call.End().Offset()])
		}
	}
	return commands
}

// TestDocsLinesParse gives each aid or dl line of an sh block to a program whose
// config is broken. A line that parses gets as far as that error, and no further.
func TestDocsLinesParse(t *testing.T) {
	eachBlock(t, "sh", func(t *testing.T, block string) {
		lines := ownCommands(t, block)
		if len(lines) == 0 {
			return
		}
		s := newSandbox(t, sandbox.InProcess)
		check(t, os.MkdirAll(s.Home+"/.config/dl", 0o700))
		check(t, os.WriteFile(s.Home+"/.config/dl/config.toml", []byte("[broken"), 0o600))
		s.Env = append(s.Env, "PATH="+s.Bin(""))
		for _, line := range lines {
			cmd := s.Command("/bin/sh", "-c", line)
			out, _ := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() == 2 && !regexp.MustCompile(`config\.toml|no such file|terminal`).Match(out) {
				t.Errorf("%s\n%s", line, out)
			}
		}
	})
}
