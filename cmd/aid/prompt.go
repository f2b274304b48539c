package main

import (
	"os"
	"strings"
	"time"

	"aid/launch/cli"
)

// maxPrompt is launch's limit for one argument. aid checks it too, because the
// kernel may refuse to pass a longer argument to dl.
const maxPrompt = 120 << 10

const tooLongHint = "put the text in a file in the workspace, and name that in the prompt"

// prompt returns the prompt from the words, --prompt or --prompt-file, or "" if
// there is none.
func (o options) prompt() (string, error) {
	prompt := strings.Join(o.Words, " ")
	if prompt != "" && o.Prompt+o.PromptFile != "" || o.Prompt != "" && o.PromptFile != "" {
		return "", cli.BadUsage("more than one prompt").
			WithHint("give one of prompt words, --prompt and --prompt-file; quote a --prompt of several words")
	}
	prompt += o.Prompt
	if o.PromptFile != "" {
		var err error
		if prompt, err = o.readPrompt(); err != nil {
			return "", err
		}
	}
	if len(prompt) > maxPrompt {
		return "", cli.BadUsage("the prompt is over the limit of 120 KiB").
			WithHint(tooLongHint)
	}
	return prompt, nil
}

func (o options) readPrompt() (string, error) {
	const hint = "--prompt-file takes a text file on this machine with the prompt in it, or - for stdin"
	read := func() (string, error) { return cli.ReadText(o.PromptFile) }
	if o.PromptFile == "-" {
		input, err := o.awaitPrompt()
		if err != nil {
			return "", err
		}
		read = func() (string, error) { return cli.ReadInput(strings.NewReader(input)) }
	}
	text, err := read()
	switch {
	case err != nil:
		return "", cli.BadUsage("cannot read the prompt file %q: %w", o.PromptFile, err).WithHint(hint)
	case strings.TrimSpace(text) == "":
		return "", cli.BadUsage("the prompt file %q is empty", o.PromptFile).WithHint(hint)
	case strings.Contains(text, "\x00"):
		return "", cli.BadUsage("the prompt file %q holds a NUL byte", o.PromptFile).WithHint(hint)
	}
	return strings.TrimRight(text, "\n"), nil
}

// awaitPrompt reads all of stdin. The user has said that a prompt will come, so only
// --timeout ends the wait.
func (o options) awaitPrompt() (string, error) {
	if cli.IsTerminal(os.Stdin) {
		warn("type the prompt, then Ctrl-D on a line of its own")
	} else {
		defer time.AfterFunc(stdinPatience, func() { warn("waiting for the prompt on stdin") }).Stop()
	}
	text, err := readStdin(o.Timeout)
	if err != nil {
		return "", err
	}
	return text, takeKeysFromTerminal()
}
