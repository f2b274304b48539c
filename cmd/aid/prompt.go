package main

import (
	"strings"

	"aid/launch/cli"
)

// maxPrompt is launch's limit for one argument. aid checks it too, because the
// kernel may refuse to pass a longer argument to dl.
const maxPrompt = 120 << 10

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
		if prompt, err = readPrompt(o.PromptFile); err != nil {
			return "", err
		}
	}
	if len(prompt) > maxPrompt {
		return "", cli.BadUsage("the prompt is over the limit of 120 KiB").
			WithHint("put the text in a file in the workspace, and name that in the prompt")
	}
	return prompt, nil
}

func readPrompt(path string) (string, error) {
	const hint = "--prompt-file takes a text file on this machine, with the prompt in it"
	text, err := cli.ReadText(path)
	switch {
	case err != nil:
		return "", cli.BadUsage("cannot read the prompt file %q: %w", path, err).WithHint(hint)
	case strings.TrimSpace(text) == "":
		return "", cli.BadUsage("the prompt file %q is empty", path).WithHint(hint)
	case strings.Contains(text, "\x00"):
		return "", cli.BadUsage("the prompt file %q holds a NUL byte", path).WithHint(hint)
	}
	return strings.TrimRight(text, "\n"), nil
}
