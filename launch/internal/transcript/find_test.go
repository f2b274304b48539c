package transcript

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// fakeHost has a wrapper, 10, the agent, 11, and an agent that this one has started, 12.
type fakeHost struct {
	env    map[string]string
	open   []string
	screen string
}

func (*fakeHost) Processes() []int                   { return []int{10, 11, 12} }
func (h *fakeHost) Getenv(_ int, name string) string { return h.env[name] }
func (*fakeHost) Start(int) string                   { return "500" }
func (h *fakeHost) Screen() string                   { return h.screen }

func (h *fakeHost) OpenFiles(pid int) []string {
	if pid != 11 {
		return []string{"/dev/null"}
	}
	return h.open
}

// finderFor returns a check that the agent's latest turn is "OUTCOME TEXT".
func finderFor(t *testing.T, agent, folder string, host Host) (expect func(what, want string)) {
	f, err := NewFinder(*recordOf(agent), folder, host)
	if err != nil {
		t.Fatal(err)
	}
	return func(what, want string) {
		t.Helper()
		turn := Turn{Outcome: NoRecord}
		if c, err := f.Find(); err == nil {
			turn = c.Last()
		}
		if got := strings.TrimSpace(string(turn.Outcome) + " " + turn.Text); got != want {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}
}

func oneTurn(agent, reply string) string {
	var r recording
	r.add(dialects[agent].prompt, "hello", "")
	r.add(dialects[agent].reply, reply, "m")
	return strings.ReplaceAll(r.String(), "2027-", "2001-")
}

func TestFindByPIDFile(t *testing.T) {
	home := t.TempDir() + "/odd [name]*"
	host := &fakeHost{env: map[string]string{"HOME": "/nowhere", "CLAUDE_CONFIG_DIR": home}}
	expect := finderFor(t, "claude", t.TempDir(), host)
	for _, id := range []string{"mine", "stale", "nested"} {
		write(t, home+"/projects/p/"+id+".jsonl", oneTurn("claude", id))
	}
	write(t, home+"/sessions/10.json", `{"sessionId":"stale","procStart":"499"}`)
	expect("another process with that id", "no-record")
	_ = os.Chtimes(write(t, home+"/sessions/10.json", `{"sessionId":"stale"}`), time.Time{}, time.Now().Add(-time.Hour))
	expect("a file from before the session", "no-record")
	write(t, home+"/sessions/11.json", `{"sessionId":"mine","procStart":"500"}`)
	write(t, home+"/sessions/12.json", `{"sessionId":"nested","procStart":"500"}`)
	expect("running", "replied mine")
	host.env = nil
	write(t, home+"/sessions/11.json", `{"sessionId":"cleared"}`)
	expect("cleared and killed", "no-turn")
	write(t, home+"/sessions/11.json", `{"sessionId":"mine","parkedJobId":"1"}`)
	expect("in the background", "no-record")
}

func TestFindByOpenFiles(t *testing.T) {
	home, host := t.TempDir(), &fakeHost{}
	expect := finderFor(t, "codex", t.TempDir(), host)
	id := func(n int) string { return fmt.Sprintf("%036d", n) }
	lock := func(n int) { host.open = append(host.open, write(t, home+"/thread-writer-locks/"+id(n)+".lock", "")) }
	record := func(n int, header, lines string) string {
		text := `{"payload":{` + header + "}}\n" + lines
		write(t, home+"/sessions/2027/01/01/rollout-2027-01-01T00-00-00-"+id(n)+".jsonl", text)
		return text
	}
	const first, later = "the first reply, which is long", "what the parent said after the fork"
	base := record(1, `"source":"cli"`, oneTurn("codex", first))
	expect("a neighbour's", "no-record")
	lock(1)
	expect("its own", "replied "+first)
	lock(2)
	record(2, `"source":{"subagent":{}}`, oneTurn("codex", "a subagent's"))
	expect("with a subagent", "replied "+first)

	record(1, `"source":"cli"`, oneTurn("codex", first)+oneTurn("codex", later))
	lock(3)
	record(3, fmt.Sprintf(`"history_base":{"thread_id":%q,"end_byte_offset":%d}`, id(1), len(base)), "")
	expect("a fork", "replied "+first)
	host.screen = "• what the parent\n  said after the fork"
	expect("back in the parent", "replied "+later)
	host.screen = "a dialog"
	expect("behind a dialog", "replied "+later)
	record(1, `"source":"cli"`, oneTurn("codex", first)+oneTurn("codex", "Done."))
	host.screen = "› hello\n• Done."
	expect("with a short reply", "replied Done.")
	lock(4)
	expect("a new one under the old screen", "no-turn")
	_ = os.Chtimes(host.open[0], time.Time{}, time.Now().Add(time.Hour))
	expect("opened again", "replied Done.")
}

func TestWhatIsRecordedWhileTheAgentRestsIsAnothers(t *testing.T) {
	home := t.TempDir()
	expect := finderFor(t, "claude", t.TempDir(), &fakeHost{env: map[string]string{"CLAUDE_CONFIG_DIR": home}})
	past := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	status := func(id, status string, second int64) {
		write(t, home+"/sessions/11.json", fmt.Sprintf(`{"sessionId":%q,"status":%q,"statusUpdatedAt":%d}`, id, status, past.UnixMilli()+1000*second))
	}
	theirs := strings.ReplaceAll(strings.ReplaceAll(oneTurn("claude", "theirs"), "T00:", "T01:"), `"m"`, `"n"`)
	write(t, home+"/projects/p/one.jsonl", oneTurn("claude", "mine")+theirs)
	write(t, home+"/projects/p/two.jsonl", theirs)
	status("one", "idle", 2)
	expect("idle", "replied mine")
	status("one", "busy", 7200)
	expect("busy", "replied mine")
	status("one", "idle", 7201)
	expect("after a command", "replied mine")
	status("two", "idle", 2)
	expect("in a conversation that it has resumed", "replied theirs")

	expect = finderFor(t, "claude", t.TempDir(), &fakeHost{env: map[string]string{"CLAUDE_CONFIG_DIR": home}})
	write(t, home+"/sessions/11.json", fmt.Sprintf(`{"sessionId":"one","status":"idle","statusUpdatedAt":0,"promptedAt":%d}`, past.UnixMilli()))
	expect("after a turn that left the status as it was", "replied mine")
}

func TestFindByExtension(t *testing.T) {
	folder := t.TempDir()
	expect := finderFor(t, "pi", folder, nil)
	expect("before the start", "no-record")
	var r recording
	r.add(`"id":"1","parentId":null,`+dialects["pi"].prompt, "hello", "")
	r.add(`"id":"2","parentId":"1",`+dialects["pi"].reply, "mine", "")
	r.add(`"id":"3","parentId":"1",`+dialects["pi"].reply, "a neighbour's", "")
	path := write(t, folder+"/record", r.String())
	for leaf, want := range map[string]string{"1": "open", "2": "replied mine", "none": "no-turn"} {
		write(t, folder+"/"+pointerFile, fmt.Sprintf(`{"path":%q,"leaf":%q}`, path, leaf))
		expect("leaf "+leaf, want)
	}
}
