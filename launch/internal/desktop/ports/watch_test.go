package ports

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aid/sshhop"
)

// followed runs table.follow on the reports that the result is called with. The first is the baseline.
func followed(t *testing.T, table *Table) (report func(lines ...string), drop func()) {
	output, watcher := io.Pipe()
	go func() { _ = table.follow(t.Context(), output) }()
	drop = func() {
		_ = watcher.Close()
		synctest.Wait()
	}
	t.Cleanup(drop)
	return func(lines ...string) {
		fmt.Fprintf(watcher, "%s\n.\n", strings.Join(lines, "\n"))
		synctest.Wait()
	}, drop
}

func socket(port uint16, id int) string { return fmt.Sprintf("proc 00000000:%04X %d", port, id) }

func TestWatchForwardsOnlyWhatIsNew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, hop := newFakeTable()
		report, drop := followed(t, table)
		ports := freePorts(2)
		old, fresh := ports[0], ports[1]
		report(socket(old, 1))
		report(socket(old, 1), socket(fresh, 2), socket(fresh, 3))
		hop.want(t, same(fresh))
		report(socket(old, 4)) // one has closed, and the other was restarted
		hop.want(t, same(old))
		report(socket(old, 5))
		time.Sleep(settleTime)
		synctest.Wait()
		hop.want(t, same(old))
		drop()
		hop.want(t)
		if len(hop.notes) > 0 {
			t.Errorf("notes: %q", hop.notes)
		}
	})
}

func TestWatchNotesASkippedPortOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, hop := newFakeTable()
		port := freePorts(1)[0]
		listen(t, "127.0.0.1", port)
		for range 2 { // across a reconnect
			report, drop := followed(t, table)
			report()
			time.Sleep(handOverTime)
			for id := range 3 {
				report(socket(80, 9), socket(port, id))
			}
			hop.want(t)
			drop()
		}
		want := []string{"port 80 is not forwarded: it is below 1024", fmt.Sprintf("port %d is not forwarded: it is taken on this machine", port)}
		if !slices.Equal(hop.notes, want) {
			t.Errorf("the notes are %q, want %q", hop.notes, want)
		}
	})
}

func TestWatchBoundsAFloodOfPorts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, hop := newFakeTable()
		report, _ := followed(t, table)
		ports := freePorts(100)
		var sockets []string
		for _, port := range ports {
			sockets = append(sockets, socket(port, 1))
		}
		report()
		report(sockets...)
		if forwards := len(hop.specs("127.")); forwards != MaxForwards || len(hop.notes) != maxSkipNotes {
			t.Errorf("%d forwards and %d notes", forwards, len(hop.notes))
		}
		report(sockets[99]) // there is room now
		hop.want(t, same(ports[99]))
	})
}

// Over a shared loopback, a server that closes at once leaves its port to the forward,
// which the watcher then reports.
func TestWatchDoesNotFollowItsOwnForward(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, hop := newFakeTable()
		report, _ := followed(t, table)
		port := freePorts(1)[0]
		report()
		report(socket(port, 1))
		starts := hop.starts
		report(socket(port, 2))
		hop.want(t)
		time.Sleep(settleTime / 2)
		report()
		time.Sleep(time.Minute)
		if hop.starts != starts {
			t.Error("the port was forwarded again")
		}
	})
}

func TestWatchEndsAtEndlessOutput(t *testing.T) {
	table, _ := newFakeTable()
	if err := table.follow(context.Background(), strings.NewReader(strings.Repeat("x", 1<<20))); err == nil {
		t.Error("a line of 1 MiB was accepted")
	}
}

func TestWatchSaysWhenListenersCannotBeListed(t *testing.T) {
	hop, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, sshhop.Options{Environ: []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	defer hop.Close()
	table, _ := newFakeTable()
	err = table.Watch(t.Context(), func(ctx context.Context, cmd sshhop.Command, streams sshhop.Streams) (*sshhop.Process, error) {
		cmd.Argv[2] = strings.NewReplacer("/proc/", "/missing/", "lsof", "missing").Replace(cmd.Argv[2])
		cmd.Dirs = []string{t.TempDir()}
		return hop.Start(ctx, cmd, streams)
	})
	if !errors.Is(err, errCannotList) {
		t.Errorf("got %v", err)
	}
}

// An earlier attach from this machine has the session's ports for a moment longer.
func TestWatchWaitsForAPortThatIsHandedOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, hop := newFakeTable()
		ports := freePorts(2)
		earlier := listen(t, "127.0.0.1", ports[0])
		listen(t, "127.0.0.1", ports[1])
		report, _ := followed(t, table)
		report()
		report(socket(ports[0], 1), socket(ports[1], 2))
		time.Sleep(time.Second)
		synctest.Wait()
		_ = earlier.Close()
		time.Sleep(time.Minute)
		hop.want(t, same(ports[0]))
		if len(hop.notes) != 1 || !strings.Contains(hop.notes[0], fmt.Sprint(ports[1])) {
			t.Errorf("the notes are %q, want one for port %d", hop.notes, ports[1])
		}
	})
}
