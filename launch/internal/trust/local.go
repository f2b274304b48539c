package trust

import (
	"bytes"
	"os"
	"runtime"

	"github.com/pelletier/go-toml/v2"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/launch/internal/localhost"
)

// Local reports whether an agent on this machine trusts one of folders. A record that cannot be read trusts none.
func Local(machine localhost.Machine, row agents.Trust, folders []string) bool {
	for _, location := range []agents.Location{row.Older, row.File} {
		if paths := agentpath.Local(machine, location); len(paths) > 0 {
			if doc, _ := os.ReadFile(paths[0]); len(doc) > 0 {
				return trusts(doc, row, folders)
			}
		}
	}
	return false
}

// trusts reports whether a record covers one of folders. In TOML an entry can also forbid, so there the first decides.
func trusts(doc []byte, row agents.Trust, folders []string) bool {
	if row.Format == agents.TOML {
		// The keys are the row's, so no struct can name them.
		var record map[string]any
		if toml.Unmarshal(bytes.TrimPrefix(doc, []byte(byteOrderMark)), &record) != nil {
			return false
		}
		table, _ := record[row.Table].(map[string]any)
		for _, folder := range folders {
			entry, _ := table[folder].(map[string]any)
			if level, isSet := entry[row.Key].(string); isSet {
				return level == row.Value
			}
		}
		return false
	}
	root, _ := rootOf(doc) // nothing is found in the zero span
	for _, folder := range folders {
		if lookUp(doc, root, row.Table, agentpath.Composed(folder, runtime.GOOS), row.Key).isTrue(doc) {
			return true
		}
	}
	return false
}
