package setup

import (
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/agentpath"
	"aid/sshhop/shellword"
)

// sharersOf lists the agents that have a folder of their own, and read some of the same skills as row.
func sharersOf(row agents.Agent, table agents.Table) []agents.Agent {
	return slices.DeleteFunc(slices.Clone(table), func(other agents.Agent) bool {
		return slices.Equal(other.Folder, row.Folder) || len(sharedSkills(row, other)) == 0
	})
}

// sharedSkills lists the folders of skills that both agents read, such as ~/.agents/skills.
func sharedSkills(a, b agents.Agent) (folders []string) {
	for _, folder := range a.Setup.Skills {
		if strings.HasPrefix(folder, "~/") && slices.Contains(b.Setup.Skills, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// sharedEntries defines the shell function that prints what other agents' manifests say of those folders.
// Without it, a skill that was sent for one agent would count as the host's for the other, and go stale.
func (s *Set) sharedEntries() string {
	var code strings.Builder
	for _, other := range s.sharers {
		code.WriteString(agentpath.Assign("other", other.Folder))
		for _, folder := range sharedSkills(s.row, other) {
			code.WriteString("grep -F " + shellword.Quote(" "+folder+"/") + ` "$other${dl_manifest#"$dl_folder"}" 2>/dev/null` + "\n")
		}
	}
	return "shared_entries() {\n" + code.String() + ":\n}\n"
}
