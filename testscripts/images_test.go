package testscripts

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// overImageHosts runs test in parallel over both transports, and the hosts whose sh or
// whose end of a connection differs most. The hop's script "desktop" covers the others.
func overImageHosts(t *testing.T, test func(*testing.T, sandbox.Hop)) {
	overHops(t, append(slices.Clone(sandbox.Basic), "busybox", sandbox.Dropbear), test)
}

// TestImages runs every script of a plain launch on one host, and those that a host or
// a transport can affect on the others too.
func TestImages(t *testing.T) {
	overImageHosts(t, func(t *testing.T, hop sandbox.Hop) {
		p := only(t, scriptParams(t, hop, "images"), hop, func(name string) bool {
			return runsAll(hop) || name == "folder" || name == "cut_short" && hop != sandbox.Dropbear
		})
		testscript.Run(t, withImages(p, "--no-persist"))
	})
}

func TestImagesInSessions(t *testing.T) {
	overImageHosts(t, func(t *testing.T, hop sandbox.Hop) {
		overBothHolders(t, func(t *testing.T, holder string) {
			p := only(t, scriptParams(t, hop, "images/sessions"), hop, func(name string) bool {
				return runsAll(hop) || name == "attaches"
			})
			if runsAll(hop) {
				p.Files = append(p.Files, "testdata/images/note.txtar")
			}
			runWithHolder(t, withImages(p, "--persist"), holder)
		})
	})
}

func TestImagesInDevpod(t *testing.T) {
	t.Parallel()
	testscript.Run(t, withImages(devpodParams(t, "images/devpod"), "--persist"))
}

// listener is an agent that asks for bracketed pastes, and keeps its input in the file
// "heard". It exits with 0 when the process in "listener.pid" is ended.
const listener = `#!/bin/sh
stty raw -echo
sh -c 'echo $$ >"$0/listener.pid"; printf "\033[?2004hlistening\r\n" >&2; exec cat >>"$0/heard"' '%s'
exit 0
`

// withImages gives scripts a clipboard, the listener as claude on box, and their commands.
// persist becomes $PERSIST, for a script that runs both ways.
func withImages(p testscript.Params, persist string) testscript.Params {
	p.Cmds["picture"] = plain(1, cmdPicture)
	p.Cmds["display"] = plain(1, cmdDisplay)
	p.Cmds["capture"] = plain(1, cmdCapture)
	p.Cmds["heard"] = plain(1, cmdHeard)
	p.Cmds["screen"] = plain(1, cmdScreen)
	andSetUp(&p, func(env *testscript.Env, s *script) error {
		err := s.InstallClipboard()
		env.Setenv("PERSIST", persist)
		env.Setenv("DISPLAY", s.Getenv("DISPLAY"))
		return errors.Join(err, os.WriteFile(s.Remote+"/.local/bin/claude", fmt.Appendf(nil, listener, s.Work), 0o700))
	})
	return p
}

// picture FILE [BYTES] writes a new PNG of about that size.
func cmdPicture(ts *testscript.TestScript, args []string) {
	size := 4096
	if len(args) > 1 {
		size = number(ts, args[1])
	}
	file := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(file), 0o700))
	ts.Check(os.WriteFile(file, sandbox.Picture(size), 0o600))
}

var sentFile = regexp.MustCompile(`<<(.+?)>>`)

// heard TEXT waits for the listener's next input, which must be TEXT, with Go's escapes.
// <<FILE>> in it stands for the paste of the path of a whole copy of FILE. The last such
// path is put in $SENT, and its folder in $FOLDER.
func cmdHeard(ts *testscript.TestScript, args []string) {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(strings.Join(args, " "), `"`, `\"`) + `"`)
	ts.Check(err)
	files := sentFile.FindAllStringSubmatch(text, -1)
	literals := sentFile.Split(text, -1)
	for i := range literals {
		literals[i] = regexp.QuoteMeta(literals[i])
	}
	pattern := regexp.MustCompile(`\A` + strings.Join(literals, `\x1b\[200~(/[^\s\x1b]+)\x1b\[201~`))

	s := scriptOf(ts)
	var input string
	if !procs.Eventually(func() bool {
		all, _ := os.ReadFile(s.Work + "/heard") // the listener may not have made it yet
		input = string(all[s.heard:])
		return pattern.MatchString(input)
	}) {
		ts.Fatalf("the listener heard %q", input)
	}
	match := pattern.FindStringSubmatch(input)
	s.heard += len(match[0])
	for i, sent := range match[1:] {
		if original := files[i][1]; ts.ReadFile(sent) != ts.ReadFile(original) {
			ts.Fatalf("%s is no copy of %s", sent, original)
		}
		ts.Setenv("SENT", sent)
		ts.Setenv("FOLDER", filepath.Dir(sent))
	}
}

// display x11|wayland starts a real display server that has no screen and no network
// port, and points the script's variables at it.
func cmdDisplay(ts *testscript.TestScript, args []string) {
	s := scriptOf(ts)
	ts.Check(os.RemoveAll(s.Work + "/bin/xclip")) // the stand-in
	variable, argv := "DISPLAY", []string{"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "64x64x24"}
	prefix := ":"
	if args[0] == "wayland" {
		config := s.Short + "/sway.conf"
		ts.Check(os.WriteFile(config, []byte("xwayland disable\nswaybg_command -\nexec echo $WAYLAND_DISPLAY\n"), 0o644))
		variable, argv = "WAYLAND_DISPLAY", []string{"env", "WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "sway", "-c", config}
		prefix = ""
	}
	server := s.Command(argv[0], argv[1:]...)
	stdout, err := server.StdoutPipe()
	ts.Check(err)
	ts.Check(server.Start())
	ts.Defer(func() {
		_ = server.Process.Signal(syscall.SIGTERM) // its clients end with it
		_ = server.Wait()
	})
	name, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		ts.Fatalf("%s did not start", server)
	}
	ts.Setenv(variable, prefix+strings.TrimSpace(name))
}
