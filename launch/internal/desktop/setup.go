package desktop

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"

	"aid/launch/internal/desktop/ports"
	"aid/sshhop/shellword"
	"aid/sshhop/shlib"
)

var (
	//go:embed setup.sh
	setupScript string
	//go:embed open.sh
	openScript string
)

// Setup is the [sshhop.Command.Setup] of a plain launch.
//
// Making an executable file takes processes, which would be a fifth of a warm launch. So the
// account's launches share one opener, which stays. A digest in its name is its version.
func (d *Desktop) Setup(f Features) string {
	digest := sha256.Sum256([]byte(openScript))
	name := "open." + hex.EncodeToString(digest[:4])
	script := setup(f, `"$HOME/.local/state/dl/opener/`+name+`" "/tmp/dl-opener-${USER:-$LOGNAME}/`+name+`"`, d.folder.places)
	if f.Browser {
		script += "export DL_DESKTOP=" + d.folder.id + "\n"
	}
	return script
}

// SessionSetup is the [sshhop.Command.Setup] of a new session. folder is a word of sh for that session's folder.
func SessionSetup(f Features, folder string) string {
	place := folder + "/" + sessionPlace
	return setup(f, place+"/open", place)
}

// setup is what has to be there before the command starts: the opener, which it may call at once, and
// the list of the ports that were not its doing. openers and places are paths, best first, as words of sh.
func setup(f Features, openers, places string) (script string) {
	if f.Browser {
		script += "dl_offer_browser " + shellword.Quote("#!/bin/sh\n"+shlib.Compact(openScript)) + " " + openers + "\n"
	}
	if f.Ports {
		script += "dl_list_ports() " + ports.Baseline() + "\ndl_record_ports " + places + "\n"
	}
	if script == "" {
		return ""
	}
	return shlib.Compact(setupScript) + script
}
