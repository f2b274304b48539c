package daemon

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// end ends what runs of this folder's session: with HUP, and after endGrace with KILL. It
// needs nothing of the holder, which may be frozen or gone. It prints the ids of any survivors.
func end() error {
	id, holder := sessionID("."), readPid(".", holderFile)
	all, err := listProcesses()
	if err != nil {
		return err
	}
	f := newFamily(all, holder, syscall.Getpgrp(), func(pid int) bool { return hasSessionID(pid, id) }, isDaemon)
	members := f.find(all)
	f.signal(members, syscall.SIGHUP)
	f.signal(members, syscall.SIGCONT) // a stopped process cannot act on its signal

	// The tries are counted, since a busy host may take any time over one.
	for begun, kills := time.Now(), 0; len(members) > 0; members = f.find(all) {
		if time.Since(begun) > endGrace {
			if kills++; kills > maxKills {
				return reportSurvivors(members)
			}
			f.signal(members, syscall.SIGKILL)
		}
		time.Sleep(endPoll)
		if all, err = listProcesses(); err != nil {
			return err
		}
	}
	if hasSessionID(holder, id) {
		_ = syscall.Kill(holder, syscall.SIGKILL) // it may have exited with the command
	}
	return nil
}

func reportSurvivors(members []process) error {
	var pids []string
	for _, p := range members {
		pids = append(pids, strconv.Itoa(p.pid))
	}
	_, err := fmt.Fprintln(os.Stdout, strings.Join(pids, " "))
	return err
}

// family is the processes of a session, other than its holder.
type family struct {
	holder int
	// spared is the process group that does the ending, which the session itself may have started.
	spared int
	// known has the ids of members, and keeps them after their end, since that is what identifies an orphan.
	known map[int]bool
}

// newFamily starts from the processes that have the session's id. If one of them is in the Unix session that the
// holder leads, that is still ours: an id is not reused while it names one. An orphan in another counts unless it is a daemon.
func newFamily(all []process, holder, spared int, hasID, isDaemon func(pid int) bool) family {
	f := family{holder: holder, spared: spared, known: map[int]bool{}}
	for _, p := range all {
		switch {
		case p.group == spared || !hasID(p.pid):
		case p.session == holder:
			f.known[holder] = true
		case hasID(p.parent) || p.session != p.pid && hasID(p.session):
			// It shares the fate of that process, as a pane does with its tmux server.
		case !isDaemon(p.pid):
			f.known[p.pid] = true
		}
	}
	return f
}

// find returns the members among all. A process belongs if its parent, its group's leader or its session's leader does.
func (f family) find(all []process) (members []process) {
	for size := -1; size != len(f.known); {
		size, members = len(f.known), nil
		for _, p := range all {
			if p.pid != f.holder && p.group != f.spared && (f.known[p.pid] || f.known[p.parent] || f.known[p.group] || f.known[p.session]) {
				f.known[p.pid] = true
				members = append(members, p)
			}
		}
	}
	return members
}

// signal reaches each member once, and through its group if that is ours, so that it cannot escape by forking.
func (f family) signal(members []process, signal syscall.Signal) {
	var targets []int
	for _, p := range members {
		if f.known[p.group] && p.group != f.holder {
			targets = append(targets, -p.group)
		} else {
			targets = append(targets, p.pid)
		}
	}
	slices.Sort(targets)
	for _, target := range slices.Compact(targets) {
		_ = syscall.Kill(target, signal) // the next look finds any that it has missed
	}
}
