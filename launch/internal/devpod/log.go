package devpod

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// logTail is how many lines of a log are shown when a command fails.
const logTail = 20

// Log says how an engine's log is shown.
type Log struct {
	// Print shows a line for good.
	Print func(line string)
	// Whole prints each line of a build as it comes. Otherwise only the end of a failed one is.
	Whole bool
	// Latest is given each line that is not printed. It may be nil.
	Latest func(line string)
}

// transcript follows the log of one command.
type transcript struct {
	// show is given each line as it comes. It may be nil.
	show func(line string)
	// tail is the last lines. They go back no further than the latest step of the devcontainer file.
	tail []string
	// step names the latest step, such as postCreateCommand. failedStep is set if that has failed.
	step, failedStep string
}

// add takes a line of the command's output.
func (t *transcript) add(output string) {
	for _, line := range messages(output) {
		switch {
		case strings.HasPrefix(line, "running ") && strings.Contains(line, "Commands lifecycle hook: "):
			t.step, t.tail = strings.TrimSuffix(strings.Fields(line)[1], "s"), nil
		case strings.HasPrefix(line, "lifecycle hooks"):
			t.failedStep = t.step
		}
		if t.tail = append(t.tail, line); len(t.tail) > logTail {
			t.tail = t.tail[1:]
		}
		if t.show != nil {
			t.show(line)
		}
	}
}

// messages returns the lines of text in a line of output, which may be JSON or plain.
func messages(output string) []string {
	var entry struct {
		Level, Message, Msg string
		// Outcome marks Devsy's result, which repeats what it has logged.
		Outcome string
	}
	if json.Unmarshal([]byte(output), &entry) == nil {
		output = cmp.Or(entry.Message, entry.Msg, output)
	}
	// Devsy logs the steps of an image's build, such as "#4 RUN make", as debugging.
	isDebugging := entry.Level == "debug" && !strings.HasPrefix(output, "#")
	if isDebugging || entry.Outcome != "" || strings.HasPrefix(output, "tunnel: setup ") {
		return nil
	}
	// Docker's arguments hold a long script of the engine's, and the value of each variable.
	if strings.HasPrefix(output, "running docker command: ") {
		return []string{"running docker"}
	}
	return strings.FieldsFunc(withoutColours(output), func(r rune) bool { return r == '\n' || r == '\r' })
}

func withoutColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`).ReplaceAllString(text, "")
}
