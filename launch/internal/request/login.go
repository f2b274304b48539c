package request

import (
	"cmp"
	"strings"
)

// LoginHint tells a user who has none of the agent's credentials how to log in.
func (a *Agent) LoginHint() string {
	hint := "log in inside the workspace"
	if len(a.Credentials) > 0 {
		hint = "export " + strings.Join(a.Credentials, " or ") + ", or " + hint
	}
	return cmp.Or(a.Login, hint)
}
