package conversation

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aid/agents"
)

// save returns the names in the archive, and checks each file against its original.
func save(t *testing.T, p Pair, theirs side, top string) string {
	t.Helper()
	got, err := Archive{Machine: p.Machine, Runner: p.Runner, Top: top, Label: "box (a/b)"}.Save(t.Context(), agents.Builtin())
	must(t, err)
	if got.Folder == "" {
		return ""
	}
	var names []string
	must(t, fs.WalkDir(os.DirFS(got.Folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			equal(t, read(filepath.Join(got.Folder, name)), read(theirs.home+"/."+name))
			names = append(names, filepath.Base(name))
		}
		return err
	}))
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestArchive(t *testing.T) {
	p, mine, theirs := newPair(t)
	equal(t, save(t, p, theirs, ""), "")
	for name, dir := range map[string]string{"top": theirs.dir, "sub": theirs.dir + "/gone", "sibling": theirs.dir + "-2"} {
		at := side{t, theirs.home, dir}
		at.add(at.project("claude-"+name+".jsonl"), said(dir, name), 0)
		at.add(at.project("claude-"+name+"/tool-results/output-"+name), "text", 0)
		at.add(at.project("closed.jsonl"), "{"+cwdField(dir)+"}\n", 0)
		at.add(at.home+"/.codex/archived_sessions/codex-"+name, rolloutText(firstID, dir, nil), 0)
		at.add(at.home+"/.pi/agent/sessions/a b/pi-"+name+"-é", said(dir, name), 0)
		at.add(at.home+"/.gemini/tmp/"+name+"/.project_root", dir, 0)
		at.add(at.home+"/.gemini/tmp/"+name+"/chats/gemini-"+name, "{}", 0)
	}
	theirs.add(theirs.home+"/.local/share/opencode/opencode.db", "\x00"+cwdField(theirs.dir), 0)
	theirs.add(theirs.home+"/.local/share/opencode/auth.json", "login", 0)
	theirs.add(theirs.home+"/.claude/.credentials.json", "login", 0)

	const ofFolder = ".project_root .project_root claude-sub.jsonl claude-top.jsonl codex-sub codex-top gemini-sub gemini-top output-sub output-top pi-sub-é pi-top-é"
	equal(t, strings.Replace(save(t, p, theirs, theirs.dir), " opencode.db", "", 1), ofFolder) // BusyBox's grep knows no binary files
	all := save(t, p, theirs, "")
	equal(t, strings.Count(all, "sibling"), 5)
	equal(t, strings.Contains(all, "opencode.db"), true)
	equal(t, len(mine.all("login")), 0)

	equal(t, save(t, p, theirs, ""), all)
	folders, _ := os.ReadDir(mine.home + "/.local/share/dl/conversations.v1")
	equal(t, len(folders), 2)
}

func TestWhatIsHereIsNotArchived(t *testing.T) {
	p, mine, theirs := newPair(t)
	mine.add(mine.project(first), said(mine.dir, "one"), 0)
	send(t, p, "claude", Sent)
	theirs.add(theirs.project(first), costs, 0)
	theirs.add(theirs.rollout(firstID), rolloutText(firstID, theirs.dir, nil), 0)
	must(t, fetch(t, p).Err)
	equal(t, save(t, p, theirs, theirs.dir), "")

	theirs.add(theirs.project(first), said(theirs.dir, "two"), 0)
	equal(t, save(t, p, theirs, theirs.dir), first)
	mine.add(mine.project(first), said(mine.dir, "parted"), 0)
	equal(t, fetch(t, p).Parted, true)
	equal(t, save(t, p, theirs, ""), "")
}

func TestArchiveFailsWhole(t *testing.T) {
	p, mine, theirs := newPair(t)
	theirs.add(theirs.project(first), said(theirs.dir, "one"), 0)
	theirs.add(theirs.home+"/.pi/agent/sessions/line\nbreak", "two", 0)
	_, err := Archive{Machine: p.Machine, Runner: p.Runner}.Save(t.Context(), agents.Builtin())
	if err == nil || !strings.Contains(err.Error(), "cannot list") {
		t.Errorf("got %v", err)
	}
	equal(t, len(mine.all("one")), 0)
}

func TestArchiveLimit(t *testing.T) {
	half := stored{sum: "1.1500000000"}
	folder := filepath.Join(t.TempDir(), "all", "one")
	if err := download(nil, []stored{half, half}, folder); err == nil || !strings.Contains(err.Error(), "2 GiB") {
		t.Errorf("got %v", err)
	}
}

func TestMangledArchiveListing(t *testing.T) {
	random, table, passed := rand.New(rand.NewPCG(7, 8)), agents.Builtin(), 0
	pieces := []string{"", "..", "/", "/../", "/../../../", " ", "-", "99", "."}
	for range 5000 {
		line := "1 2.3 2.3 /home/me/.codex/a"
		for range random.IntN(4) {
			at := random.IntN(len(line))
			line = line[:at] + pieces[random.IntN(len(pieces))] + line[at+random.IntN(2):]
		}
		files, _ := parseStored([]string{line}, "/home/me", table)
		for _, f := range files {
			passed++
			if !strings.HasPrefix(filepath.Join("/archive", f.name), "/archive/") || f.sum.size() <= 0 {
				t.Fatalf("%q gave %q", line, f.name)
			}
		}
	}
	if passed == 0 {
		t.Error("no line was let through")
	}
}
