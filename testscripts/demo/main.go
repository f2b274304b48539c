// Demo runs the real aid and dl over a throw-away SSH hop on loopback, and shows
// what a session manager would read. It fails if that is not the agent's id.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

func main() {
	log.SetFlags(0)
	aid := flag.String("aid", "", "run the aid at this `path`, with no dl on PATH")
	flag.Parse()
	err := sandbox.With(sandbox.InProcess, func(s *sandbox.Sandbox) error {
		if *aid == "" {
			return demo(s, "aid")
		}
		s.Env = append(s.Env, "PATH="+s.Dir+"/system")
		return demo(s, *aid)
	})
	if err != nil {
		log.Fatal("demo: ", err)
	}
}

func demo(s *sandbox.Sandbox, aid string) error {
	if err := errors.Join(s.InstallAgent("claude"), s.Ordinary()); err != nil {
		return err
	}
	s.Env = append(s.Env, "HERDR_AGENT=stale")
	fmt.Print("box is an SSH server on loopback, and its claude is a stand-in.\n\n",
		"$ HERDR_AGENT=stale aid box --claude fix the login test\n\n")
	pane, err := terminal.Start(s.Command(aid, "box", "--claude", "fix", "the", "login", "test"))
	if err != nil {
		return err
	}
	defer pane.Close()
	agent, err := pane.Expect(`args (.*)\r\n.*\npid (\d+)\r\ntty true\r\nready`)
	if err != nil {
		return err
	}
	show("claude on box was given", agent[1])
	agentPid, _ := strconv.Atoi(agent[2])
	if err := watch(s, pane.Pid(), agentPid); err != nil {
		return err
	}

	if err := pane.Type("exit 7\r"); err != nil {
		return err
	}
	status, err := pane.Wait()
	show("claude exits with 7, dl with", strconv.Itoa(status))
	if err == nil && status != 7 {
		err = errors.New("the exit status was lost")
	}
	return err
}

// watch reads the environments from outside while the agent runs, as herdr does.
func watch(s *sandbox.Sandbox, panePid, agentPid int) error {
	pane, _ := procs.Find(panePid)
	agent, _ := procs.Find(agentPid)
	seen, err := s.Probe(panePid)
	if err != nil {
		return err
	}
	show(fmt.Sprintf("process %d (claude, box) has", agent.Pid), hints(agent))
	show(fmt.Sprintf("process %d (%s, here) has", pane.Pid, pane.Name), hints(pane))
	show("a session manager sees", seen)
	if want := "HERDR_AGENT=claude"; seen != "claude" || hints(pane) != want || hints(agent) != want {
		return errors.New("the agent is not named on both sides")
	}
	return nil
}

func hints(p procs.Process) string {
	return strings.Join(slices.DeleteFunc(p.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "HERDR_AGENT=")
	}), " ")
}

func show(what, value string) { fmt.Printf("  %-38s %s\n", what, value) }
