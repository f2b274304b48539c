package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/agents"
)

var epoch = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func recordOf(name string) *agents.Record {
	row, _ := agents.Builtin().Find(name)
	return new(row.RecordFor(nil))
}

// dialect has the fields of an agent's lines as the real one writes them. TEXT stands for a string, and ID for a message's id.
type dialect struct {
	prompt, reply, interrupted, failed string
	// firstPart is the start of a reply that takes two lines.
	firstPart string
	noise     []string
}

var dialects = map[string]dialect{
	"claude": {
		prompt:      `"type":"user","isSidechain":false,"message":{"content":TEXT}`,
		firstPart:   `"type":"assistant","message":{"id":ID,"stop_reason":null,"content":[{"type":"text","text":TEXT}]}`,
		reply:       `"type":"assistant","message":{"id":ID,"stop_reason":"end_turn","content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":TEXT}]}`,
		interrupted: `"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user]"}]}`,
		failed:      `"type":"assistant","isApiErrorMessage":true,"message":{"model":"<synthetic>","stop_reason":"stop_sequence","content":[{"type":"text","text":TEXT}]}`,
		noise: []string{
			`"type":"assistant","message":{"id":"tool","stop_reason":"tool_use","content":[{"type":"text","text":TEXT}]}`,
			`"type":"assistant","isSidechain":true,"message":{"id":"sub","stop_reason":"end_turn","content":[{"type":"text","text":TEXT}]}`,
			`"type":"user","message":{"content":[{"type":"tool_result","content":[{"type":"text","text":TEXT}]}]}`,
			`"type":"user","isCompactSummary":true,"message":{"content":TEXT}`,
			`"type":"user","message":{"content":"<command-name>/compact</command-name>"}`,
			`"type":"api-request-blob","message":{"content":[{"type":"text","text":TEXT}]}`,
		},
	},
	"codex": {
		prompt:      `"payload":{"type":"item_completed","item":{"type":"UserMessage","content":[{"type":"text","text":TEXT}]}}`,
		reply:       `"payload":{"type":"task_complete","last_agent_message":TEXT}`,
		interrupted: `"payload":{"type":"turn_aborted"}`,
		failed:      `"payload":{"type":"task_complete","last_agent_message":null,"error":{"message":TEXT}}`,
		noise: []string{
			`"payload":{"type":"item_completed","item":{"type":"AgentMessage","content":[{"type":"Text","text":TEXT}]}}`,
			`"payload":{"type":"message","role":"user","content":[{"type":"input_text","text":TEXT}]}`,
		},
	},
	"pi": {
		prompt:      `"message":{"role":"user","content":[{"type":"text","text":TEXT}]}`,
		reply:       `"message":{"role":"assistant","stopReason":"stop","content":[{"type":"text","text":TEXT}]}`,
		interrupted: `"message":{"role":"assistant","stopReason":"aborted","content":[{"type":"text","text":TEXT}]}`,
		failed:      `"message":{"role":"assistant","stopReason":"error","content":[],"errorMessage":TEXT}`,
		noise: []string{
			`"message":{"role":"assistant","stopReason":"toolUse","content":[{"type":"text","text":TEXT}]}`,
			`"message":{"role":"toolResult","content":[{"type":"text","text":TEXT}]}`,
		},
	},
}

// recording is a record that a test writes, one line a second.
type recording struct {
	bytes.Buffer
	lines int
}

func (r *recording) now() time.Time { return epoch.Add(time.Duration(r.lines) * time.Second) }

