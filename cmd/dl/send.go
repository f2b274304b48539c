package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"aid/launch"
	"aid/launch/cli"
)

type sendVerb struct {
	WS      string        `arg:""`
	Name    string        `arg:""`
	Text    []string      `arg:"" optional:""`
	Key     []string      `placeholder:"KEY" help:"press a key instead: Enter, Esc, Tab, Up, C-c, a character; repeatable"`
	Wait    bool          `help:"wait for the agent's reply to this text, and print it"`
	Timeout time.Duration `placeholder:"D" help:"with --wait, give up after that long, with status 124"`
	hopFlags

	// verbatim is what follows "--", for text with a word that starts with a dash.
	verbatim []string
}

func (v *sendVerb) takeRest(words []string) { v.verbatim = words }

func (v *sendVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	words := slices.Concat(v.Text, v.verbatim)
	switch {
	case v.Timeout != 0 && !v.Wait:
		return 0, cli.BadUsage("--timeout is for --wait").WithHint("add --wait, or leave it out")
	case v.Wait && len(v.Key) > 0:
		return 0, cli.BadUsage("--wait does not go with --key").WithHint("press the keys, and then use dl wait and dl peek --answer")
	case len(v.Key) > 0 && len(words) > 0:
		return 0, cli.BadUsage("--key does not go with text").WithHint("send them one after the other")
	case len(v.Key) > 0:
		return 0, launch.SendKeys(ctx, c, v.request(v.WS), v.Name, v.Key)
	case len(words) == 0:
		return 0, cli.BadUsage("there is nothing to send").WithHint("give the text, or - to read it from stdin, or --key")
	}
	text := strings.Join(words, " ")
	if text == "-" && v.verbatim == nil {
		var err error
		if text, err = cli.ReadInput(c.Stdin); err != nil {
			return 0, cli.BadUsage("cannot read the text from stdin: %w", err).WithHint("copy it there as a file, and send the file's name")
		}
	}
	if v.Wait {
		return 0, out.printReply(launch.Ask(ctx, c, v.request(v.WS), v.Name, text, v.Timeout))
	}
	return 0, launch.SendText(ctx, c, v.request(v.WS), v.Name, text)
}
