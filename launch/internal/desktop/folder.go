package desktop

import (
	"context"
	"crypto/rand"
	_ "embed"
	"slices"
	"strings"

	"aid/sshhop"
	"aid/sshhop/shlib"
)

//go:embed enter.sh
var enterScript string

// sessionPlace is the folder's name inside that of a session, whose holder removes it at the command's end.
const sessionPlace = "desktop.v1"

// folder is the private folder of a launch or a session, in the workspace.
type folder struct {
	hop *sshhop.Hop
	// id tells a plain launch's folder from the others.
	id string
	// places are the paths that it may have, best first, as words of sh.
	places string
	// inSession is nil for a plain launch.
	inSession func(sshhop.Command) sshhop.Command
}

// launchFolder has a path that is known without asking, which TMPDIR is not. The
// home directory serves where /tmp cannot be written. ask.sh knows both places too.
func launchFolder(hop *sshhop.Hop) folder {
	id := strings.ToLower(rand.Text()[:16])
	return folder{hop: hop, id: id, places: "/tmp/dl-desktop-" + id + ` "$HOME/.dl-desktop-` + id + `"`}
}

func sessionFolder(hop *sshhop.Hop, inSession func(sshhop.Command) sshhop.Command) folder {
	return folder{hop: hop, places: sessionPlace, inSession: inSession}
}

// start runs a command in the folder, which it makes if need be. The scripts go in the
// environment, so that ps there shows neither them nor the folder's name.
func (f folder) start(ctx context.Context, cmd sshhop.Command, streams sshhop.Streams) (*sshhop.Process, error) {
	cmd.Argv = append([]string{"sh", "-c", `eval "unset DL_ENTER; $DL_ENTER"; exec "$@"`, "dl-desktop"}, cmd.Argv...)
	cmd.Env = append(slices.Clip(cmd.Env), "DL_ENTER="+shlib.Compact(enterScript)+"enter_folder "+f.places)
	if f.inSession != nil {
		cmd = f.inSession(cmd)
	}
	return f.hop.Start(ctx, cmd, streams)
}

// script is a command that runs text with the arguments.
func script(name, text string, args ...string) sshhop.Command {
	return sshhop.Command{
		Argv: append([]string{"sh", "-c", `eval "unset DL_SCRIPT; $DL_SCRIPT"`, name}, args...),
		Env:  []string{"DL_SCRIPT=" + shlib.Compact(text)},
	}
}