func (r *recording) add(fields, text, id string) {
	quoted, _ := json.Marshal(text)
	fields = strings.NewReplacer("TEXT", string(quoted), "ID", `"`+id+`"`).Replace(fields)
	fmt.Fprintf(r, `{"timestamp":%q,%s}`+"\n", r.now().Format(time.RFC3339), fields)
	r.lines++
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantTurn(t *testing.T, what string, got, want Turn) {
	t.Helper()
	if got.Outcome != want.Outcome || got.Text != want.Text {
		t.Errorf("%s: got %s %.80q, want %s %.80q", what, got.Outcome, got.Text, want.Outcome, want.Text)
	}
}

func randomText(rng *rand.Rand) string {
	pieces := []string{"word", " ", "\n", "\r\n", "\t", `"`, `\`, "\x1b[31m", "\x00", "é😀", "```", `{"type":"user"}`, strings.Repeat("long ", 5000)}
	text := "x"
	for range rng.IntN(8) {
		text += pieces[rng.IntN(len(pieces))]
	}
	return text
}

// TestTurnsAtRandom plays conversations whose prompts repeat, with a last line that is half written.
func TestTurnsAtRandom(t *testing.T) {
	for name, d := range dialects {
		for seed := range uint64(40) {
			rng, what := rand.New(rand.NewPCG(seed, 0)), fmt.Sprint(name, " seed ", seed)
			var (
				r       recording
				prompts []Prompt
				turns   []Turn
				whole   string
			)
			noise := func() {
				for range rng.IntN(3) {
					r.add(d.noise[rng.IntN(len(d.noise))], randomText(rng), "")
				}
			}
			last := Turn{Outcome: NoTurn}
			for i := range rng.IntN(6) {
				p := Prompt{Text: []string{"ok", "look", "a\tb"}[rng.IntN(3)], After: r.now(), Queued: true}
				noise()
				r.add(d.prompt, strings.ReplaceAll(p.Text, "\t", "    ")+" ", "")
				noise()
				switch text, id := randomText(rng), fmt.Sprint("m", i); rng.IntN(4) {
				case 0:
					r.add(d.interrupted, text, id)
					last = Turn{Outcome: Interrupted}
				case 1:
					r.add(d.failed, text, id)
					last = Turn{Outcome: Failed, Text: text}
				default:
					if whole = text; d.firstPart != "" && rng.IntN(2) == 0 {
						r.add(d.firstPart, "First. ", id)
						whole = "First. " + text
					}
					r.add(d.reply, text, id)
					last = Turn{Outcome: Replied, Text: whole}
				}
				prompts, turns = append(prompts, p), append(turns, last)
			}
			noise()
			if rng.IntN(3) == 0 {
				prompts, turns = append(prompts, Prompt{Text: "ok", After: r.now()}), append(turns, Turn{Outcome: Open})
				r.add(d.prompt, "ok", "")
				last = Turn{Outcome: Open, Text: whole}
			}
			prompts, turns = append(prompts, Prompt{Text: "ok", After: r.now()}), append(turns, Turn{Outcome: NoTurn})
			before := r.Len()
			r.add(d.reply, "half written", "half")
			r.Truncate(before + rng.IntN(r.Len()-before))

			c := Conversation{rules: recordOf(name), path: write(t, t.TempDir()+"/record", r.String())}.Grown()
			wantTurn(t, what, c.Last(), last)
			for i, p := range prompts {
				wantTurn(t, fmt.Sprint(what, " prompt ", i), c.TurnOf(p, true), turns[i])
			}
		}
	}
}

// played is a conversation of pi's. A step is ">prompt", "<reply" or "!error".
func played(t *testing.T, steps string) Conversation {
	var r recording
	d := dialects["pi"]
	for step := range strings.FieldsSeq(steps) {
		r.add(map[byte]string{'>': d.prompt, '<': d.reply, '!': d.failed}[step[0]], step[1:], "")
	}
	return Conversation{rules: recordOf("pi"), path: write(t, t.TempDir()+"/record", r.String())}.Grown()
}

func TestTurnOf(t *testing.T) {
	queued := Prompt{Text: "ok", After: epoch.Add(time.Second), Queued: true}
	second, direct := queued, queued
	second.Ahead, direct.Queued = 1, false
	overtaken := direct
	overtaken.Next = direct.After
	for _, c := range []struct {
		steps  string
		prompt Prompt
		atRest bool
		want   Turn
	}{
		{">ok <old", queued, true, Turn{Outcome: NoTurn}},
		{">ok <old >look <other", queued, false, Turn{Outcome: NoTurn}},
		{">ok <old >look <other >ok <mine", queued, true, Turn{Outcome: Replied, Text: "mine"}},
		{">a <old >ok <first >ok <mine", second, true, Turn{Outcome: Replied, Text: "mine"}},
		{">a >ok >b <joint", queued, true, Turn{Outcome: Replied, Text: "joint"}},
		{">a <old >b,ok <joint", queued, true, Turn{Outcome: Replied, Text: "joint"}},
		{">a >ok !busy", queued, false, Turn{Outcome: Open}},
		{">a >ok !busy <retried", queued, true, Turn{Outcome: Replied, Text: "retried"}},
		{">a >ok <mine >b", queued, false, Turn{Outcome: Replied, Text: "mine"}},
		{"<old >expanded <mine", direct, true, Turn{Outcome: Replied, Text: "mine"}},
		{"<old >another <theirs", overtaken, true, Turn{Outcome: NoTurn}},
		{"<old >ok <", direct, true, Turn{Outcome: Silent}},
	} {
		wantTurn(t, c.steps, played(t, c.steps).TurnOf(c.prompt, c.atRest), c.want)
	}
}

func TestTurnOfKeepsToItsBranch(t *testing.T) {
	var r recording
	d := dialects["claude"]
	for _, line := range [][4]string{
		{"1", "0", d.prompt, "ok"}, {"2", "0", d.prompt, "look"}, {"3", "2", d.reply, "theirs"}, {"4", "3", d.prompt, "more"},
		{"5", "", `"type":"system"`}, {"6", "5", d.reply, "mine, after compacting"}, {"7", "4", d.reply, "theirs"},
	} {
		r.add(fmt.Sprintf(`"uuid":%q,"parentUuid":%q,%s`, line[0], line[1], line[2]), line[3], line[0])
	}
	c := Conversation{rules: recordOf("claude"), path: write(t, t.TempDir()+"/record", r.String())}.Grown()
	wantTurn(t, "shared", c.TurnOf(Prompt{Text: "ok", After: epoch}, true), Turn{Outcome: Replied, Text: "mine, after compacting"})
}

func TestARestEndsWhenTheAgentIsSeenToWork(t *testing.T) {
	c := played(t, ">a <old >b <new")
	c.rest = &rest{from: epoch.Add(time.Second)}
	wantTurn(t, "before the rest", c.Woken(epoch).Last(), Turn{Outcome: Replied, Text: "old"})
	wantTurn(t, "after it", c.Woken(epoch.Add(2*time.Second)).Last(), Turn{Outcome: Replied, Text: "new"})
}

func TestATurnWithNoTextHidesAReplyOnlyIfItWasPrompted(t *testing.T) {
	wantTurn(t, "prompted", played(t, ">a <old >b <").Last(), Turn{Outcome: Silent})
	wantTurn(t, "a command", played(t, ">a <old <").Last(), Turn{Outcome: Replied, Text: "old"})
}

func TestLinesBackwardAtRandom(t *testing.T) {
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 1))
		text := make([]byte, rng.IntN(60))
		for i := range text {
			text[i] = "abc\n"[rng.IntN(4)]
		}
		limit := rng.IntN(12)
		want := strings.Split(string(text), "\n")
		want = slices.DeleteFunc(want[:len(want)-1], func(line string) bool { return len(line) > limit })
		slices.Reverse(want)
		var got []string
		for line, err := range linesBackward(bytes.NewReader(text), int64(len(text)), 1+rng.Int64N(9), int64(limit)) {
			if got = append(got, string(line)); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("seed %d: %q gave %q, want %q", seed, text, got, want)
		}
	}
}

// endless is a file of lines of 100 bytes, which counts how much of it is read.
type endless struct{ read int }

var _ io.ReaderAt = (*endless)(nil)

func (e *endless) ReadAt(p []byte, offset int64) (int, error) {
	for i := range p {
		if p[i] = 'x'; (offset+int64(i))%100 == 99 {
			p[i] = '\n'
		}
	}
	e.read += len(p)
	return len(p), nil
}

func TestOnlyTheEndOfALargeRecordIsRead(t *testing.T) {
	var file endless
	for range linesBackward(&file, 900<<20, chunkSize, maxLine) {
		break
	}
	if file.read == 0 || file.read > 2*chunkSize {
		t.Errorf("read %d bytes", file.read)
	}
}
