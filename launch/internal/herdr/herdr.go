// Package herdr tells the session manager herdr about one of its panes.
//
// Everything here is best effort: it reports no error, and no call makes its
// caller wait for herdr's answer.
package herdr

import (
	"context"
	"encoding/json"
	"net"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	source = "dl"

	// herdr's limits.
	maxTitle     = 80
	maxArgs      = 64
	maxArgvBytes = 8 << 10

	// sendTime limits connecting and writing, which are instant unless herdr is stuck.
	sendTime = 200 * time.Millisecond
	// herdr refuses a resume line until it has detected the agent, which it tries for 8 s.
	resumeTime, resumePause = 10 * time.Second, 250 * time.Millisecond
)

// Pane is a pane of the herdr that listens on Socket.
type Pane struct{ Socket, ID string }

type request struct {
	ID     string `json:"id"`
	Method string `json:"method"`
	Params params `json:"params"`
}

type params struct {
	PaneID string `json:"pane_id"`
	Source string `json:"source"`
	// Seq orders requests, since each has a connection of its own.
	Seq        int64    `json:"seq,omitempty"`
	Title      string   `json:"title,omitempty"`
	ClearTitle bool     `json:"clear_title,omitempty"`
	Agent      string   `json:"agent,omitempty"`
	ResumeArgv []string `json:"resume_argv,omitempty"`
}

// Label shows title on the pane until unlabel is called.
func (p Pane) Label(title string) (unlabel func()) {
	const method = "pane.report_metadata"
	seq := time.Now().UnixMicro()
	sent := make(chan net.Conn, 1)
	go func() { sent <- p.send(method, params{Title: fitTitle(title), Seq: seq}) }()
	return func() {
		labelled := <-sent
		if labelled == nil {
			return
		}
		defer labelled.Close()
		if conn := p.send(method, params{ClearTitle: true, Seq: max(time.Now().UnixMicro(), seq+1)}); conn != nil {
			conn.Close()
		}
	}
}

func fitTitle(title string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(title, unicode.IsControl), " "))
	if len(runes) > maxTitle {
		runes = append(runes[:maxTitle-1], '…')
	}
	return string(runes)
}

// OfferResume gives herdr the command that brings the agent back after a restart. It
// retries in the background until herdr accepts, resumeTime passes or stop is
// called. It sends nothing if herdr could not type the command into a shell.
func (p Pane) OfferResume(agent string, argv []string) (stop func()) {
	if !typable(argv) {
		return func() {}
	}
	ctx, cancel := context.WithTimeout(context.Background(), resumeTime)
	go func() {
		for ctx.Err() == nil {
			conn := p.send("pane.report_agent_session", params{Agent: agent, ResumeArgv: argv})
			if conn == nil || errorCode(ctx, conn) != "resume_not_accepted" {
				return
			}
			time.Sleep(resumePause)
		}
	}()
	return cancel
}

func typable(argv []string) bool {
	line := strings.Join(argv, " ")
	return len(argv) > 0 && len(argv) <= maxArgs && len(line) <= maxArgvBytes && utf8.ValidString(line) &&
		!strings.ContainsFunc(line, func(r rune) bool { return r == '\'' || unicode.IsControl(r) })
}

// send writes one request, and returns its connection, or nil if it failed.
func (p Pane) send(method string, with params) net.Conn {
	conn, err := net.DialTimeout("unix", p.Socket, sendTime)
	if err != nil {
		return nil
	}
	with.PaneID, with.Source = p.ID, source
	if conn.SetWriteDeadline(time.Now().Add(sendTime)) != nil ||
		json.NewEncoder(conn).Encode(request{ID: source + ":" + method, Method: method, Params: with}) != nil {
		conn.Close()
		return nil
	}
	return conn
}

// errorCode reads the answer and closes conn. It returns "" unless herdr refused.
func errorCode(ctx context.Context, conn net.Conn) string {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var answer struct{ Error struct{ Code string } }
	_ = json.NewDecoder(conn).Decode(&answer) // a missing answer does not count as a refusal
	return answer.Error.Code
}
