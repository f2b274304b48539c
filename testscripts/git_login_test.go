package testscripts

import (
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/cgi" //nolint:gosec // it serves only the test, on loopback
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/sandbox"
)

func TestGitLogin(t *testing.T) {
	overBothTransports(t, func(t *testing.T, hop sandbox.Hop) {
		testscript.Run(t, withForge(t, applying(t, scriptParams(t, hop, "git_login"), hop)))
	})
}

func TestGitLoginInSessions(t *testing.T) {
	t.Parallel()
	overBothHolders(t, func(t *testing.T, holder string) {
		runWithHolder(t, withForge(t, withLinks(t, scriptParams(t, usualHop, "git_login/sessions"))), holder)
	})
}

func TestGitLoginInDevpod(t *testing.T) {
	t.Parallel()
	testscript.Run(t, withForge(t, devpodParams(t, "git_login/devpod")))
}

// withForge gives scripts the command forge.
func withForge(t *testing.T, p testscript.Params) testscript.Params {
	need(t, "git")
	p.Cmds["forge"] = plain(0, cmdForge)
	return p
}

// forge serves the empty repository $WORK/forge/api.git as $URL, with git http-backend over TLS at the host $FORGE. It wants a
// password that only the credential helper here knows, which logs its calls in $HOME/helper.log. $WORK/forge/git is a git that trusts the server.
// $NEW_GIT is the newest git, or empty.
func cmdForge(ts *testscript.TestScript, _ []string) {
	git, err := exec.LookPath("git")
	ts.Check(err)
	root := ts.MkAbs("forge")
	ts.Check(ts.Exec("git", "init", "--quiet", "--bare", root+"/api.git"))
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user == "me" && password == `s3cret\c %s` {
			backend.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	ts.Defer(server.Close)
	ts.Setenv("NEW_GIT", os.Getenv("DL_TEST_NEW_GIT"))
	ts.Setenv("FORGE", server.Listener.Addr().String())
	ts.Setenv("URL", server.URL+"/api.git")
	const (
		helper = `echo "$1" >>~/helper.log; printf '%s\n' username=me 'password=s3cret\c %s'`
		client = "#!/bin/sh\nGIT_ALLOW_PROTOCOL=https GIT_SSL_CAINFO=$0.pem no_proxy=127.0.0.1 exec git -c user.name=me -c user.email=me@example.com \"$@\"\n"
	)
	ts.Check(errors.Join(
		os.WriteFile(root+"/git.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600),
		os.WriteFile(root+"/git", []byte(client), 0o700),
		os.WriteFile(ts.Getenv("HOME")+"/helper", []byte(helper), 0o600),
	))
	ts.Check(ts.Exec("git", "config", "--global", "credential.helper", "!sh ~/helper"))
}
