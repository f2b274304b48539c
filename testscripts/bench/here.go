package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// sendCheckout times --here against rsync and git, and then again with ten times the files.
func sendCheckout(b *bench) []result {
	const files = 20_000
	b.Link.Delay(50 * time.Millisecond)
	ssh := "ssh -F " + b.SSHConfig + " " + b.master("far")
	timed(b.Command("dl", "far", "--", "true"))
	small, large := newCheckout(b, ssh, files).measure(5, 15), newCheckout(b, ssh, 10*files).measure(3, 5)
	return []result{
		against("--here again with one edit, against rsync -a", small.again, small.rsync, 0.8),
		against("--here the first time, against git push", small.first, small.push, 1.2),
		against("the same, against a git push that also checks out", small.first, small.pushFiles, 0),
		growth("--here again at ten times the files, against commit and push", large.again, small.again, large.pushAgain, small.pushAgain),
		growth("--here the first time at ten times the files, against git push", large.first, small.first, large.push, small.push),
		growth("the same, against a git push that also checks out", large.first, small.first, large.pushFiles, small.pushFiles),
	}
}

// growth compares by what factor two times grow.
func growth(work string, ours, oursBefore, peer, peerBefore time.Duration) result {
	a, b := float64(ours)/float64(oursBefore), float64(peer)/float64(peerBefore)
	return result{
		work: work, ours: fmt.Sprintf("%.1fx", a), peer: fmt.Sprintf("%.1fx", b),
		ratio: fmt.Sprintf("%.3gx", a/b), target: "<= 1x", missed: a > b,
	}
}

// checkout is a packed repository with one commit, of files of about 1 KB in folders of 100.
type checkout struct {
	*bench
	dir, ssh string
}

func newCheckout(b *bench, ssh string, files int) checkout {
	c := checkout{b, fmt.Sprintf("%s/checkout-%d", b.Work, files), ssh}
	b.afterRow(func() { check(os.RemoveAll(c.dir)) })
	random := rand.New(rand.NewPCG(1, 1))
	for i := range files {
		folder := fmt.Sprintf("%s/part%d/package%d", c.dir, i/2000, i/100)
		check(os.MkdirAll(folder, 0o755))
		var text strings.Builder
		for range 25 {
			fmt.Fprintf(&text, "func name%d() int { return %d }\n", random.Uint32(), random.IntN(1000))
		}
		check(os.WriteFile(fmt.Sprintf("%s/file%d.go", folder, i), []byte(text.String()), 0o644))
	}
	time.Sleep(time.Second) // or git would not trust the files' times
	timed(c.sh(`git init -q -b main && git config user.name dev && git config user.email dev@example.com &&
		git config gc.auto 0 && git add . && git commit -qm first && git gc -q`))
	return c
}

func (c checkout) sh(script string) *exec.Cmd { return c.in("sh", "-c", script) }

func (c checkout) in(name string, args ...string) *exec.Cmd {
	cmd := c.Command(name, args...)
	cmd.Dir, cmd.Env = c.dir, append(cmd.Env, "GIT_SSH_COMMAND="+c.ssh, "RSYNC_RSH="+c.ssh)
	return cmd
}

// sendTimes are medians.
type sendTimes struct{ first, push, pushFiles, again, rsync, pushAgain time.Duration }

func (c checkout) measure(firsts, repeats int) sendTimes {
	var first, push, pushFiles, again, rsync, pushAgain samples
	// Each run starts with nothing left to write from the one before.
	run := func(to *samples, cmd *exec.Cmd) {
		syscall.Sync()
		time.Sleep(500 * time.Millisecond)
		*to = append(*to, timed(cmd))
	}
	here := func() *exec.Cmd { return c.in("dl", "far", "--here", "--", "true") }
	wipe := func() { timed(c.sh(`cd "$REMOTE" && rm -rf bare files synced .local/share/dl/copies.v1`)) }
	defer wipe()
	for range firsts {
		wipe()
		timed(c.sh(`cd "$REMOTE" && git init -q --bare bare && git init -q -b main files && git -C files config receive.denyCurrentBranch updateInstead`))
		run(&first, here())
		run(&push, c.in("git", "push", "-q", "far:bare", "main"))
		run(&pushFiles, c.in("git", "push", "-q", "far:files", "main"))
	}
	sync := func() *exec.Cmd { return c.in("rsync", "-a", "./", "far:synced/") }
	timed(sync())
	for i := range repeats {
		timed(c.sh(fmt.Sprintf("echo // %d >>part0/package0/file0.go", i)))
		run(&again, here())
		run(&rsync, sync())
		run(&pushAgain, c.sh("git add --all && git commit -qm edit && git push -q far:files main"))
	}
	return sendTimes{first.median(), push.median(), pushFiles.median(), again.median(), rsync.median(), pushAgain.median()}
}
