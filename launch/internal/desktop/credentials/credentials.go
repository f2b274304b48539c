// Package credentials lets git in a workspace ask this machine's credential helper, for some hosts.
//
// The workspace is not trusted. Lender.lend holds the rules for what it may have.
package credentials

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aid/launch/internal/desktop/channel"
	"aid/sshhop/shellword"
)

// HelperScript is git's credential helper in the workspace. It follows [channel.AskScript].
//
//go:embed helper.sh
var HelperScript string

const (
	// KindName is what the helper asks for.
	KindName = "git-login"
	// maxRequest is far more than git sends.
	maxRequest = 8 << 10
	// maxFills is how many of the user's helpers run at a time.
	maxFills = 4
)

// Configure returns the sh command that makes the helper at $dl_tool git's only one for the hosts.
//
// git has every helper store a login that has worked, so the empty value drops the workspace's own.
// GIT_CONFIG_PARAMETERS is how git -c passes its settings on. Unlike GIT_CONFIG_COUNT it works before
// git 2.31, and it is read last. The path gives this machine's config the choice of using it.
func Configure(hosts []string) string {
	var settings []string
	for _, host := range hosts {
		for _, setting := range []string{"helper=", `helper=!"$DL_GIT_HELPER"`, "useHttpPath=true"} {
			settings = append(settings, "'credential.https://"+host+"."+setting+"'")
		}
	}
	return `export DL_GIT_HELPER="$dl_tool" GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }"` + shellword.Quote(strings.Join(settings, " "))
}

// Lender answers the requests of one launch. It is safe for concurrent use.
type Lender struct {
	hosts   []string
	environ []string
	notes   *notes
	fills   chan struct{} // holds a value for each that runs
}

// NewLender returns a Lender for the hosts, as [spelling.GitHost] spells them. git here gets environ.
func NewLender(hosts, environ []string, note func(string)) *Lender {
	return &Lender{hosts: hosts, environ: environ, notes: &notes{show: note}, fills: make(chan struct{}, maxFills)}
}

// Kind is how the channel reaches the Lender.
func (l *Lender) Kind() channel.Kind {
	return channel.Kind{Limit: maxRequest, Handle: func(ctx context.Context, r *channel.Request) {
		if login, err := l.lend(ctx, string(r.Body)); err != nil {
			r.Refuse(err.Error())
		} else {
			r.Answer([]byte(login.String()))
		}
	}}
}

// lend returns the login that a request may have. It tells the user first, so that no launch ends before its note.
// No note holds text from the workspace.
func (l *Lender) lend(ctx context.Context, text string) (login, error) {
	q, err := parseQuery(text)
	if err == nil && !slices.Contains(l.hosts, q.host) {
		err = fmt.Errorf("dl lends none for %s; that takes --git-credentials %[1]s", q.host)
	}
	if err != nil {
		l.notes.add("git there was refused a login; only that for https://" + strings.Join(l.hosts, " or https://") + " is lent")
		return login{}, err
	}
	found, err := l.fill(ctx, q)
	switch {
	case ctx.Err() != nil:
		return login{}, context.Cause(ctx)
	case errors.Is(err, errNoLogin):
		l.notes.add("git there asked for your login for " + q.host + ", and your credential helper has none; log in with git here first")
	case err != nil:
		l.notes.add("git there asked for your login for " + q.host + ", but " + err.Error())
	default:
		l.notes.add("git there used your login for " + q.host)
		return found, nil
	}
	return login{}, fmt.Errorf("%s: %w", q.host, err)
}

// Recap returns the notes that have been held back, or with all set every note, each with its count. No more are shown.
func (l *Lender) Recap(all bool) []string { return l.notes.close(all) }
