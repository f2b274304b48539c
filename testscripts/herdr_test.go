package testscripts

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// herdr MODE stands in for herdr's socket, and puts the script in its pane p1.
// Each request is a line of herdr.log. The modes are:
//
//	accepts  answers all, but like herdr refuses a resume line at first
//	refuses  answers each request with an error
//	silent   never answers
func cmdHerdr(ts *testscript.TestScript, args []string) {
	mode := args[0]
	socket := filepath.Join(scriptOf(ts).Short, mode+".sock")
	listener, err := net.Listen("unix", socket)
	ts.Check(err)
	log, err := os.OpenFile(ts.MkAbs("herdr.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	ts.Check(err)
	ts.Defer(func() { listener.Close() })
	ts.Setenv("HERDR_SOCKET_PATH", socket)
	ts.Setenv("HERDR_PANE_ID", "p1")

	go func() {
		defer log.Close()
		for early := 2; ; {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			request, _ := bufio.NewReader(conn).ReadString('\n')
			answer := `"result":{}`
			switch {
			case mode == "silent":
				defer conn.Close()
				fmt.Fprint(log, "ignored ", request)
				continue
			case mode == "refuses":
				answer = `"error":{"code":"unknown_method","message":"no"}`
			case strings.Contains(request, "resume_argv") && early > 0:
				answer = `"error":{"code":"resume_not_accepted","message":"no agent yet"}`
				early--
			}
			kind, _, _ := strings.Cut(answer[1:], `"`)
			fmt.Fprint(log, kind, " ", request)
			fmt.Fprintf(conn, "{\"id\":\"1\",%s}\n", answer)
			conn.Close()
		}
	}()
}
