package agents

import "strings"

// FileSlot stands for a file's path in [Record.Extension] and [Record.ExtensionArgs].
const FileSlot = "{file}"

// Record says how to find the file of JSON lines in which a running agent records its
// conversation, and how to read its replies there. The zero value is for an agent whose
// record is not known. A field of a JSON object is named by its keys, joined by dots.
//
// One of PIDFile, Holds and Extension ties the agent's process to the id or path of its conversation.
type Record struct {
	PIDFile PIDFile `json:"pid_file,omitzero"`
	// Holds is a regular expression for the paths that the agent keeps open for each of its
	// conversations. Its groups are the agent's folder and the id.
	Holds string `json:"holds,omitempty"`
	// Extension is a program that the agent loads when ExtensionArgs, which name its file, follow Command. It keeps
	// {"path": ..., "leaf": ...} in the file that it is given as a JSON string. leaf is the ID of its latest entry.
	Extension     string   `json:"extension,omitempty"`
	ExtensionArgs []string `json:"-"`
	// Files is a glob for the record with the id {id}, inside the agent's folder.
	Files string `json:"files,omitempty"`

	// Subagent is a field that only a subagent's record has in its first line.
	Subagent string `json:"subagent,omitempty"`
	// BaseID and BaseEnd are the fields of a fork's first line that name the record which it goes on from, and how many bytes of it.
	BaseID  string `json:"base_id,omitempty"`
	BaseEnd string `json:"base_end,omitempty"`
	// ID and Parent are the fields that chain the entries, from a leaf back.
	ID     string `json:"id,omitempty"`
	Parent string `json:"parent,omitempty"`
	// Time is the field with an entry's time.
	Time string `json:"time,omitempty"`
	// Message is a field that is the same in all the entries of one reply, if it may have several.
	Message string `json:"message,omitempty"`
	// Markup is a regular expression for what the agent adds to a prompt.
	Markup string `json:"markup,omitempty"`
	// Entries tell what a line is. The first rule that holds decides.
	Entries []EntryRule `json:"entries,omitempty"`
}

// Known reports whether the agent's replies can be read.
func (r Record) Known() bool { return len(r.Entries) > 0 }

// PIDFile is a JSON file that an agent keeps about each of its processes.
type PIDFile struct {
	// Folder is the agent's, and Path the file in it, with {pid} for the process's id.
	Folder Location `json:"folder"`
	Path   string   `json:"path"`
	// ID is the field with the conversation's id, and Start the one with the process's start as Linux gives it.
	ID    string `json:"id"`
	Start string `json:"start"`
	// Away is a field that is set while the process shows a conversation that it does not name.
	Away string `json:"away"`
	// Idle is the condition, as in [EntryRule.When], that the process has no turn in hand. Since has the Unix milliseconds
	// from which that holds, and Prompted those of its latest prompt.
	Idle     string `json:"idle,omitempty"`
	Since    string `json:"since,omitempty"`
	Prompted string `json:"prompted,omitempty"`
}

// EntryKind is what a line of a record is. A line of no kind is passed over.
type EntryKind string

// The kinds. The last three end a turn.
const (
	PromptEntry EntryKind = "prompt"
	// PartEntry counts only as the start of a ReplyEntry of the same [Record.Message].
	PartEntry        EntryKind = "part"
	ReplyEntry       EntryKind = "reply"
	InterruptedEntry EntryKind = "interrupted"
	FailedEntry      EntryKind = "failed"
)

// EntryRule recognises one kind of line.
type EntryRule struct {
	Is EntryKind `json:"is,omitempty"`
	// When has conditions with spaces between them: FIELD=A|B, or FIELD for one that is there and not null or false.
	When string `json:"when"`
	// Text is the field with the entry's text: a string, or a list of blocks that may each have a "text".
	Text string `json:"text,omitempty"`
	// Starts is a further condition: the text starts with it.
	Starts string `json:"starts,omitempty"`
}

