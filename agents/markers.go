package agents

// Markers names the variables that agents set in their children. An agent that
// inherits one takes itself for a nested run: it saves no transcript, or refuses
// to start.
func Markers() []string {
	return []string{
		"CLAUDECODE",
		"CLAUDE_CODE_CHILD_SESSION",
		"CLAUDE_CODE_ENTRYPOINT",
		"CLAUDE_CODE_MESSAGING_TOKEN",
		"CLAUDE_CODE_SESSION_ID",
		"CLAUDE_PID",
		"CODEX_SESSION_ID",
		"CODEX_THREAD_ID",
		"COPILOT_AGENT_SESSION_ID",
		"GEMINI_CLI",
		"GEMINI_CLI_IN_SHELL",
		"GEMINI_CLI_NESTED_SESSION",
		"OMPCODE",
		"PI_SESSION_FILE",
		"PI_SESSION_ID",
		"QWEN_CODE",
		"QWEN_CODE_SESSION_ID",
	}
}
