package spelling

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWithoutLogin(t *testing.T) {
	const same, doubt = "the same", ""
	for url, want := range map[string]string{
		"https://token@example.com/api.git":                   "https://example.com/api.git",
		"HTTPS://me:p@ss@example.com:8443/a":                  "HTTPS://example.com:8443/a",
		"https://example.com/api?private_token=abc":           "https://example.com/api",
		"persistent-https://token@example.com/api":            "persistent-https://example.com/api",
		"ftps://token@example.com/api":                        "ftps://example.com/api",
		"hg::https://me:pass@example.com/api":                 "hg::https://example.com/api",
		"ssh://git:pass@example.com:22/api":                   "ssh://git@example.com:22/api",
		"git+ssh://ec2-user@[::1]:22/~/api":                   same,
		"ssh://me@corp.example@example.com/api":               same,
		"https://example.com/My%20Project/_git/api":           same,
		"git@example.com:me/api.git":                          same,
		"maria.fernandez-lopez@box:api":                       same,
		"gcrypt::git@example.com:api":                         same,
		"box:/srv/工作":                                         same,
		"/srv/me@work/what?.git":                              same,
		"file:///srv/api":                                     same,
		"../api":                                              same,
		"no_push":                                             same,
		"":                                                    doubt,
		"https://me:p/ss@example.com/api":                     doubt,
		"https://me:12/34@example.com/api":                    doubt,
		"https://me:12#34@example.com/api":                    doubt,
		"https://to/ken@example.com/api":                      doubt,
		"https:/me:pass@example.com/api":                      doubt,
		"https://example.com/api;token=abc":                   doubt,
		"https://proxy.example/https://token@example.com/api": doubt,
		"ssh://me:pass%40example.com/api":                     doubt,
		"ssh://0123456789abcdef0123@example.com/api":          doubt,
		"0123456789abcdef0123@example.com:api":                doubt,
		"me:pass@example.com:api":                             doubt,
		"token@example.com/api":                               doubt,
		"vault::token":                                        doubt,
		"ext::sshpass -p pass ssh host %S /api":               doubt,
	} {
		if want == same {
			want = url
		}
		if got, ok := WithoutLogin(url); got != want || ok != (want != doubt) {
			t.Errorf("%s gave %q and %v, want %q", url, got, ok, want)
		}
	}
}

func TestRedactHidesWhatIsInDoubt(t *testing.T) {
	for text, want := range map[string]string{
		"cannot access 'https://me:p/ss@h/api/': no": "cannot access 'https://***@h/api/': no",
		"see 'https://h/api?token=abc'.":             "see 'https://h/api'.",
		"ssh://git:pass@h/api":                       "ssh://git@h/api",
		"no repository 'me:pass@h:api'":              "no repository '***@h:api'",
		"https://example.com/a/b@fix/login":          "",
		"https://127.0.0.1:8443/a@v1.x":              "",
		"file:///srv/api@fix/login":                  "",
		"ssh://git@h:22/a@main":                      "",
		"git@h:a.git@fix/login":                      "",
		"debian:12@sha256:0123":                      "",
		"me@h: Permission denied":                    "",
	} {
		if want == "" {
			want = text
		}
		if got := Redact(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// Each secret is made of marks, with awkward characters between them. No mark may be left.
func TestNoLoginSurvives(t *testing.T) {
	random := rand.New(rand.NewPCG(25, 1))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	kept := 0
	for range 20_000 {
		password := pick("Zq", "77")
		for range random.IntN(4) {
			password += pick("/", "@", "?", "#", ":", "%40", "%2F", "+", "=", "'", "\\", "[", "é", "-") + pick("Zq", "77")
		}
		token := strings.Repeat("Zq77", 6)
		host := pick("example.com", "h", "10.0.0.1", "[::1]")
		login := pick("me:"+password, ":"+password, token, token+":", token+":"+password)
		url := pick("", "", "hg::") + pick("https", "HTTP", "ssh", "git+ssh", "git", "ftp", "s3") + "://" +
			pick(login+"@", login+"@", "") + host + pick("", ":8443") + "/a/b.git" + pick("", "", "?key="+token, "#"+token)
		if random.IntN(5) == 0 {
			url = login + "@" + host + ":a/b.git"
		}
		clean, ok := WithoutLogin(url)
		if ok {
			kept++
			if again, _ := WithoutLogin(clean); again != clean || !strings.Contains(clean, host) || !strings.HasSuffix(clean, "a/b.git") {
				t.Fatalf("%s gave %s, and then %s", url, clean, again)
			}
		}
		for _, got := range []string{clean, Redact("cannot reach '" + url + "': no route")} {
			if strings.Contains(got, "Zq") || strings.Contains(got, "77") {
				t.Fatalf("%s gave %s", url, got)
			}
		}
	}
	if kept < 10_000 {
		t.Errorf("only %d URLs were kept", kept)
	}
}
