package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"aid/testscripts/internal/procs"
)

// pushAndPull times one edit each way against rsync, and a push that has to merge.
func pushAndPull(b *bench) []result {
	c := newCheckout(b, b.farMaster(), checkoutFiles)
	folder := c.makeCopy()
	timed(c.rsync())
	timed(c.in("rsync", "-a", "far:synced/", b.Work+"/back/"))
	var push, merge, rsyncOut, pull, rsyncBack samples
	const mine, theirs = "/part0/package0/file0.go", "/part1/package20/file2000.go"
	for i := range 7 {
		addLine(c.dir+mine, i)
		push, rsyncOut = append(push, settled(c.in("dl", "push", "far"))), append(rsyncOut, settled(c.rsync()))

		addLine(folder+theirs, i)
		addLine(b.Remote+"/synced"+theirs, i)
		pull, rsyncBack = append(pull, settled(c.in("dl", "pull", "far"))), append(rsyncBack, settled(c.in("rsync", "-a", "far:synced/", b.Work+"/back/")))

		addLine(c.dir+mine, i)
		addLine(folder+theirs, i)
		merge = append(merge, settled(c.in("dl", "push", "far")))
		timed(c.in("dl", "pull", "far"))
	}
	return []result{
		against("dl push of one edit, against rsync -a", push.median(), rsyncOut.median(), 0.3),
		against("the same, merged with an edit there", merge.median(), rsyncOut.median(), 0),
		against("dl pull of one edit, against rsync -a", pull.median(), rsyncBack.median(), 0.3),
	}
}

// syncOf times how soon dl sync carries an edit each way, and what it costs while there is none.
func syncOf(files int) func(*bench) []result {
	return func(b *bench) []result {
		c := newCheckout(b, b.farMaster(), files)
		folder := c.makeCopy()
		term := b.terminal(c.in("dl", "sync", "far"), "in sync with")
		carry := func(from, to, said string) time.Duration {
			var times samples
			for i := range 5 {
				time.Sleep(3 * time.Second) // each transfer is followed by one that finds nothing
				const file = "/part0/package0/file0.go"
				start := time.Now()
				addLine(from+file, i)
				for want := must(os.ReadFile(from + file)); time.Since(start) < time.Minute; time.Sleep(5 * time.Millisecond) {
					if got, _ := os.ReadFile(to + file); slices.Equal(got, want) { // it is gone for an instant
						break
					}
				}
				times = append(times, time.Since(start))
				must(term.Expect(said))
			}
			return times.median()
		}
		out, back := carry(c.dir, folder, "pushed to"), carry(folder, c.dir, "pulled from")

		time.Sleep(10 * time.Second)
		watchers := slices.DeleteFunc(b.Processes(), func(p procs.Process) bool { return p.Pid != term.Pid() && !slices.Contains(p.Argv(), "watch-files") })
		used := func() (total time.Duration) {
			for _, p := range watchers {
				total += cpuTime(p.Pid)
			}
			return total
		}
		before := used()
		time.Sleep(10 * time.Second)
		return []result{
			within(fmt.Sprintf("dl sync with %d files: from my save to the copy", files), out, 2*time.Second),
			within("the same, from a save there to my checkout", back, 2*time.Second),
			within("CPU time of both its ends while idle, in 10 s", used()-before, 10*time.Millisecond),
		}
	}
}

// makeCopy sends the checkout, and returns the copy's folder. The second send refreshes the index there.
func (c checkout) makeCopy() string {
	c.afterRow(c.wipe)
	c.afterRow(func() { check(os.RemoveAll(filepath.Join(c.Work, "back"))) })
	folder := strings.TrimSpace(string(must(c.in("dl", "far", "--here", "--", "pwd").Output())))
	time.Sleep(time.Second)
	addLine(c.dir+"/part0/package0/file1.go", 0)
	timed(c.here())
	return folder
}

func addLine(file string, n int) {
	check(os.WriteFile(file, fmt.Appendf(must(os.ReadFile(file)), "// %d\n", n), 0o644))
}
