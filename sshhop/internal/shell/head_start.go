package shell

import (
	"strings"

	"aid/sshhop/internal/transport"
)

// A session may be opened with one of these commands in the place of transport.Line, to
// save a round trip. Input cannot do that: sshd takes none until it has answered the
// request, and a start-up file could read it. Like Line, the commands read the same in
// every login shell and hold nothing of any launch.

// checked is what check_pty.sh prints, just ahead of transport.Ready.
const checked = "dl-checked-"

// PtyHeadStart is transport.Line with a check of the terminal in front. If that
// passes, the launch can follow the Supervisor with no wait in between.
func PtyHeadStart(Nonce) string {
	return strings.Replace(transport.Line, "'", "'"+oneLine(source("check_pty.sh")), 1)
}

// ProbeHeadStart returns a command that prints Up, runs the steps that begin the
// probe, and takes the later ones from its input.
func ProbeHeadStart(nonce Nonce, steps string) string {
	code := nonce.fill(`unset dl_probe; printf '%s\036' @nonce@up`+"\n") + steps + nonce.fill(source("follow_probe.sh"))
	words := []string{`exec sh -c 'eval "$(printf %b "$0")"'`, quoteForAnyShell(nonce.fill(source("start_probe.sh")))}
	for line := range strings.Lines(code) {
		words = append(words, quoteForAnyShell(strings.TrimSuffix(line, "\n"))) // csh has a limit for a word
	}
	return strings.Join(words, " ")
}

// quoteForAnyShell makes text one word, from which printf's %b restores it. It hides
// the characters that sh, fish or csh would act on between single quotes.
func quoteForAnyShell(text string) string {
	return "'" + strings.NewReplacer("'", `\0047`, `\`, `\0134`, "!", `\0041`, "\n", `\n`).Replace(text) + "'"
}
