package agents

// This file has the activity rules of the built-in agents. Recordings of the
// screens that they were written from are in launch/internal/activity/testdata.
//
// A rule goes by the layout at the bottom of the screen, where the prompt box or a
// dialog is. The conversation above can quote any wording, but it is indented, so it
// cannot draw in the first column. Patterns start with a literal where they can,
// which lets the matcher skip most of the screen.

// claudeRules were written from claude 2.1.358. Its prompt box is a ❯ between two
// lines across the screen, and every dialog takes the place of that box.
func claudeRules() []Rule {
	const (
		// A draft too tall for the box scrolls the ❯ away, and puts ↑ in the upper line.
		// A low pane cuts off the lower line. Only the ❯ of the box has a no-break space after it.
		box = `\n───(?:(?:.*\n❯| ↑).*(?:\n(?:  .*)?)*\n───.*|.*\n❯\x{a0}.*(?:\n  .*)*\z)`
		// banner is a row of the logo, or of the text beside it.
		banner = `(?: {11}\S| ?[▝▜▐]).*`
		footer = `(?:\n(?:[^─▔\n].*)?)*\z`
		// toBox leads from the conversation's last entry to the box, past an optional survey.
		toBox = `.*(?:\n(?: .*|● How is .*)?)*` + box + footer
		// A heading follows a dialog's upper line. A question is a paragraph that ends in "?".
		heading  = `[─▔]{3}.*\n +([^❯\n]+)`
		question = `(?:╌+| *─+)?\n +((?:[^❯╌─\n]+\n)*?[^❯\n]*\?)(?m:$)`
		command  = `─+\n (Bash command|Fetch).*\n(?: .*\n|\n)*?╌+\n(?: │)? (.*)(?s:.*)`
		tool     = `─+\n (Tool use)\n (.*)(?s:.*)`
		asks     = `(?:\n|\A)(?:` + command + `|` + tool + `|` + heading + `|` + question + `| (Choose .*|Security notes))`
	)
	inFooter := func(text string) string { return box + `(?:\n .*)*\n .*` + text + `.*` + footer }
	return []Rule{
		// In the transcript, shell mode and the lists of agents and tasks, text is no prompt.
		{Is: Unknown, Screen: `\n───.*\n(?:  Showing detailed transcript|!.*(?:\n(?:  .*)?)*\n───).*` + footer},
		{Is: Unknown, Screen: inFooter(`enter to (?:return|view)`)},
		// A dialog ends with the keys that answer it, or has a ❯ at the selected choice.
		{Is: Blocked, Screen: ` (?:[Ee]sc|[Ee]nter)\s+to\s.*(?:\n.+)?\z`, Unless: box + footer, Asks: asks},
		{Is: Blocked, Screen: `\n[─▔]{3}.*(?:\n(?:[ ╌].*)?)*\n +❯ .*(?:\n(?:[ ╌].*)?)*\z`, Unless: box + footer, Asks: asks},
		{Is: Blocked, Screen: `\n  ⎿ .*Please run /login` + toBox, Asks: `⎿\W*(.*Please run /login)`},
		{Is: Working, Title: `^[◐◑] `},
		// Inside tmux the title never moves, so the spinner and the footer must tell.
		{Is: Working, Screen: `(?:\n|\A)[·✢✳✶✻✽*] [^·\n]+…` + toBox},
		{Is: Working, Screen: inFooter(`· esc to in`)},
		{Is: Working, Screen: `\n  ⎿ +\x{a0}?Queued ` + toBox},
		// An answer that is streaming has no spinner, and a draft or the user's own
		// status line hides the footer's hint. So the box alone does not mean idle:
		// either the footer is whole, in a pane with room for that hint, or the last entry is not an answer.
		{Is: Idle, Screen: `\n───.*\n❯\x{a0}?\n─{50}.*\n  (?:-- \w+ -- )?[⏸⏵].*[^…\n]` + footer},
		{Is: Idle, Screen: inFooter(`\? for shortcuts`)},
		{Is: Idle, Screen: `(?:\n|\A)(?:[^●❯\s]|❯ /|  ⎿)` + toBox},
		{Is: Idle, Screen: `Claude Code v\d.*(?:\n[ ▝▜].*)*` + toBox},
		{Is: Idle, Screen: `\A\n*` + banner + `(?:\n(?:` + banner + `)?)*(?:\n .*)?` + box + footer},
	}
}

