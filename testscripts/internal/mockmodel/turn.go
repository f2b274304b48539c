package mockmodel

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// turn is what an agent asks of the model, in terms common to both APIs. It is
// also a line of the log.
type turn struct {
	API   string `json:"api"`
	Model string `json:"model"`
	// Turns counts the prompts of the conversation so far.
	Turns int `json:"turns"`
	// Prompt is the latest of them, and Images counts the images that came with it.
	Prompt string `json:"prompt"`
	Images int    `json:"images"`
	// Result is the output of a tool, if that is what the agent has come back with.
	Result *string `json:"result,omitempty"`

	// aside marks a request that the agent makes for itself, such as for a title.
	aside bool
}

// hear takes in the user's next message.
func (t *turn) hear(message content) {
	t.Result = nil
	if typed := message.typed(); len(typed) > 0 {
		t.Turns++
		t.Prompt, t.Images = typed[len(typed)-1], message.images()
	}
}

// reply is the model's answer. One of text, run, write and refused is set.
type reply struct {
	// text is sent piece by piece, with a pause between two pieces.
	text  []string
	pause time.Duration
	// run is a shell command, and write the path of a file to write.
	run, write string
	// ask makes the call one that needs approval, where the model has a say in that.
	ask bool
	// refused makes the request fail with an error of the API.
	refused bool
}

// written is what a WRITE puts in its file.
const written = "written by the mock"

var keyword = regexp.MustCompile(`\b(?:RUN (.+)|WRITE (\S+)|SLOW (\d{1,6})|LONG (\d{1,6})|LINK\b|REFUSE\b)`)

// reply obeys the first keyword in the prompt:
//
//	RUN cmd      call the shell tool, then say "TOOL-DONE: output"
//	WRITE /path  write that file, then say the same
//	SLOW n       send a tick a second, n times, then "SLOW-DONE"
//	LONG n       send n lines at once, then "LONG-DONE"
//	LINK         send two links, then "LINK-DONE"
//	REFUSE       fail with status 400 and "MOCK-REFUSED"
//
// ASK before RUN or WRITE asks to leave the sandbox. With no keyword the answer
// is "MOCK-OK" and a description of the prompt.
func (t turn) reply() reply {
	match := keyword.FindStringSubmatch(t.Prompt)
	switch {
	case t.aside:
		return say(`{"title":"Mock task"}`)
	case t.Result != nil:
		return say("TOOL-DONE: %.300s", *t.Result)
	case match == nil:
		return say("MOCK-OK turns=%d chars=%d lines=%d images=%d: '%.60s'",
			t.Turns, utf8.RuneCountInString(t.Prompt), strings.Count(t.Prompt, "\n")+1, t.Images, t.Prompt)
	}
	switch run, write, slow, long := match[1], match[2], match[3], match[4]; {
	case run != "" || write != "":
		return reply{run: run, write: write, ask: strings.Contains(t.Prompt, "ASK "+match[0])}
	case match[0] == "REFUSE":
		return reply{refused: true}
	case slow != "":
		return reply{text: append(numbered("tick %d\n\n", slow), "SLOW-DONE"), pause: time.Second}
	case long != "":
		return reply{text: append(numbered("line %d of a long answer\n\n", long), "LONG-DONE")}
	}
	return say("See [the docs](https://example.invalid/docs) and http://localhost:3000/ LINK-DONE")
}

func say(format string, args ...any) reply {
	return reply{text: []string{fmt.Sprintf(format, args...)}}
}

func numbered(format, count string) []string {
	n, _ := strconv.Atoi(count) // keyword matches only a few digits
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i)
	}
	return lines
}

// content is the body of a message. Both APIs take a string or a list of blocks.
type content []block

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Content is the output in a block of type tool_result.
	Content content `json:"content"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) String() string {
	var texts []string
	for _, b := range c {
		texts = append(texts, b.Text)
	}
	return strings.Join(texts, " ")
}

// injected are the starts of the blocks that agents add in the user's name.
var injected = []string{"<system-reminder", "<environment_context", "<turn_aborted", "# AGENTS.md", "[Image: source:"}

// typed returns the texts that the user wrote.
func (c content) typed() []string {
	var texts []string
	for _, b := range c {
		text := strings.TrimSpace(b.Text)
		if text != "" && !slices.ContainsFunc(injected, func(start string) bool { return strings.HasPrefix(text, start) }) {
			texts = append(texts, b.Text)
		}
	}
	return texts
}

func (c content) images() int {
	n := 0
	for _, b := range c {
		if b.Type == "image" || b.Type == "input_image" {
			n++
		}
	}
	return n
}
