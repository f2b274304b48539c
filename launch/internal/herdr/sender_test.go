package herdr

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aid/agents"
)

// listen returns a sender whose requests get the given answers in turn, and a way
// to take the requests so far. An empty answer hangs up.
func listen(t *testing.T, answers ...string) (_ *sender, take func() string) {
	dir, err := os.MkdirTemp("/tmp", "dl") // a test's own folder is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	socket := filepath.Join(dir, "s")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = listener.Close(), os.RemoveAll(dir) })
	requests := make(chan request, 100)
	go func() {
		for answers := slices.Concat(answers, slices.Repeat([]string{"{}"}, 100)); ; answers = answers[1:] {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			var r request
			_ = json.NewDecoder(conn).Decode(&r) // an empty request fails the test
			requests <- r
			fmt.Fprint(conn, answers[0])
			conn.Close()
		}
	}()
	var seq int64
	return &sender{pane: Pane{socket: socket, id: "p", Hint: "pi"}}, func() string {
		var calls []string
		for len(requests) > 0 {
			r := <-requests
			if r.Params.Seq <= seq {
				t.Errorf("%s has seq %d, after %d", r.Method, r.Params.Seq, seq)
			}
			seq, calls = r.Params.Seq, append(calls, strings.TrimSuffix(strings.TrimPrefix(r.Method, "pane.")+":"+string(r.Params.State), ":"))
		}
		return strings.Join(calls, " ")
	}
}

func TestSender(t *testing.T) {
	const refusal = `{"error":{"code":"%s"}}`
	for _, tc := range []struct {
		name    string
		answers []string
		states  []agents.Activity
		want    string
	}{
		{
			"only changes are sent, each with the resume line after it", nil, []agents.Activity{"", "", "idle", "idle", "", ""},
			"report_agent_session report_agent:idle report_agent_session clear_agent_authority report_agent_session",
		},
		{
			"a report with no answer is sent again", []string{""}, []agents.Activity{"idle", "idle", "idle"},
			"report_agent:idle report_agent_session report_agent:idle report_agent_session",
		},
		{
			"a refusal is final", []string{fmt.Sprintf(refusal, "no"), fmt.Sprintf(refusal, "no")}, []agents.Activity{"idle", "idle"},
			"report_agent:idle report_agent_session",
		},
		{
			"but for a resume line that came too soon", []string{fmt.Sprintf(refusal, "resume_not_accepted")}, []agents.Activity{"", "", ""},
			"report_agent_session report_agent_session",
		},
	} {
		s, take := listen(t, tc.answers...)
		for _, state := range tc.states {
			s.setState(context.Background(), state)
			s.offerResume(context.Background(), []string{"aid", "box"})
		}
		if got := take(); got != tc.want {
			t.Errorf("%s:\n got %s\nwant %s", tc.name, got, tc.want)
		}
	}
}