// claudeBox also finds a box whose lines a low pane cuts off.
func claudeBox() PromptBox {
	const (
		rows = `(?:\n(?:  .*)?)*`
		// With colours turned off, a placeholder is not faint, and only its words tell.
		placeholder = `Press up to edit queued messages.*|Send a message to try again|Once fixed, send a message|` +
			`Try "(?:fix \w+ errors|how do.*|refactor .*|edit .*|write a test for .*|create a util .*)"`
	)
	return PromptBox{
		Draft:    `(?:\n|\A)(?:❯\x{a0}(?:` + placeholder + `|(.*` + rows + `))|─── ↑.*(` + rows + `))(?:\n───.*(?:\n(?:[^─▔\n].*)?)*)?\z`,
		Finished: `(?:\n|\A)(✻ \S+ for\s+\d.*)(?:\n(?: .*)?)*\n───.*\n❯\x{a0}`,
		Clear:    "C-c", BangPrefix: " ",
		Editor: Editor{
			Wrap: HideSpaces, Left: 2, Right: 2, Commands: "?!",
			Unless: `\n  (?:-- VISUAL|.*enter to (?:return|view|create)).*(?:\n .*)?\z`,
			Insert: `\n  -- INSERT --.*(?:\n .*)*\z`,
		},
	}
}

// codexRules were written from codex 0.177.3. Its prompt box has lines around it
// only if the terminal does not tell its colours, and its › also marks the selected
// choice of a dialog. So it is the footer that tells the two apart.
func codexRules() []Rule {
	const (
		rows = `.*(?:\n(?:  .*|─.*)?)*`
		// codex draws the box while it still loads, with none of these below it.
		ready = `\n›` + rows + `\n  .*(?:· [~/]|for agents|context left|f2 to view|esc to interrupt).*(?:\n  .*){0,2}\z`
		keys  = `(?:Press )?(?:enter\s|esc (?:to )?(?:back|cancel|close|dismiss|exit|go|quit|skip))`
		// A dialog has none of these, and the thread's name beside them may look like keys.
		hints = `(?:for agents|for shortcuts|tab to queue|· [~/](?:.*\n){0,2}).*\z`

		command  = `Would you like to (run) .*\n(?:(?:  .*)?\n)*?  \$ (.*)(?s:.*)`
		edit     = `Would you like to make the following (edit)s\?\n(?:(?:  .*)?\n)*?  Destination:\s+(.*)(?s:.*)`
		question = `((?:[A-Z][^\n?]{35,}\n  |[A-Z])[^\n?]*\?)`
		heading  = `((?:Select|Update|Choose|Sign in|Resume) .*)`
		asks     = `(?m)^ {1,2}(?:` + command + `|` + edit + `|` + question + `|` + heading + `)`
	)
	return []Rule{
		{Is: Blocked, Title: `^\[ . \] Action Required`, Asks: asks},
		{Is: Blocked, Screen: `\n +(?:.*[·|] )?` + keys + `.*(?:\n.+){0,2}\z`, Unless: hints, Asks: asks},
		{Is: Unknown, Screen: `\n!` + rows + `\n .*Shell mode.*\z`},
		{Is: Working, Title: `^[⠀-⣿] `},
		{Is: Working, Screen: `\n›` + rows + `\n  .*esc to interrupt.*\z`},
		{Is: Working, Screen: `\n[•◦] .*esc to interrupt\).*(?:\n(?:  └.*|    .*|─.*)?)*` + ready},
		{Is: Idle, Screen: ready},
		// A tall draft pushes the footer off the screen.
		{Is: Idle, Screen: `\n─.*\n›.*(?:\n(?:  .*)?){5,}\n─.*\z`},
	}
}

// codexBox ends at a line or, where it is shaded, at the blank row above the footer. A tall one has no footer.
func codexBox() PromptBox {
	return PromptBox{
		Draft: `(?:\n|\A)›(.*(?:\n(?:  .*)?)*?)\n(?:(?:─.*)?(?:\n  .*){1,4}|─.*)\z`,
		Clear: "C-c", BangPrefix: " ",
		Editor: Editor{
			Wrap: HangSpaces, Left: 2, Right: 1, Breaks: "-/", Joins: ".,:;!?)]}/", Commands: "?!",
			Unless: ` (?:NORMAL|REPLACE|VISUAL)\b.*\z`,
			Insert: ` INSERT\b.*\z`,
		},
	}
}

