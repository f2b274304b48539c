package daemon

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"
)

// end ends what runs of this folder's session. It needs nothing of the holder, which
// may be frozen or gone. It prints the ids of any survivors.
func end() error {
	_ = os.Remove(notifyFile) // the user needs no notification of this end
	id := sessionID(".")
	survivors, err := host{
		list:     listProcesses,
		hasID:    func(pid int) bool { return hasSessionID(pid, id) },
		isShared: func(pid int) bool { return isFromPane(pid) || isDaemon(pid) },
		kill:     syscall.Kill,
	}.end(readPid(".", holderFile), syscall.Getpgrp())
	for _, p := range survivors {
		fmt.Print(p.pid, " ")
	}
	return err
}

// host is the processes of this machine, as one session sees them.
type host struct {
	list  func() ([]process, error)
	hasID func(pid int) bool
	// isShared reports whether an orphan may serve other work than the session's.
	isShared func(pid int) bool
	kill     func(pid int, signal syscall.Signal) error
}

// end gives a session's processes HUP, and after endGrace KILL. The holder goes at that time or
// sooner. That hangs up the terminal, which is the only way to reach another user's process, such as sudo.
func (h host) end(holder, spared int) (survivors []process, _ error) {
	all, err := h.list()
	if err != nil {
		return nil, err
	}
	f := newFamily(all, holder, spared, h.hasID, h.isShared)
	members := f.find(all)
	h.signal(f.targets(members), syscall.SIGHUP)
	h.signal(f.targets(members), syscall.SIGCONT) // a stopped process cannot act on its signal

	// The tries are counted, since a busy host may take any time over one.
	for begun, kills := time.Now(), 0; len(members) > 0 && kills < maxKills; members = f.find(all) {
		if time.Since(begun) > endGrace {
			kills++
			h.signal(f.targets(members), syscall.SIGKILL)
			h.killHolder(holder)
		}
		time.Sleep(endPoll)
		if all, err = h.list(); err != nil {
			return nil, err
		}
	}
	h.killHolder(holder)
	return members, nil
}

func (h host) killHolder(pid int) {
	if h.hasID(pid) {
		h.signal([]int{pid}, syscall.SIGKILL)
	}
}

func (h host) signal(targets []int, signal syscall.Signal) {
	for _, target := range targets {
		_ = h.kill(target, signal) // the next look finds any that it has missed
	}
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
// holder leads, that is still ours: an id is not reused while it names one. An orphan in another counts unless it is shared.
func newFamily(all []process, holder, spared int, hasID, isShared func(pid int) bool) family {
	f := family{holder: holder, spared: spared, known: map[int]bool{}}
	parents := make(map[int]int, len(all))
	for _, p := range all {
		parents[p.pid] = p.parent
	}
	// The id may skip generations: env -i drops it, and macOS hides it in its own programs, such as a shell.
	descends := func(pid int) bool {
		for steps := len(all); pid > 0 && steps >= 0; pid, steps = parents[pid], steps-1 {
			if hasID(pid) {
				return true
			}
		}
		return false
	}
	for _, p := range all {
		switch {
		case p.group == spared || !hasID(p.pid):
		case p.session == holder:
			f.known[holder] = true
		case descends(p.parent) || p.session != p.pid && descends(p.session):
			// It shares the fate of that process, as a pane does with its tmux server.
		case !isShared(p.pid):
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

// targets reach each member once, and through its group if that is ours, so that it cannot escape by forking.
func (f family) targets(members []process) (targets []int) {
	for _, p := range members {
		if f.known[p.group] && p.group != f.holder {
			targets = append(targets, -p.group)
		} else {
			targets = append(targets, p.pid)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}
