package daemon

import (
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
)

func TestFamily(t *testing.T) {
	const holder, ender = 10, 90
	for _, c := range []struct {
		name                  string
		all                   []process
		withID, daemons, want []int
	}{
		{"the command, though it has cleared its variables", []process{{10, 1, 10, 10}, {11, 10, 11, 10}, {50, 1, 50, 50}}, []int{10}, nil, []int{11}},
		{"a descendant in another session", []process{{13, 12, 13, 12}, {12, 11, 12, 12}, {11, 10, 11, 10}}, []int{11}, []int{12}, []int{13, 12, 11}},
		{"jobs that have outlived the holder", []process{{12, 1, 12, 10}, {13, 1, 13, 10}}, []int{12}, nil, []int{12, 13}},
		{"an orphan job in another session, but no daemon", []process{{12, 1, 12, 12}, {13, 1, 13, 13}}, []int{12, 13}, []int{13}, []int{12}},
		{"nothing in a daemon's pane", []process{{12, 1, 12, 12}, {13, 12, 13, 13}, {14, 1, 14, 13}}, []int{12, 13, 14}, []int{12}, nil},
		{"nor if the pane's shell hides its variables", []process{{12, 1, 12, 12}, {13, 12, 13, 13}, {14, 13, 14, 13}, {15, 1, 15, 13}}, []int{12, 14, 15}, []int{12}, nil},
		{"no stranger that has the holder's pid", []process{{10, 1, 10, 10}, {11, 10, 11, 10}}, nil, nil, nil},
		{"not the script that ends it from inside", []process{{11, 10, 11, 10}, {90, 11, 90, 10}, {91, 90, 90, 10}}, []int{11, 90, 91}, nil, []int{11}},
	} {
		among := func(pids []int) func(int) bool { return func(pid int) bool { return slices.Contains(pids, pid) } }
		var got []int
		for _, p := range newFamily(c.all, holder, ender, among(c.withID), among(c.daemons)).find(c.all) {
			got = append(got, p.pid)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

// sudo takes no signal from the user, but ends when the holder's exit hangs up its terminal.
func TestEndHangsUpOnAnotherUsersProcess(t *testing.T) {
	holder, sudo, daemon := process{10, 1, 10, 10}, process{11, 10, 11, 10}, process{12, 11, 12, 12}
	for _, c := range []struct{ all, survivors []process }{
		{[]process{holder, sudo}, nil},
		{[]process{holder, sudo, daemon}, []process{daemon}},
	} {
		synctest.Test(t, func(t *testing.T) {
			all := c.all
			survivors, err := host{
				list:  func() ([]process, error) { return all, nil },
				hasID: func(pid int) bool { return pid == holder.pid && slices.Contains(all, holder) },
				kill: func(pid int, signal syscall.Signal) error {
					if pid != holder.pid || signal != syscall.SIGKILL {
						return syscall.EPERM
					}
					all = c.survivors
					return nil
				},
			}.end(holder.pid, 90)
			if err != nil || !slices.Equal(survivors, c.survivors) {
				t.Errorf("of %v, there survive %v, %v; want %v", c.all, survivors, err, c.survivors)
			}
		})
	}
}
