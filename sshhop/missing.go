package sshhop

import (
	"fmt"
	"strings"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// MissingError is the cause of an Error of StageNotFound. It says what else is known
// about a command that is not on the PATH, and which may be installed all the same.
type MissingError struct {
	// InShell means that the name is an alias or a function of the user's shell.
	InShell bool
	// Alias holds the words that the alias stands for.
	Alias []string
	// Trouble says why the shell's start-up files could not be read in full.
	Trouble string

	message string
}

func (e *MissingError) Error() string { return e.message }

// notFound is the error for a command that is not on the PATH of login.
func (r *run) notFound(quotedName string, login shell.Login) error {
	where := r.hop.name()
	missing := &MissingError{Trouble: login.Trouble, message: quotedName + " was not found on " + where}
	if len(r.cmd.Argv) > 0 {
		missing.Alias, missing.InShell = login.Lookup(r.cmd.Argv[0])
	}
	hint := "install it there, or give its full path; for a shell line, use sh -c 'LINE'"
	switch {
	case len(missing.Alias) > 0:
		missing.message = fmt.Sprintf("%s is only a shell alias on %s, for %.200q", quotedName, where, strings.Join(missing.Alias, " "))
		hint = "give the command that it stands for"
	case missing.InShell:
		missing.message = fmt.Sprintf("%s is only a shell function on %s", quotedName, where)
		hint = "give the full path of the program that it runs"
	case login.Trouble != "":
		hint = login.Trouble + ", so PATH may be short; mend them, or give the command's full path"
	}
	return transport.Fail(StageNotFound, "%w", missing).WithHint(hint)
}
