package agents

// FolderSlot stands for a folder in [Trust.Args]. Its quotes and backslashes come with a backslash before them.
const FolderSlot = "{folder}"

// Trust is how an agent records the folders that its user trusts, and how it is told of another.
//
// A repository's entry also covers its subfolders and its worktrees. A folder's does not cover a repository inside it.
type Trust struct {
	// File holds the record, unless there is one at Older that is not empty.
	File, Older Location
	Format      Format
	// Table is the top-level key under which each folder has an entry. In the entry of a trusted one,
	// Key is true if the Format is JSON, and otherwise has the text Value.
	Table, Key, Value string
	// Args are the words after Command that trust a folder for one launch. Without them, the folder
	// gets an entry in the File, which must be JSON.
	Args []string
	// LockSuffix, added to the file's name, gives the directory that the agent makes while it rewrites the
	// file. That is so even if the name is a link. The agent breaks a lock that is LockSeconds old.
	LockSuffix  string
	LockSeconds int
}

// Format is the syntax of a file.
type Format string

// The formats.
const (
	JSON Format = "JSON"
	TOML Format = "TOML"
)

// CanTrust reports whether there is a way to tell the agent that a folder is trusted.
func (a Agent) CanTrust() bool { return len(a.Trust.Args) > 0 || a.Trust.Format == JSON }

// claudeTrust was seen in claude 2.1.358, which has no flag for it.
func claudeTrust() Trust {
	return Trust{
		File:   Location{"$CLAUDE_CONFIG_DIR/.claude.json", "~/.claude.json"},
		Older:  Location{"$CLAUDE_CONFIG_DIR/.config.json", "~/.claude/.config.json"},
		Format: JSON, Table: "projects", Key: "hasTrustDialogAccepted",
		LockSuffix: ".lock", LockSeconds: 10,
	}
}

// codexTrust was seen in codex 0.177.3, which ignores the dotted spelling of this setting.
func codexTrust() Trust {
	return Trust{
		File:   Location{"$CODEX_HOME/config.toml", "~/.codex/config.toml"},
		Format: TOML, Table: "projects", Key: "trust_level", Value: "trusted",
		Args: []string{"-c", `projects={"` + FolderSlot + `"={trust_level="trusted"}}`},
	}
}
