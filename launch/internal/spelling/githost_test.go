package spelling

import "testing"

func TestGitHost(t *testing.T) {
	for text, want := range map[string]string{
		"github.com": "github.com", "GitHub.COM:443": "github.com", "git.test:08443": "git.test:8443", "127.0.0.1:80": "127.0.0.1:80",
		"[::1]": "[::1]", "[FE80::1]:8443": "[fe80::1]:8443",
		"": "", "https://github.com": "", "github.com/me": "", "*.github.com": "", "me@github.com": "", "a.test,b.test": "", "a'b": "", "a=b": "",
		"github.com:": "", "github.com:0": "", "github.com:65536": "", "github.com:+1": "", "github.com.": "", "-x": "", "::1": "", "[::1%a]": "",
		"bitbuc\u212Aet.org": "", "github.com\r": "", "a b": "",
	} {
		if got, err := GitHost(text); got != want || (err == nil) != (want != "") {
			t.Errorf("GitHost(%q) = %q, %v, want %q", text, got, err, want)
		}
	}
}
