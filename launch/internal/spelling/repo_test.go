package spelling

import "testing"

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"HTTPS://me:p@ss@h/a/b@main":                 "HTTPS://h/a/b@main",
		"no Password for 'http://TOKEN@h': disabled": "no Password for 'http://h': disabled",
		"https://a@h/x and https://b@h/y":            "https://h/x and https://h/y",
		"ssh://git@h/x, https://h or me@h":           "ssh://git@h/x, https://h or me@h",
	} {
		if got := Redact(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestKeyTellsRepositoriesApart(t *testing.T) {
	for ws, want := range map[string]string{
		"git@h:proj.git":             "h/proj",
		"ssh://git@h:22/proj.git":    "h/proj",
		"https://TOKEN@h:443/proj":   "h/proj",
		"alice@h:proj.git":           "alice@h/proj",
		"ssh://git@h:2222/proj.git":  "h:2222/proj",
		"https://TOKEN@h:8443/proj/": "h:8443/proj",
	} {
		parsed, err := Parse(ws)
		if repo, _ := parsed.(Repo); err != nil || repo.Key() != want {
			t.Errorf("%s: got %q (%v), want %q", ws, repo.Key(), err, want)
		}
	}
}
