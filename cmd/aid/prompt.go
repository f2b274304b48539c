package main

import (
	"strings"

	"aid/launch/cli"
)

// maxPrompt is launch's limit for one argument. It is checked here too, since
// a longer one may not even survive the exec.
const maxPrompt = 120 << 10

// prompt is the prompt from whichever of its three sources the line used, or "".
func (o options) prompt() (string, error) {
	prompt := strings.Join(o.Words, " ")
	if prompt != "" && o.Prompt+o.PromptFile != "" || o.Prompt != "" && o.PromptFile != "" {
		return "", cli.Usage("give one of prompt words, --prompt and --prompt-file; quote a --prompt of several words", "more than one prompt")
	}
	prompt += o.Prompt
	if o.PromptFile != "" {
		var err error
		if prompt, err = readPrompt(o.PromptFile); err != nil {
			return "", err
		}
	}
	if len(prompt) > maxPrompt {
		return "", cli.Usage("put the text in a file in the workspace, and name that in the prompt", "the prompt is over the limit of 120 KiB")
	}
	return prompt, nil
}

func readPrompt(path string) (string, error) {
	const hint = "--prompt-file takes a text file on this machine, with the prompt in it"
	text, err := cli.ReadText(path)
	switch {
	case err != nil:
		return "", cli.Usage(hint, "cannot read the prompt file %q: %v", path, err)
	case strings.TrimSpace(text) == "":
		return "", cli.Usage(hint, "the prompt file %q is empty", path)
	case strings.Contains(text, "\x00"):
		return "", cli.Usage(hint, "the prompt file %q holds a NUL byte", path)
	}
	return strings.TrimRight(text, "\n"), nil
}
