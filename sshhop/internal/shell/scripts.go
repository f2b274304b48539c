// Package shell writes the sh scripts that run at the far end, and reads the
// notes that they send back. It does no I/O of its own.
//
// A session passes through three stages. [Supervisor] starts a waiting sh and
// stays to report how it ends. That sh reads one [Launch] script from stdin,
// prints the Start note and becomes the command. Only then does input flow.
//
// The fixed text is in the folder scripts. The Go code chooses the files that a
// script needs, and adds the lines that pass them their arguments.
package shell

import (
	"embed"
	"strings"

	"aid/sshhop/shlib"
)

//go:embed scripts/*.sh
var scripts embed.FS

// source returns a file of the folder scripts, without its comments.
func source(name string) string {
	text, err := scripts.ReadFile("scripts/" + name)
	if err != nil {
		panic(err) // the names are constants
	}
	return shlib.Compact(string(text))
}

// fill puts the nonce in the place of each @nonce@. It also puts a part of it into
// each name that starts with dl_, so that a script's names do not clash with the
// command's. A part is enough for that, and keeps the script short.
func (n Nonce) fill(code string) string {
	code = strings.ReplaceAll(code, "@nonce@", string(n))
	return strings.ReplaceAll(code, "dl_", "dl"+string(n[:min(len(n), 6)])+"_")
}

// oneLine joins the lines of a compact script, each of which must be a whole
// command, or end with "{" or "then". The result ends with a separator.
func oneLine(code string) string {
	var out strings.Builder
	for line := range strings.Lines(code) {
		line = strings.TrimSuffix(line, "\n")
		out.WriteString(line)
		if !strings.HasSuffix(line, " {") && !strings.HasSuffix(line, " then") {
			out.WriteByte(';')
		}
		out.WriteByte(' ')
	}
	return out.String()
}

// compound makes code one command, so that a copy which was cut short runs nothing.
func compound(code string) string { return "{ " + code + "}\n" }
