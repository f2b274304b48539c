package conversation

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/agents"
	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
	"aid/sshhop"
)

const (
	firstID  = "11111111-2222-4333-8444-555555555555"
	secondID = "99999999-2222-4333-8444-555555555555"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// side is one machine: a home, and a directory in it.
type side struct {
	t         *testing.T
	home, dir string
}

func newSide(t *testing.T, name string) side {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s := side{t, home, filepath.Join(home, name)}
	must(t, cmp.Or(os.Mkdir(s.dir, 0o700), os.Symlink(name, home+"/link")))
	return s
}

func (s side) project(name string) string {
	return filepath.Join(s.home, ".claude/projects", projects{}.folder(s.dir), name)
}

func (s side) rollout(id string) string {
	return filepath.Join(s.home, ".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-"+id+".jsonl")
}

// add appends to a file, as if that was done some time ago.
func (s side) add(name, text string, ago time.Duration) {
	must(s.t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(s.t, os.WriteFile(name, []byte(read(name)+text), 0o600))
	must(s.t, os.Chtimes(name, time.Time{}, time.Now().Add(-ago)))
}

func read(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}

func fileOf(name, text string) file { return file{name: name, data: inMemory([]byte(text))} }

func turn(text string) string { return `{"type":"user","text":"` + text + "\"}\n" }

// all returns the files of the home that hold text.
func (s side) all(text string) (names []string) {
	must(s.t, filepath.WalkDir(s.home, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(read(name), text) {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// newPair reaches both directories through links. DL_TEST_SH can name another sh.
func newPair(t *testing.T) (p Pair, mine, theirs side) {
	mine, theirs = newSide(t, "my api"), newSide(t, `it's "é" <there>`)
	path := os.Getenv("PATH")
	if name := os.Getenv("DL_TEST_SH"); name != "" {
		sh, err := exec.LookPath(name)
		bin := t.TempDir()
		must(t, cmp.Or(err, os.Symlink(sh, bin+"/sh")))
		path = bin + ":" + path
	}
	hop, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, sshhop.Options{Environ: []string{"HOME=" + theirs.home, "PATH=" + path}})
	must(t, err)
	t.Cleanup(hop.Close)
	machine := localhost.Machine{Environ: []string{"HOME=" + mine.home}, Dir: mine.home + "/link"}
	return Pair{Machine: machine, There: theirs.home + "/link", Runner: remote.HopRunner{Hop: hop}}, mine, theirs
}

func send(t *testing.T, p Pair, agent string, want Outcome) string {
	t.Helper()
	row, _ := agents.Builtin().Find(agent)
	got, err := p.Send(t.Context(), row)
	if err != nil || got.Outcome != want {
		t.Fatalf("got %+v and %v, want outcome %d", got, err, want)
	}
	return got.ID
}

// fetch returns the result for the one agent that has any.
func fetch(t *testing.T, p Pair) Fetched {
	t.Helper()
	results := append(p.Fetch(t.Context(), agents.Builtin()), Fetched{})
	if len(results) > 2 {
		t.Fatalf("got %d results", len(results)-1)
	}
	return results[0]
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// The long name is what claude 2.1.358 made of that path.
func TestProjectFolder(t *testing.T) {
	equal(t, projects{}.folder("/srv/w.x_y"), "-srv-w-x-y")
	long := "/tmp/sx/b/" + strings.Repeat("é😀 x_", 3) + "/" + strings.Repeat("l", 120) + "/" + strings.Repeat("m", 120)
	equal(t, projects{}.folder(long), "-tmp-sx-b-----x-----x-----x--"+strings.Repeat("l", 120)+"-"+strings.Repeat("m", 50)+"-j0kscf")
}

func TestProjectsThereAndBack(t *testing.T) {
	p, mine, theirs := newPair(t)
	name, sideFile := firstID+".jsonl", firstID+"/tool-results/a.txt"
	send(t, p, "gemini", Unsupported)
	send(t, p, "claude", NoneHere)
	equal(t, fetch(t, p).Agent.Name, "")

	mine.add(mine.project(name), turn("one")+`{"half a li`, time.Hour)
	mine.add(mine.project(sideFile), "output", time.Hour)
	mine.add(mine.project(secondID+".jsonl"), "{}\n", 0) // opened and closed
	equal(t, send(t, p, "claude", Sent), firstID)
	equal(t, read(theirs.project(name)), turn("one"))
	equal(t, read(theirs.project(sideFile)), "output")
	must(t, os.WriteFile(mine.project(name), []byte(turn("one")), 0o600))

	theirs.add(theirs.project(name), turn("two")+`{"half`, 0)
	theirs.add(theirs.project(firstID+"/subagents/b.jsonl"), turn("helper"), 0)
	send(t, p, "claude", AlreadyThere)
	equal(t, fetch(t, p).ID, firstID)
	equal(t, read(mine.project(name)), turn("one")+turn("two"))
	equal(t, read(mine.project(firstID+"/subagents/b.jsonl")), turn("helper"))
	equal(t, fetch(t, p).Agent.Name, "")

	// Both go on. Each keeps its own, and the other's comes beside it.
	theirs.add(theirs.project(name), "\"}\n"+turn("theirs"), time.Minute)
	mine.add(mine.project(name), turn("mine"), time.Hour)
	equal(t, send(t, p, "claude", NewerThere), firstID)
	got := fetch(t, p)
	equal(t, got.Parted, true)
	equal(t, read(mine.project(got.ID+".jsonl")), read(theirs.project(name)))
	equal(t, read(mine.project(name)), turn("one")+turn("two")+turn("mine"))

	// The renamed one still extends its original.
	mine.add(mine.project(got.ID+".jsonl"), turn("three"), 0)
	equal(t, send(t, p, "claude", Sent), firstID)
	equal(t, read(theirs.project(name)), read(mine.project(got.ID+".jsonl")))

	theirs.add(theirs.project(name), turn("four"), time.Hour)
	mine.add(mine.project(name), turn("mine again"), -time.Second)
	id := send(t, p, "claude", SentBeside)
	equal(t, read(theirs.project(id+".jsonl")), read(mine.project(name)))
	equal(t, len(theirs.all("four")), 1)
}

// TestRandomTurns has both sides go on at random. No turn is ever lost, and each reaches this machine.
func TestRandomTurns(t *testing.T) {
	row, _ := agents.Builtin().Find("claude")
	for seed := range uint64(3) {
		p, mine, theirs := newPair(t)
		p.There = theirs.dir
		random := rand.New(rand.NewPCG(seed, 2))
		said := map[side][]string{}
		for step := range 30 {
			switch choice := random.IntN(6); choice {
			case 0:
				_, err := p.Send(t.Context(), row)
				must(t, err)
			case 1:
				must(t, fetch(t, p).Err)
			default:
				s := []side{mine, theirs}[choice%2]
				names, _ := filepath.Glob(s.project("*.jsonl"))
				names = append(names, s.project(firstID+".jsonl"))
				name := names[random.IntN(len(names))]
				s.add(name, turn(fmt.Sprint("turn ", step)), time.Duration(random.IntN(100))*time.Minute)
				said[s] = append(said[s], read(name))
			}
		}
		must(t, fetch(t, p).Err)
		for s, texts := range map[side][]string{mine: slices.Concat(said[mine], said[theirs]), theirs: said[theirs]} {
			for _, text := range texts {
				if len(s.all(text)) == 0 {
					t.Fatalf("seed %d: %s lacks %q", seed, s.dir, text)
				}
			}
		}
	}
}

func rolloutText(id, dir string, from *base) string {
	h := header{ID: id, Cwd: dir, Source: []byte(`"cli"`), Provider: "p", HistoryMode: "paginated", Base: from}
	return string(jsonLine(record[header]{Ordinal: new(0), Type: "session_meta", Payload: h})) +
		`{"ordinal":1,"type":"turn_context","payload":{"model":"m","approval_policy":"never"}}` + "\n"
}

func TestRolloutsThereAndBack(t *testing.T) {
	p, mine, theirs := newPair(t)
	const settings = `{"ordinal":2,"type":"event_msg","payload":{"type":"thread_settings_applied","thread_settings":{"my":"settings"}}}` + "\n"
	parent := rolloutText(firstID, "/elsewhere", nil)
	mine.add(mine.rollout(firstID), parent, 0)
	send(t, p, "codex", NoneHere)
	mine.add(mine.rollout(secondID), rolloutText(secondID, mine.dir, &base{firstID, 2, len(parent)})+settings, time.Hour)

	id := send(t, p, "codex", Sent)
	equal(t, read(theirs.rollout(firstID)), parent)
	h := headerOf(fileOf("", read(theirs.rollout(id))))
	equal(t, h.Cwd, theirs.dir)
	equal(t, *h.Base, base{secondID, 3, len(read(mine.rollout(secondID)))})
	equal(t, send(t, p, "codex", AlreadyThere), id)
	equal(t, fetch(t, p).Agent.Name, "") // no turn was added

	theirs.add(theirs.rollout(id), `{"ordinal":6,"type":"turn"}`+"\n", 0)
	got := fetch(t, p)
	must(t, got.Err)
	equal(t, got.Unregistered, true) // there is no codex on this PATH
	back := read(mine.rollout(got.ID))
	equal(t, headerOf(fileOf("", back)).Base.ID, id)
	equal(t, strings.Contains(back, `{"my":"settings"}`), true)
	equal(t, fetch(t, p).Agent.Name, "")
	equal(t, send(t, p, "codex", AlreadyThere), id)

	mine.add(mine.rollout(got.ID), `{"ordinal":10,"type":"later turn"}`+"\n", 0)
	send(t, p, "codex", Sent)
	equal(t, len(theirs.all("later turn")), 1)
}

func TestWhatComesBackIsData(t *testing.T) {
	p, mine, theirs := newPair(t)
	for _, name := range []string{"memory/MEMORY.md", "notes.jsonl", firstID + "/hooks/x", firstID + "/subagents/.hidden"} {
		theirs.add(theirs.project(name), turn("planted"), 0)
	}
	theirs.add(theirs.project(firstID+".jsonl"), turn("one"), 0)
	theirs.add(theirs.project(firstID+"/subagents/a"), "planted", 0)
	must(t, cmp.Or(os.MkdirAll(mine.project(firstID), 0o700), os.Symlink(mine.dir, mine.project(firstID+"/subagents"))))
	if got := fetch(t, p); got.ID != firstID || got.Err == nil {
		t.Errorf("got %q and %v", got.ID, got.Err)
	}
	must(t, os.RemoveAll(theirs.project(firstID)))

	theirs.add(theirs.project(secondID+".jsonl"), turn("planted"), 0)
	must(t, os.Truncate(theirs.project(secondID+".jsonl"), maxBytes+1))
	if got := fetch(t, p); got.Err == nil || !strings.Contains(got.Err.Error(), "256 MiB") {
		t.Errorf("got %v", got.Err)
	}
	must(t, os.Remove(theirs.project(secondID+".jsonl")))

	// This names the directory there, but codex would take it for one of the directory here.
	text := strings.Replace(rolloutText(firstID, mine.dir, nil), `{`, `{"planted":{"cwd":`+strings.TrimSpace(string(jsonLine(theirs.dir)))+`},`, 1)
	theirs.add(theirs.rollout(firstID), text, 0)
	if got := fetch(t, p); got.ID != "" || got.Err == nil {
		t.Errorf("got %q and %v", got.ID, got.Err)
	}
	equal(t, len(mine.all("planted")), 0)
}

// TestMangledInput damages good lines at random. No name that is let through leaves its folder, and nothing panics.
func TestMangledInput(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	mangle := func(text string) string {
		pieces := []string{"", "..", "/", "/../", " ", "\n", "-", "\x00", `"`, "{", "9999999999999999999", "null"}
		for range random.IntN(3) {
			at := random.IntN(len(text))
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(4), len(text)):]
		}
		return text
	}
	rollout := "2026/01/02/rollout-2026-01-02T03-04-05-" + firstID + ".jsonl"
	passed, rounds := 0, 5000
	if testing.Short() {
		rounds = 500
	}
	for range rounds {
		for _, name := range []string{firstID + ".jsonl", firstID + "/subagents/a/b", rollout} {
			l, ok := parseListed(mangle("1.2 1.2 1.2 3 " + name))
			if ok && (projects{}.allows(l.name) || rollouts{}.allows(l.name)) {
				passed++
				if !filepath.IsLocal(l.name) || filepath.Clean(l.name) != l.name || strings.ContainsAny(l.name, " \n\x00") || l.size < 0 || l.age < 0 {
					t.Fatalf("%+v was let through", l)
				}
			}
		}
		if f := fileOf(rollout, mangle(rolloutText(firstID, "/a", nil))); headerOf(f).ID == firstID {
			if b := bridge([]file{f}, "/b", f); headerOf(b).Cwd != "/b" || !(rollouts{}).allows(b.name) {
				t.Fatalf("%q gave %q", f.data.load(), b.data.load())
			}
		}
	}
	if passed == 0 {
		t.Error("no line was let through")
	}
}
