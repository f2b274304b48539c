package desktop

import (
	"context"
	"crypto/rand"
	_ "embed"
	"slices"
	"strings"

	"aid/launch/internal/desktop/ports"
	"aid/launch/internal/shellword"
	"aid/sshhop"
	"aid/sshhop/shlib"
)

var (
	//go:embed setup.sh
	setupScript string
	//go:embed open.sh
	openScript string
	//go:embed enter.sh
	enterScript string
)

// sessionPlace is the folder's name inside that of a session, whose holder removes it at the command's end.
const sessionPlace = "desktop.v1"

// folder is the private folder of a launch or a session, in the workspace.
type folder struct {
	hop *sshhop.Hop
	// places are the paths that it may have, best first, as words of sh.
	places string
	// inSession is nil for a plain launch.
	inSession func(sshhop.Command) sshhop.Command
}

// launchFolder has a path that is known without asking, which TMPDIR is not. The
// home directory serves where nothing in /tmp may be executed.
func launchFolder(hop *sshhop.Hop) folder {
	name := "dl-desktop-" + strings.ToLower(rand.Text()[:16])
	return folder{hop: hop, places: "/tmp/" + name + ` "$HOME/.` + name + `"`}
}

func sessionFolder(hop *sshhop.Hop, inSession func(sshhop.Command) sshhop.Command) folder {
	return folder{hop: hop, places: sessionPlace, inSession: inSession}
}

// SessionSetup is the [sshhop.Command.Setup] of a new session. folder is a word of sh for that session's folder.
func SessionSetup(f Features, folder string) string { return setup(f, folder+"/"+sessionPlace) }

// setup is what has to be there before the command starts: the opener, which it may
// call at once, and the list of the ports that were not its doing.
func setup(f Features, places string) (script string) {
	if f.Browser {
		script += "dl_offer_browser " + shellword.Quote("#!/bin/sh\n"+shlib.Compact(openScript)) + " " + places + "\n"
	}
	if f.Ports {
		script += "dl_list_ports() " + ports.Baseline() + "\ndl_record_ports " + places + "\n"
	}
	if script == "" {
		return ""
	}
	return shlib.Compact(setupScript) + script
}

// start runs a command in the folder, which it makes if need be. The scripts go in the
// environment, so that ps there shows neither them nor the folder's name.
func (f folder) start(ctx context.Context, cmd sshhop.Command) (*sshhop.Process, error) {
	cmd.Argv = append([]string{"sh", "-c", `eval "unset DL_ENTER; $DL_ENTER"; exec "$@"`, "dl-desktop"}, cmd.Argv...)
	cmd.Env = append(slices.Clip(cmd.Env), "DL_ENTER="+shlib.Compact(enterScript)+"enter_folder "+f.places)
	if f.inSession != nil {
		cmd = f.inSession(cmd)
	}
	return f.hop.Start(ctx, cmd)
}

// script is a command that runs text with the arguments.
func script(name, text string, args ...string) sshhop.Command {
	return sshhop.Command{
		Argv: append([]string{"sh", "-c", `eval "unset DL_SCRIPT; $DL_SCRIPT"`, name}, args...),
		Env:  []string{"DL_SCRIPT=" + shlib.Compact(text)},
	}
}