// claudeRecord was seen in claude 2.1.358. Two that continue the same conversation write to the same file.
func claudeRecord() Record {
	const content = "message.content"
	return Record{
		PIDFile: PIDFile{
			Path: "sessions/{pid}.json", ID: "sessionId", Start: "procStart", Away: "parkedJobId",
			Idle: "status=idle", Since: "statusUpdatedAt", Prompted: "promptedAt",
		},
		ID: "uuid", Parent: "parentUuid",
		Files: "projects/*/{id}.jsonl",
		Time:  "timestamp", Message: "message.id", Markup: `</?pasted_content[^>]*>`,
		Entries: []EntryRule{
			{When: "isSidechain"},
			{When: "isMeta"},
			{When: "isCompactSummary"},
			{Is: FailedEntry, When: "isApiErrorMessage", Text: content},
			{When: "message.model=<synthetic>"},
			{Is: ReplyEntry, When: "type=assistant message.stop_reason=end_turn|stop_sequence", Text: content},
			{Is: PartEntry, When: "type=assistant", Text: content},
			{Is: InterruptedEntry, When: "type=user", Text: content, Starts: "[Request interrupted by user"},
			{When: "type=user", Text: content, Starts: "<command-name>"},
			{When: "type=user", Text: content, Starts: "<local-command-"},
			{Is: PromptEntry, When: "type=user", Text: content},
			{Is: PromptEntry, When: "attachment.type=queued_command", Text: "attachment.prompt"},
		},
	}
}

// codexRecord was seen in codex 0.177.3, which locks a conversation before it has a record.
func codexRecord() Record {
	return Record{
		Holds:    `^(.*)/(?:thread-writer-locks/|sessions/.*/rollout-.*-)([0-9a-f-]{36})\.(?:lock|jsonl)$`,
		Files:    "sessions/*/*/*/rollout-*-{id}.jsonl",
		Subagent: "payload.source.subagent",
		BaseID:   "payload.history_base.thread_id", BaseEnd: "payload.history_base.end_byte_offset",
		Time: "timestamp",
		Entries: []EntryRule{
			{Is: PromptEntry, When: "payload.type=item_completed payload.item.type=UserMessage", Text: "payload.item.content"},
			{Is: PromptEntry, When: "payload.type=user_message", Text: "payload.message"},
			{Is: FailedEntry, When: "payload.type=task_complete payload.error", Text: "payload.error.message"},
			{Is: ReplyEntry, When: "payload.type=task_complete", Text: "payload.last_agent_message"},
			{Is: InterruptedEntry, When: "payload.type=turn_aborted"},
		},
	}
}

// piRecord was seen in pi 1.10.0, which tells only an extension what its record is. Two
// that continue the same conversation write to the same file, each on a branch of its own.
func piRecord() Record {
	return Record{
		Extension: `import { renameSync, writeFileSync } from "node:fs";
export default (pi) => {
  const file = {file};
  for (const event of ["session_start", "session_tree", "turn_start", "message_start", "turn_end", "agent_end"])
    pi.on(event, (_, { sessionManager: s }) => {
      try {
        writeFileSync(file + ".new", JSON.stringify({ path: s.getSessionFile(), leaf: s.getLeafId() ?? "none" }));
        renameSync(file + ".new", file);
      } catch {}
    });
};
`,
		ExtensionArgs: strings.Fields("-e {file}"),
		ID:            "id", Parent: "parentId", Time: "timestamp",
		Entries: []EntryRule{
			{Is: PromptEntry, When: "message.role=user", Text: "message.content"},
			{Is: ReplyEntry, When: "message.stopReason=stop", Text: "message.content"},
			{Is: InterruptedEntry, When: "message.stopReason=aborted"},
			{Is: FailedEntry, When: "message.stopReason=error|length", Text: "message.errorMessage"},
		},
	}
}

// RecordFor returns the Record for a launch with the user's own args. It is not Known if those start with
// what may be a subcommand, which ExtensionArgs would turn into a prompt.
func (a Agent) RecordFor(args []string) Record {
	r := a.Record
	if r.PIDFile.Path != "" {
		r.PIDFile.Folder = a.Folder
	}
	if r.Extension != "" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		return Record{}
	}
	return r
}
