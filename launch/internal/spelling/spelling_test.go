package spelling

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"aid/testscripts/needs"
)

var spellings = map[string]Spelling{
	"local": Local{}, "box": Name("box"), "My machine": Name("My machine"), "box.example.com": Name("box.example.com"),
	".": Folder("."), "..": Folder(".."), "./a:b@c": Folder("./a:b@c"), "../x": Folder("../x"), "/x": Folder("/x"), "~/x": Folder("~/x"),
	"devpod:my-app": Container{Devpod, "my-app"},
	"devsy:my-app":  Container{Devsy, "my-app"},
	"devsy:src/api": Host{Name: "devsy", Dir: "src/api"},

	"me@box":                   Host{User: "me", Name: "box"},
	"git@box":                  Host{User: "git", Name: "box"},
	"box:":                     Host{Name: "box"},
	"box:src/my api":           Host{Name: "box", Dir: "src/my api"},
	"box:a@b:c://d":            Host{Name: "box", Dir: "a@b:c://d"},
	"me@corp@box:/srv":         Host{User: "me@corp", Name: "box", Dir: "/srv"},
	"[::1]:src":                Host{Name: "::1", Dir: "src"},
	"me@[fe80::1%eth0]":        Host{User: "me", Name: "fe80::1%eth0"},
	"ssh://box":                Host{Name: "box"},
	"ssh://box/":               Host{Name: "box", Dir: "/"},
	"ssh://me@box:2222/srv/a":  Host{User: "me", Name: "box", Port: 2222, Dir: "/srv/a"},
	"ssh://[::1]:2222/~/src/a": Host{Name: "::1", Port: 2222, Dir: "~/src/a"},

	"o/r":                             Repo{Host: "github.com", Path: "o/r"},
	"o/r.git@feat/a@b":                Repo{Host: "github.com", Path: "o/r", Branch: "feat/a@b"},
	"example.com/g/o/r@b":             Repo{"https://example.com/g/o/r", "example.com", "g/o/r", "b"},
	"git@Example.com:o/r@b":           Repo{"git@Example.com:o/r", "example.com", "o/r", "b"},
	"box:src/r.git":                   Repo{"box:src/r.git", "box", "src/r", ""},
	"ssh://git@example.com:22/o/r@b":  Repo{"ssh://git@example.com:22/o/r", "example.com", "o/r", "b"},
	"ssh://box/srv/r.git":             Repo{"ssh://box/srv/r.git", "box", "srv/r", ""},
	"https://u:t0k$n@example.com/o/r": Repo{"https://u:t0k$n@example.com/o/r", "example.com", "o/r", ""},
	"file:///srv/r.git/@b":            Repo{"file:///srv/r.git/", "", "srv/r", "b"},
}

var refused = []string{
	"", "a\nb", "devpod:", "devpod:Upper", "devpod:../x", "devpod:-x",
	"-oProxyCommand=x:dir", "me@-box", "-me@box", "a b:dir", "a;b:dir", "$(x)@box", "me@`x`", "@box", "me@", ":dir",
	"ssh://", "ssh://-box", "ssh://box:0", "ssh://box:70000", "ssh://box:ssh", "ssh://me:secret@box", "[nonsense]:dir",
	"o/r@", "o/r@-b", "o/r@a..b", "o/r@a b", "a/b/c", "o/", "-o/r", "o/..", "https://example.com", "ftp://example.com/r",
	"ext::sh -c x.git", "git@box:-r", "git@-box:r",
}

func TestParse(t *testing.T) {
	for ws, want := range spellings {
		if got, err := Parse(ws); err != nil || got != want {
			t.Errorf("Parse(%q) = %#v, %v; want %#v", ws, got, err, want)
		}
	}
	for _, ws := range refused {
		if got, err := Parse(ws); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("Parse(%q) = %#v, %v; want a refusal that shows no password", ws, got, err)
		}
	}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func words(r *rand.Rand, most int, from ...string) string {
	var b strings.Builder
	for range 1 + r.IntN(most) {
		b.WriteString(pick(r, from...))
	}
	return b.String()
}

func TestEverySpellingOfAHostReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		want := Host{
			User: pick(r, "", "me", "a.b", "me@corp"),
			Name: pick(r, "h"+words(r, 6, "a", "B", "0", "-", ".", "_"), "::1", "10.0.0.1"),
			Dir:  pick(r, "/", "~/") + words(r, 8, "a", "/", " ", "@", ":", "[", "]", "'", "$", "é", "%20"),
		}
		scp := strings.TrimPrefix(Host{User: want.User, Name: want.Name}.String(), "ssh://") + ":" + want.Dir
		if got, err := Parse(scp); got != want && !strings.HasPrefix(want.Dir, "//") {
			t.Fatalf("Parse(%q) = %#v, %v; want %#v", scp, got, err, want)
		}
		want.Port = r.IntN(65536)
		if got, err := Parse(want.String()); got != want {
			t.Fatalf("Parse(%q) = %#v, %v; want %#v", want.String(), got, err, want)
		}
	}
}

func TestNoMixOfPiecesIsUnsafe(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 50000 {
		checkSafe(t, words(r, 7, "a", "git", ".git", "ssh://", "https://", "devpod:", "devsy:", "@", ":", "/", "-", ".", "[", "]", "::1", " ", ";", "$", "%", "22"))
	}
}

func FuzzParse(f *testing.F) {
	for ws := range spellings {
		f.Add(ws)
	}
	for _, ws := range refused {
		f.Add(ws)
	}
	f.Fuzz(checkSafe)
}

// checkSafe holds that whatever is accepted can be given to ssh, git and devpod.
func checkSafe(t *testing.T, ws string) {
	parsed, err := Parse(ws)
	if name, ok := parsed.(Name); ok {
		parsed, err = ParseTarget(string(name))
	}
	if err != nil {
		return
	}
	safe := true
	switch s := parsed.(type) {
	case Host:
		both := s.User + s.Name
		safe = s.Name != "" && s.Name[0] != '-' && both[0] != '-' &&
			!strings.ContainsAny(both, "'\"`$;&|<>(){}*?") && !strings.ContainsFunc(both, unicode.IsSpace)
		if again, err := Parse(Host{User: s.User, Name: s.Name, Port: s.Port}.String()); err != nil {
			t.Errorf("Parse(%q) = %#v, whose own spelling gives %#v, %v", ws, s, again, err)
		}
	case Repo:
		safe = s.URLs()[0][0] != '-' && s.Path != "" && !strings.HasPrefix(s.Branch, "-") && !strings.Contains("/"+s.Path+"/", "/../")
	case Container:
		safe = !strings.ContainsAny(s.ID, "/.")
	}
	if !safe {
		t.Errorf("Parse(%q) = %#v", ws, parsed)
	}
}

func TestCheckBranchAgreesWithGit(t *testing.T) {
	needs.Program(t, "git")
	r := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		branch := words(r, 4, "a", "b", "é", "/", ".", ".lock", "@", "{", "'", "$", " ", "~", "*")
		git := exec.Command("git", "check-ref-format", "refs/heads/"+branch).Run() == nil && branch != "@"
		if err := CheckBranch(branch); (err == nil) != git {
			t.Errorf("CheckBranch(%q) = %v, but git's acceptance is %v", branch, err, git)
		}
	}
}
