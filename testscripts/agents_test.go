package testscripts

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/mockmodel"
	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// TestAgents runs real agents on box, through sshd, against a mock model.
func TestAgents(t *testing.T) {
	bin := os.Getenv("DL_TEST_AGENTS")
	if bin == "" {
		t.Skip("make test-agents installs the agents and runs this")
	}
	t.Parallel()
	// Whoever asks for these tests must not take a skip for a pass.
	check(t, sandbox.Native.Available())

	p := scriptParams(t, sandbox.Native, "agents")
	p.Cmds["screen"] = plain(1, cmdScreen)
	p.Cmds["herdr"] = cmdHerdr
	p.Cmds["picture"] = plain(1, cmdPicture)
	p.Cmds["display"] = plain(1, cmdDisplay)
	p.Cmds["model"] = plain(2, cmdModel)
	p.Cmds["forge"] = plain(0, cmdForge)
	hopCondition := p.Condition
	p.Condition = func(name string) (bool, error) {
		if name == "pi" {
			return nodeRunsPi(), nil
		}
		return hopCondition(name)
	}
	awkwardTexts, err := filepath.Abs("testdata/agents/awkward-texts.sh")
	check(t, err)
	fanOut := recipe(t, "../docs/many.md", "Fan a task out, and collect the results")
	openSandbox := p.Setup
	p.Setup = func(env *testscript.Env) error {
		model := httptest.NewServer(&mockmodel.Model{
			Log: filepath.Join(env.WorkDir, "model.log"), Last: filepath.Join(env.WorkDir, "model.last"),
		})
		env.Defer(model.Close) // runs after the sandbox has seen the agents end
		phone := httptest.NewServer(appendBodies(filepath.Join(env.WorkDir, "phone.log")))
		env.Defer(phone.Close)
		if err := openSandbox(env); err != nil {
			return err
		}
		env.Setenv("PHONE", phone.URL)
		env.Setenv("AWKWARD_TEXTS", awkwardTexts)
		env.Setenv("FAN_OUT", fanOut)
		for _, name := range []string{"MCP_PORT", "CALLBACK_PORT"} {
			env.Setenv(name, strconv.Itoa(unusedPort(t).Port))
		}
		return env.Values[scriptKey{}].(*script).InstallRealAgents(bin, model.URL)
	}
	testscript.Run(t, p)
}

// appendBodies stands in for a push service. It adds each request's body to a file, as a line.
func appendBodies(path string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err == nil {
			defer file.Close()
			_, err = io.Copy(file, io.MultiReader(r.Body, strings.NewReader("\n")))
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
}

// recipe returns the first sh block under a heading of the manual.
func recipe(t *testing.T, page, heading string) string {
	_, section, _ := strings.Cut(manualPages(t)[page], "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	_, block, _ := strings.Cut(section, "```sh\n")
	block, _, closed := strings.Cut(block, "```\n")
	if !closed {
		t.Fatalf("%s has no sh block under %q", page, heading)
	}
	return block
}

// nodeRunsPi reports whether Node.js is 22.19 or later.
func nodeRunsPi() bool {
	const check = `const [major, minor] = process.versions.node.split("."); process.exit(major * 1000 + +minor >= 22019 ? 0 : 1)`
	return exec.Command("node", "-e", check).Run() == nil
}

// model expect REGEXP waits for a matching line in the mock's log, and puts it in stdout.
func cmdModel(ts *testscript.TestScript, args []string) {
	if args[0] != "expect" || len(args) != 2 {
		ts.Fatalf("usage: model expect REGEXP")
	}
	pattern, err := regexp.Compile(".*(?:" + args[1] + ").*")
	ts.Check(err)
	var log []byte
	if !procs.Eventually(func() bool {
		log, _ = os.ReadFile(filepath.Join(scriptOf(ts).Work, "model.log")) // the first turn makes it
		return pattern.Match(log)
	}) {
		ts.Fatalf("no match in the model's log:\n%s", log)
	}
	fmt.Fprintf(ts.Stdout(), "%s\n", pattern.Find(log))
}
