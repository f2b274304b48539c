package local

import "testing"

func TestWithoutSecrets(t *testing.T) {
	for url, want := range map[string]string{
		"https://token@example.com/api.git":         "https://example.com/api.git",
		"HTTPS://me:p@ss@example.com:8443/a@b":      "HTTPS://example.com:8443/a@b",
		"https://example.com/api?private_token=abc": "https://example.com/api",
		"persistent-https://token@example.com/api":  "persistent-https://example.com/api",
		"hg::https://me:pass@example.com/api":       "hg::https://example.com/api",
		"ssh://git:pass@example.com:22/api":         "ssh://git@example.com:22/api",
		"ssh://example.com:22/me@work/api":          "ssh://example.com:22/me@work/api",
		"git@example.com:me/api.git":                "git@example.com:me/api.git",
		"/srv/git/what?.git":                        "/srv/git/what?.git",
		"https://me:p/ss@example.com/api":           "",
		"ext::sshpass -p pass ssh host %S api":      "",
	} {
		if got := withoutSecrets(url); got != want {
			t.Errorf("%s gave %q, want %q", url, got, want)
		}
	}
}