// geminiRules were written from gemini 0.72.0. Its title says "Ready" even at the
// questions that it starts with, but every dialog is a frame that ends the screen.
func geminiRules() []Rule {
	const (
		// The prompt is a >, or a * in yolo mode, a few rows below a line across the screen.
		above = `\n───.*\n(?: .*\n|[▀▄].*\n|\n)*`
		below = ` .*(?:\n(?: [^╭│╰\n].*|[▀▄─].*)?)*\z`
		box   = above + ` [>*]` + below
		// toEnd leads through the rest of a frame to the end of the screen.
		toEnd = `.*(?:\n ?│.*)*\n ?╰─+╯\z`

		tool     = `\? +(\w+ .*?) *│(?s:.*)`
		question = `([A-Z]\S*(?: \S+)*\?) +│`
		heading  = `(?:> )?((?:Select|Enter Gemini|Settings)(?: \w+)*)`
	)
	asks := `│ +(?:\? Get started|` + tool + `|` + question + `|` + heading + `)`
	return []Rule{
		{Is: Blocked, Title: `^✋`, Asks: asks},
		// A tool's output has the same frame, but neither a selected choice nor keys.
		{Is: Blocked, Screen: `● +\d+\. ` + toEnd, Asks: asks},
		{Is: Blocked, Screen: `E(?:sc|nter) to ` + toEnd, Asks: asks},
		// The title alone will not do: gemini starts on its prompt behind the question
		// about trust, and after the answer it restarts and takes the prompt again.
		{Is: Working, Title: `^[✦⏲]`, Screen: box},
		{Is: Working, Screen: ` \(esc to cancel, \d.*(?:\n .*)?` + box},
		{Is: Idle, Screen: box},
	}
}

// opencodeRules were written from opencode 1.19.5, whose title tells nothing. A
// permission or a question replaces the prompt box, and a menu floats above it.
func opencodeRules() []Rule {
	const (
		// The row that names the agent and the model is missing until both are loaded.
		box    = `┃  \S.* · .*\n +╹.*`
		footer = `(?:\n[^┃\n]*)*\z`
		// A menu's heading has the key that closes it at its right end.
		menu = ` {12}esc(?:/enter)?(?:  |\n)`

		permission = `  △ Permission required\n +┃ +(?:# Shell command\n.*\n +┃ +)?\S (.*?)(?:   .*)?\n(?s:.*)`
		question   = `  (\S.*?\?)(?:   .*)?\n`
	)
	return []Rule{
		{Is: Blocked, Screen: menu, Asks: `  (\S+(?: \S+)*) *` + menu},
		{Is: Blocked, Screen: `\n  ┃ .*(?:⇆|↑↓|enter |esc |Allow once).*(?:\n  ┃.*){0,3}\z`, Asks: `┃(?:` + permission + `|` + question + `)`},
		{Is: Working, Screen: box + `\n.*\besc (?:again to )?interrupt.*` + footer},
		{Is: Idle, Screen: box + footer},
	}
}

// piRules were written from pi 1.10.0. Its reports say idle while a menu is open,
// and before it has loaded, when it has set no title yet. They do not pass tmux.
func piRules() []Rule {
	const (
		// The prompt box and the menus lie between two lines. A footer of two rows follows.
		rows = `(?:\n(?:[^─\n].*)?)*`
		end  = `\n──.*(?:\n[^─\n].*)*\z`
		asks = `(?m)^──.*\n+ *([A-Z]\S*(?: \S+)*)` + rows + end
	)
	return []Rule{
		{Is: Blocked, Screen: `escape/ctrl\+c.*\n?` + end, Asks: asks},
		{Is: Blocked, Screen: `\n──.*\n` + rows + `\n ?[→›] .*` + rows + end, Asks: asks},
		{Is: Working, Screen: `\n── [⠀-⣿] .*` + rows + end},
		{Is: Unknown, Title: `^$`},
		// A menu begins with a blank row, and a draft does not.
		{Is: Idle, Title: `^π`, Screen: `\n───+\n(?:[^─\n].*` + rows + `)?` + end},
	}
}

// piBox has a zero-width space as its prefix, since pi trims blanks before it looks for a "!".
func piBox() PromptBox {
	return PromptBox{
		Draft: `(?:\n|\A)──.*((?:\n(?:[^─\n].*)?)*)\n──.*(?:\n[^─\n].*)*\z`,
		Clear: "C-c", BangPrefix: "\u200b",
		Editor: Editor{Wrap: WrapSpaces, Right: 1},
	}
}

// ompRules were written from the source of omp 18.3.4, which puts one mark after
// its name in the title.
func ompRules() []Rule {
	return []Rule{
		{Is: Blocked, Title: `^π !(?: |$)`},
		{Is: Working, Title: `^π [^!> ](?: |$)`},
		{Is: Idle, Title: `^π >(?: |$)`},
	}
}
