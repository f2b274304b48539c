package devpod

import (
	"fmt"
	"slices"
	"testing"
)

func TestTranscript(t *testing.T) {
	var shown []string
	log := transcript{show: func(line string) { shown = append(shown, line) }}
	for _, line := range []string{
		`{"level":"debug","msg":"up --workspace-info H4sI"}`,
		`{"level":"debug","msg":"#4 RUN make"}`,
		`{"level":"info","message":"running docker command: command=docker, args=run -e TOKEN=secret -c echo\ntrap"}`,
		`{"level":"info","msg":"running onCreateCommands lifecycle hook: a make"}`,
		`{"level":"info","msg":"10%\r\u001b[32m100%\u001b[0m"}`,
		`not JSON`,
		`{"outcome":"error","message":"said twice"}`,
	} {
		log.add(line)
	}
	want := []string{"#4 RUN make", "running docker", "running onCreateCommands lifecycle hook: a make", "10%", "100%", "not JSON"}
	if !slices.Equal(shown, want) || !slices.Equal(log.tail, want[2:]) || log.failedStep != "" {
		t.Errorf("shown %q, tail %q, failed step %q", shown, log.tail, log.failedStep)
	}

	for i := range 100 {
		log.add(fmt.Sprint(i))
	}
	log.add(`{"level":"fatal","message":"exit status 1\nlifecycle hooks pre-attach: failed to run: make"}`)
	if len(log.tail) != logTail || log.failedStep != "onCreateCommand" {
		t.Errorf("tail %q, failed step %q", log.tail, log.failedStep)
	}
}
