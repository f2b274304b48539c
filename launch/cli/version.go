package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// A release sets these with -ldflags -X.
var version, commit string

// Version is the line that --version prints.
func Version(program string) string {
	var builtVersion, builtCommit string
	if info, ok := debug.ReadBuildInfo(); ok {
		if info.Main.Version != "(devel)" {
			builtVersion = info.Main.Version
		}
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				builtCommit = fmt.Sprintf("%.12s", setting.Value)
			}
		}
	}
	return fmt.Sprintf("%s %s (commit %s)\n", program, cmp.Or(version, builtVersion, "devel"), cmp.Or(commit, builtCommit, "unknown"))
}
