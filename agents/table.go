package agents

import "strings"

// Builtin is the table of the agents that aid knows without any config.
func Builtin() Table {
	// A prompt with no flag before it can be taken for a subcommand or a flag.
	const bareWord = Subcommand | DashFlag
	words := strings.Fields
	return Table{{
		Name: "claude", ID: "claude", Command: words("claude"),
		Prompt:      words("-- {prompt}"),
		Model:       words("--model {model}"),
		Continue:    words("--continue"),
		Yolo:        words("--dangerously-skip-permissions"),
		YoloEnv:     words("IS_SANDBOX=1"), // or it refuses to run as root
		Print:       words("-p"),
		PrintPrompt: words("-- {prompt}"),
		Traps:       Subcommand,
		Credentials: words("CLAUDE_CODE_OAUTH_TOKEN ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN"),
		Login:       "run `claude setup-token` and export CLAUDE_CODE_OAUTH_TOKEN, or export ANTHROPIC_API_KEY",
		Installer:   "curl -fsSL https://claude.ai/install.sh | bash",
		Activity:    claudeRules(),
		Box:         claudeBox(),
		Folder:      words("$CLAUDE_CONFIG_DIR ~/.claude"),
		Setup:       claudeSetup(),
		Preferences: claudePreferences(),
		Trust:       claudeTrust(),
		Record:      claudeRecord(),
		FirstRun:    FirstRun{File: words("$CLAUDE_CONFIG_DIR/.claude.json ~/.claude.json"), Text: `{"hasCompletedOnboarding": true}`},

		KeychainFallback: ".credentials.json",

		Conversations: Conversations{Layout: Projects, Folder: "projects", Last: "--continue", ByID: words("--resume {id}")},
	}, {
		Name: "codex", ID: "codex", Command: words("codex"),
		Prompt:    words("-- {prompt}"),
		Model:     words("-m {model}"),
		Continue:  words("resume --last"),
		Yolo:      words("--dangerously-bypass-approvals-and-sandbox"),
		Login:     "run `codex login` in the workspace; `codex login --with-api-key` reads a key from stdin",
		Installer: "curl -fsSL https://chatgpt.com/codex/install.sh | sh",
		Activity:  codexRules(),
		Box:       codexBox(),
		Folder:    words("$CODEX_HOME ~/.codex"),
		Setup:     codexSetup(),
		Trust:     codexTrust(),
		Record:    codexRecord(),

		Preferences: codexPreferences(),
		// resume restores the conversation's sandbox and approval policy, and flags can
		// only replace them with fixed ones. fork takes both from the user's settings.
		ContinueAsking: words("fork --last"),
		// From 0.157, codex runs its turns in a shared daemon, which keeps the first
		// launch's environment and outlives it. It uses no daemon while this variable
		// is set, and an empty value names no server. Older versions accept that, but
		// refuse the flag --no-daemon.
		FixedEnv: words("CODEX_EXEC_SERVER_URL="),
		// Without the flag, exec refuses any folder outside git, even a trusted one.
		Print:       words("exec --skip-git-repo-check"),
		PrintPrompt: words("-- {prompt}"),
		// exec resume also restores the conversation's sandbox, and exec fork has no
		// --last. Only a fixed sandbox can replace it, so this is the one that no config
		// is stricter than. Both -s and the Yolo flag beat it.
		PrintContinue: words("-c sandbox_mode=read-only resume --last"),
		Traps:         ContinueDropsInput | Bang,
		Conversations: Conversations{
			Layout: Rollouts, Folder: "sessions", Last: "--last", ByID: words("{id}"),
			// --last goes by a database, to which no other command adds a file without running a turn.
			Register: [][]string{words("archive {id}"), words("unarchive {id}")},
		},
	}, {
		Name: "gemini", ID: "gemini", Command: words("gemini"),
		Prompt:      words("--prompt-interactive={prompt}"),
		Model:       words("-m {model}"),
		Continue:    words("--resume latest"),
		Yolo:        words("--yolo --skip-trust"),
		PrintPrompt: words("--prompt={prompt}"),
		Credentials: words("GEMINI_API_KEY"),
		Installer:   "npm install -g @google/gemini-cli",
		Activity:    geminiRules(),
		Folder:      words("~/.gemini"),
		Setup:       geminiSetup(),
	}, {
		Name: "copilot", ID: "copilot", Command: words("copilot"),
		Prompt:      words("--interactive={prompt}"),
		Model:       words("--model {model}"),
		Continue:    words("--continue"),
		Yolo:        words("--allow-all"),
		Credentials: words("COPILOT_GITHUB_TOKEN"),
		Installer:   "npm install -g @github/copilot",
	}, {
		Name: "opencode", ID: "opencode", Command: words("opencode"),
		Prompt:      words("--prompt={prompt}"),
		Model:       words("-m {model}"),
		Continue:    words("--continue"),
		Yolo:        words("--auto"),
		Print:       words("run"), // it would add quotes to a prompt among its arguments
		Traps:       Unquotes | ContinueDropsPrompt,
		Credentials: words("OPENCODE_API_KEY"),
		Installer:   "npm install -g opencode-ai",
		Activity:    opencodeRules(),
		Folder:      words("$XDG_CONFIG_HOME/opencode ~/.config/opencode"),
		Setup:       opencodeSetup(),
	}, {
		Name: "qwen", ID: "qwen", Command: words("qwen"),
		Prompt:    words("--prompt-interactive={prompt}"),
		Model:     words("-m {model}"),
		Continue:  words("--continue"),
		Yolo:      words("--yolo"),
		Traps:     Unquotes,
		Installer: "npm install -g @qwen-code/qwen-code@latest",
	}, {
		Name: "cline", ID: "cline", Command: words("cline"),
		Prompt:      words("-i -- {prompt}"),
		Model:       words("-m {model}"),
		NeverAsks:   true,
		Traps:       Subcommand,
		Credentials: words("CLINE_API_KEY"),
		Installer:   "npm install -g cline",
	}, {
		Name: "pi", ID: "pi", Command: words("pi"),
		Prompt:    words("-- {prompt}"),
		Model:     words("--model {model}"),
		Continue:  words("--continue"),
		NeverAsks: true,
		Print:     words("-p"), // it would join stdin and a prompt argument with no space between
		Traps:     AtFile,
		Installer: "npm install -g @earendil-works/pi-coding-agent",
		// pi then reports its activity by OSC 7501, without first asking the terminal.
		FixedEnv: words("PI_PROGRAM_STATUS=1"),
		Activity: piRules(),
		Box:      piBox(),
		Record:   piRecord(),
		Folder:   words("$PI_CODING_AGENT_DIR ~/.pi/agent"),
		Setup:    piSetup(),

		Preferences:   piPreferences(),
		RelayActivity: true,
	}, {
		Name: "omp", ID: "omp", Command: words("omp"),
		Prompt:    words("-- {prompt}"),
		Model:     words("--model {model}"),
		Continue:  words("--continue"),
		NeverAsks: true,
		Installer: "npm install -g @oh-my-pi/pi-coding-agent", // it needs Bun to run
		Activity:  ompRules(),
		Box:       PromptBox{BangPrefix: piBox().BangPrefix},

		RelayActivity: true,
	}, {
		Name: "kilo", ID: "kilo", Command: words("kilo"),
		Prompt:    words("--prompt={prompt}"),
		Model:     words("-m {model}"),
		Continue:  words("--continue"),
		Yolo:      words("--auto"),
		Installer: "npm install -g @kilocode/cli",
	}, {
		Name: "grok", ID: "grok", Command: words("grok"),
		Prompt:      words("{prompt}"),
		Model:       words("-m {model}"),
		Continue:    words("--continue"),
		Yolo:        words("--always-approve"),
		Traps:       bareWord,
		Credentials: words("XAI_API_KEY"),
	}, {
		Name: "kimi", ID: "kimi", Command: words("kimi"),
		Model:    words("-m {model}"),
		Continue: words("--continue"),
		Yolo:     words("--auto"),
	}, {
		Name: "hermes", ID: "hermes", Command: words("hermes chat"),
		Prompt:   words("--query={prompt}"),
		Model:    words("-m {model}"),
		Continue: words("--resume latest"),
		Yolo:     words("--yolo"),
	}, {
		Name: "maki", ID: "maki", Command: words("maki"),
		Prompt:   words("{prompt}"),
		Model:    words("-m {model}"),
		Continue: words("--continue"),
		Yolo:     words("--yolo"),
		Traps:    bareWord,
	}, {
		Name: "droid", ID: "droid", Command: words("droid"),
		Prompt:      words("{prompt}"),
		Traps:       bareWord,
		Credentials: words("FACTORY_API_KEY"),
		Installer:   "npm install -g droid",
	}, {
		Name: "cursor", ID: "cursor", Command: words("cursor-agent"),
		Prompt:      words("{prompt}"),
		Model:       words("--model {model}"),
		Continue:    words("--continue"),
		Yolo:        words("--force"),
		Traps:       bareWord,
		Credentials: words("CURSOR_API_KEY"),
	}, {
		Name: "devin", ID: "devin", Command: words("devin"),
		Prompt:   words("-- {prompt}"),
		Model:    words("--model {model}"),
		Continue: words("--continue"),
		Yolo:     words("--permission-mode dangerous"),
	}, {
		Name: "kiro", ID: "kiro", Command: words("kiro-cli chat"),
		Prompt:   words("{prompt}"),
		Model:    words("--model {model}"),
		Continue: words("--resume"),
		Yolo:     words("--trust-all-tools"),
		Traps:    DashFlag,
	}, {
		Name: "amp", ID: "amp", Command: words("amp"),
		Credentials: words("AMP_API_KEY"),
		Installer:   "npm install -g @ampcode/cli",
	}, {
		Name: "agy", ID: "agy", Command: words("agy"),
		Prompt:   words("--prompt-interactive {prompt}"),
		Model:    words("--model {model}"),
		Continue: words("--continue"),
		Yolo:     words("--dangerously-skip-permissions"),
		Traps:    DashFlag,
	}}
}
