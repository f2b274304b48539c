package desktop

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"strings"

	"aid/launch/internal/desktop/channel"
	"aid/launch/internal/desktop/credentials"
	"aid/launch/internal/desktop/editor"
	"aid/launch/internal/desktop/ports"
	"aid/launch/internal/plan"
	"aid/sshhop/shellword"
	"aid/sshhop/shlib"
)

var (
	//go:embed setup.sh
	setupScript string
	//go:embed open.sh
	openScript string
)

// Setup prepares the command of a plain launch.
func (d *Desktop) Setup(f Features) plan.Script { return launchSetup(f, d.folder) }

// launchSetup prepares a command that is in no session to ask through a folder.
//
// Making an executable file takes processes, which would be a fifth of a warm launch. So the
// account's launches share each tool, which stays. A digest in its name is its version.
func launchSetup(f Features, in folder) plan.Script {
	script := setup(f, in.places, func(t tool) string {
		digest := sha256.Sum256([]byte(channel.AskScript + t.script))
		name := t.name + "." + hex.EncodeToString(digest[:4])
		return `"$HOME/.local/state/dl/opener/` + name + `" "/tmp/dl-opener-${USER:-$LOGNAME}/` + name + `"`
	})
	if len(f.tools()) > 0 {
		script.Setup += "export DL_DESKTOP=" + in.id + " DL_DESKTOP_PID=$$\n"
	}
	return script
}

// SessionSetup prepares the command of a new session. folder is a word of sh for that session's
// folder. detached means that no attach follows, so the folder says that nobody is attached.
func SessionSetup(f Features, folder string, detached bool) plan.Script {
	place := folder + "/" + sessionPlace
	script := setup(f, place, func(t tool) string { return place + "/" + t.name })
	if detached && len(f.tools()) > 0 {
		script.Setup += "(set -C && echo 0 >" + place + "/relay) 2>/dev/null\n"
	}
	return script
}

// tool is a script that programs in the workspace run, and that asks through the channel.
type tool struct {
	// name is its file's name, and script what follows [channel.AskScript] there.
	name, script string
	// use is the sh command that tells programs of the file, whose path is in $dl_tool.
	use string
}

func (f Features) tools() (tools []tool) {
	if f.Browser {
		tools = append(tools, tool{"open", openScript, `export BROWSER="$dl_tool"`})
	}
	if f.Editor {
		tools = append(tools, tool{"edit", editor.Script, shlib.Compact(editor.UseScript)})
	}
	if len(f.GitHosts) > 0 {
		tools = append(tools, tool{"git-credential", credentials.HelperScript, credentials.Configure(f.GitHosts)})
	}
	return tools
}

// setup is what has to be there before the command starts: the tools, which it may call at once, and the list
// of the ports that were not its doing. places and the result of files are paths, best first, as words of sh.
// The constant text goes in the library, since all of it would not fit into a launch's first round trip.
func setup(f Features, places string, files func(tool) string) (script plan.Script) {
	define := func(piece string) { script.SetupLibrary = append(script.SetupLibrary, piece) }
	for i, t := range f.tools() {
		if i == 0 {
			define("dl_ask=" + shellword.Quote("#!/bin/sh\n"+shlib.Compact(channel.AskScript)))
		}
		variable := "dl_script_" + strings.ReplaceAll(t.name, "-", "_")
		define(variable + "=" + shellword.Quote(shlib.Compact(t.script)))
		script.Setup += `if dl_provide "$` + variable + `" ` + files(t) + "; then\n" + t.use + "\nfi\n"
	}
	if f.Ports {
		define("dl_list_ports() " + ports.Baseline())
		script.Setup += "dl_record_ports " + places + "\n"
	}
	if script.Setup != "" {
		define(shlib.Compact(setupScript))
	}
	return script
}
