package links

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"aid/sshhop/environ"
)

// errNoBrowser means that this machine has nothing to open a link with.
var errNoBrowser = errors.New("this machine has no browser")

// failsWithin is how long a browser is given to fail. An opener such as xdg-open may
// stay for as long as the browser that it started, so one that runs on has succeeded.
const failsWithin = time.Second

// browser is a program that opens a link on this machine.
type browser struct {
	// argv starts with the program's path. The link replaces %s, or else comes last.
	argv    []string
	environ []string
}

// findBrowser chooses the browser for an environment and a runtime.GOOS.
func findBrowser(env []string, goos string) (browser, error) {
	has := func(name string) bool { return environ.Get(env, name) != "" }
	var choices [][]string
	switch {
	case has("BROWSER"):
		// By convention this is a list of commands. A whole entry may also be a path with spaces.
		for _, entry := range filepath.SplitList(environ.Get(env, "BROWSER")) {
			choices = append(choices, []string{entry}, strings.Fields(entry))
		}
	case goos == "darwin":
		choices = [][]string{{"open"}}
	case has("WSL_DISTRO_NAME"):
		// wslview and "cmd.exe /c start" would pass the link through a Windows shell.
		const handler = "url.dll,FileProtocolHandler"
		choices = [][]string{{"rundll32.exe", handler}, {"/mnt/c/Windows/System32/rundll32.exe", handler}}
	case has("DISPLAY") || has("WAYLAND_DISPLAY"):
		choices = [][]string{{"xdg-open"}}
	}
	for _, argv := range choices {
		if len(argv) == 0 {
			continue
		}
		// environ.LookPath returns a name with a slash unchecked.
		if path, err := exec.LookPath(environ.LookPath(env, argv[0])); err == nil {
			return browser{argv: append([]string{path}, argv[1:]...), environ: env}, nil
		}
	}
	return browser{}, errNoBrowser
}

// command returns the arguments that open a link.
func (b browser) command(link string) []string {
	argv := slices.Clone(b.argv)
	i := slices.IndexFunc(argv, func(arg string) bool { return strings.Contains(arg, "%s") })
	if i < 1 {
		return append(argv, link)
	}
	argv[i] = strings.Replace(argv[i], "%s", link, 1)
	return argv
}

// open starts the browser with no terminal, in a Unix session of its own, so that it
// neither draws over the agent nor ends with dl.
func (b browser) open(link string) error {
	argv := b.command(link)
	cmd := &exec.Cmd{Path: argv[0], Args: argv, Env: b.environ, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Run() }()
	select {
	case err := <-exited:
		if err != nil {
			return fmt.Errorf("%s failed: %w", filepath.Base(argv[0]), err)
		}
	case <-time.After(failsWithin):
	}
	return nil
}
