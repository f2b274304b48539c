package job

import (
	"fmt"
	"strings"
	"testing"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/transfer"
	"aid/launch/internal/session"
)

var api = Checkout{Repository: "api-1", Plain: "api"}

var apiLedger = transfer.Copies{Repository: api.Repository, Plain: api.Plain}

// copyOf is a copy for a branch, or for "" the plain one, which is on main.
func copyOf(repository, branch string) git.Made {
	m := git.Made{IsCopy: true, Repository: repository, Dir: "/copies.v1/" + repository + "/api", On: "main", Sent: "main"}
	if branch != "" {
		m.Dir, m.On, m.Sent = "/copies.v1/"+repository+"/"+git.FolderFor(branch), branch, branch
	}
	return m
}

func worktreeOf(repository, branch string) git.Made {
	return git.Made{Repository: "/" + repository, Dir: "/worktrees/" + repository + "/" + git.FolderFor(branch), On: branch}
}

func on(m git.Made, branch string) git.Made {
	m.On = branch
	return m
}

func sessionIn(name, dir, branch string) session.Session {
	return session.Session{Record: holder.Record{ID: name, Name: name, Dir: dir, Branch: branch}, State: holder.Running}
}

func sent(branch string) Sent {
	return Store{Ledger: apiLedger}.CopyFor("account", branch)
}

// spell writes a way as flags, and the session that it rests on.
func spell(way Way) string {
	var words []string
	if way.Here {
		words = append(words, "--here")
	}
	if way.Cwd != "" {
		words = append(words, "-C", way.Cwd)
	}
	if way.Branch != "" {
		words = append(words, "-b", way.Branch)
	}
	if way.Session != nil {
		words = append(words, "if", way.Session.Name)
	}
	return strings.Join(words, " ")
}

func TestDecide(t *testing.T) {
	plain, fix, two := copyOf("api-1", ""), copyOf("api-1", "fix"), copyOf("api-1", "feat/Two")
	theirs, tree := copyOf("web-2", "fix"), worktreeOf("web", "fix")
	for _, c := range []struct {
		name     string
		line     Line
		made     []git.Made
		sessions []session.Session
		want     string
	}{
		{"a branch", Line{Name: "fix"}, []git.Made{plain, fix, two}, nil, "--here -b fix"},
		{"a session", Line{Name: "w"}, []git.Made{fix, two}, []session.Session{sessionIn("w", two.Dir+"/sub", "")}, "--here -b feat/Two"},
		{"a session before a branch", Line{Name: "fix"}, []git.Made{fix, plain}, []session.Session{sessionIn("fix", plain.Dir, "")}, "--here"},
		{"a path", Line{Name: theirs.Dir}, []git.Made{fix, theirs}, nil, "-C " + theirs.Dir},
		{"the branch that is checked out", Line{Name: "main"}, []git.Made{plain, fix}, nil, "--here"},
		{"made for it, before on it", Line{Name: "fix"}, []git.Made{on(plain, "fix"), on(fix, "other")}, nil, "--here -b fix"},
		{"a worktree", Line{Name: "fix"}, []git.Made{plain, tree}, nil, "-C " + tree.Dir + " -b fix"},
		{"a session in a directory", Line{Name: "w"}, nil, []session.Session{sessionIn("w", "/src", "")}, "-C /src"},
		{"a neighbour's path is no prefix", Line{Name: "w"}, []git.Made{tree}, []session.Session{sessionIn("w", tree.Dir+"x", "")}, "-C " + tree.Dir + "x"},
		{"another checkout's copy is not read", Line{Name: "fix"}, []git.Made{theirs, fix}, nil, "--here -b fix"},
		{"but it may be removed", Line{Name: "fix", Scope: Removable}, []git.Made{theirs, fix}, nil, fmt.Sprintf("[[box %s] [box %s]]", theirs.Dir, fix.Dir)},
		{"a copy and a worktree", Line{Name: "fix"}, []git.Made{fix, tree}, []session.Session{sessionIn("w", tree.Dir, "fix")}, fmt.Sprintf("[[box %s] [box w]]", fix.Dir)},
		{"--here narrows that", Line{Name: "fix", Here: true}, []git.Made{fix, tree}, nil, "--here -b fix"},
		{"no name, one copy", Line{}, []git.Made{theirs, fix, tree}, nil, "--here -b fix"},
		{"no name, and the plain copy", Line{}, []git.Made{fix, plain}, nil, "--here"},
		{"no name, two copies", Line{}, []git.Made{fix, two}, nil, "[[box fix] [box feat/Two]]"},
		{"none", Line{Name: "fux"}, []git.Made{fix}, nil, `there is no session "fux" on box, and no copy or worktree for a branch of that name`},
		{"a push to a worktree", Line{Name: "w", Scope: OwnCopies}, []git.Made{tree}, []session.Session{sessionIn("w", tree.Dir, "fix")}, "w on box is not in a copy of this checkout"},
		{"removing a directory", Line{Name: "w", Scope: Removable}, nil, []session.Session{sessionIn("w", "/src", "")}, "w on box has no copy or worktree to remove"},
		{"a directory narrows a removal", Line{Name: "fix", Scope: Removable, HasDirectory: true}, []git.Made{fix}, nil, `there is no session "fix" on box, and no copy or worktree for a branch of that name`},
	} {
		p, err := c.line.Decide(Gather(Facts{Checkout: api, Listed: true, Made: c.made, Sessions: c.sessions}), "box")
		got := spell(WayTo(p))
		if failure := fault.From(err); err != nil && failure.Choices != nil {
			got = fmt.Sprint(failure.Choices)
		} else if err != nil {
			got = failure.Msg
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestGuess(t *testing.T) {
	fix, tree := copyOf("api-1", "fix"), worktreeOf("web", "fix")
	inCopy, inTree := sessionIn("claude", fix.Dir, "fix"), sessionIn("w", tree.Dir, "fix")
	ended := session.Session{Record: holder.Record{Name: "fix"}, State: holder.Ended}
	for _, c := range []struct {
		name     string
		line     Line
		sent     []Sent
		sessions []session.Session
		want     string
	}{
		{"a branch that was sent", Line{Name: "fix"}, []Sent{sent(""), sent("fix")}, []session.Session{inCopy}, "--here -b fix"},
		{"a session is checked", Line{Name: "claude"}, []Sent{sent("fix")}, []session.Session{inCopy}, "--here -b fix if claude"},
		{"a worktree's session is checked", Line{Name: "fix"}, nil, []session.Session{inTree}, "-C " + tree.Dir + " -b fix if w"},
		{"two fit", Line{Name: "fix"}, []Sent{sent("fix")}, []session.Session{inTree}, "ask"},
		{"only the name of a session is known", Line{Name: "fix"}, []Sent{sent("fix")}, []session.Session{ended}, "ask"},
		{"nothing is known", Line{Name: "fix"}, nil, nil, "ask"},
		{"no name", Line{}, []Sent{sent("fix")}, nil, "--here -b fix"},
		{"no name, and two copies", Line{}, []Sent{sent("fix"), sent("two")}, nil, "ask"},
		{"no name, and no copy", Line{}, nil, nil, ""},
		{"the flags say it all", Line{HasBranch: true}, []Sent{sent("fix")}, nil, ""},
		{"a branch of the line's repository", Line{Name: "fix", HasDirectory: true}, []Sent{sent("fix")}, nil, "-b fix"},
	} {
		got := "ask"
		if way, ok := c.line.Guess(Facts{Checkout: api, Sent: c.sent, Sessions: c.sessions}); ok {
			got = spell(way)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
