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

const checkoutFiles = 20_000

// sendCheckout times --here against rsync and git.
func sendCheckout(b *bench) []result {
	c := newCheckout(b, b.farMaster(), checkoutFiles)
	first, push, pushFiles := c.firstSend(5)
	timed(c.rsync())
	again, rsync := c.nextSend(15, c.rsync)
	return []result{
		against("--here again with one edit, against rsync -a", again, rsync, 0.8),
		against("--here the first time, against git push", first, push, 1.2),
		against("the same, against a git push that also checks out", first, pushFiles, 0),
	}
}

// sendLargeCheckout compares how the times of --here and of git grow with ten times the files.
func sendLargeCheckout(b *bench) []result {
	ssh := b.farMaster()
	measure := func(files, runs int) (t struct{ first, push, pushFiles, again, pushAgain time.Duration }) {
		c := newCheckout(b, ssh, files)
		t.first, t.push, t.pushFiles = c.firstSend(runs)
		t.again, t.pushAgain = c.nextSend(3*runs, func() *exec.Cmd { return c.sh("git add --all && git commit -qm edit && git push -q far:files main") })
		return t
	}
	small, large := measure(checkoutFiles, 5), measure(10*checkoutFiles, 3)
	return []result{
		growth("--here again at ten times the files, against commit and push", large.again, small.again, large.pushAgain, small.pushAgain),
		growth("--here the first time at ten times the files, against git push", large.first, small.first, large.push, small.push),
		growth("the same, against a git push that also checks out", large.first, small.first, large.pushFiles, small.pushFiles),
	}
}

// sendManyTags compares how the first --here and git push grow with ten times the tags.
func sendManyTags(b *bench) []result {
	c := newCheckout(b, b.farMaster(), 100)
	measure := func(tags int) (here, push time.Duration) {
		var orders strings.Builder
		for i := range tags {
			fmt.Fprintf(&orders, "update refs/tags/v%d HEAD\n", i)
		}
		tag := c.sh("git update-ref --stdin && git pack-refs --all")
		tag.Stdin = strings.NewReader(orders.String())
		timed(tag)
		var a, b samples
		for range 3 {
			c.wipe()
			timed(c.sh(`git init -q --bare "$REMOTE/bare"`))
			a, b = append(a, settled(c.here())), append(b, settled(c.in("git", "push", "-q", "--tags", "far:bare", "main")))
		}
		return a.median(), b.median()
	}
	b.afterRow(c.wipe)
	few, pushFew := measure(2_000)
	many, pushMany := measure(20_000)
	return []result{
		against("--here the first time with 20,000 tags, against git push", many, pushMany, 1.2),
		growth("the same at ten times the tags", many, few, pushMany, pushFew),
	}
}

// farMaster warms both sides' connections to far, 50 ms away, and returns the line for the peer's ssh.
func (b *bench) farMaster() string {
	b.Link.Delay(50 * time.Millisecond)
	timed(b.Command("dl", "far", "--", "true"))
	return "ssh -F " + b.SSHConfig + " " + b.master("far")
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

func (c checkout) here() *exec.Cmd { return c.in("dl", "far", "--here", "--", "true") }

// rsync leaves out the git folder, which is to its advantage.
func (c checkout) rsync() *exec.Cmd {
	return c.in("rsync", "-a", "--exclude=/.git", "./", "far:synced/")
}

// settled times a command that starts with nothing left to write from the one before.
func settled(cmd *exec.Cmd) time.Duration {
	syscall.Sync()
	time.Sleep(500 * time.Millisecond)
	return timed(cmd)
}

// wipe removes all that was sent.
func (c checkout) wipe() {
	timed(c.sh(`cd "$REMOTE" && rm -rf bare files synced .local/share/dl/copies.v1`))
}

// firstSend returns the medians of --here, of a push to a bare repository, and of one that also checks out.
func (c checkout) firstSend(runs int) (here, push, pushFiles time.Duration) {
	c.afterRow(c.wipe)
	var a, b, files samples
	for range runs {
		c.wipe()
		timed(c.sh(`cd "$REMOTE" && git init -q --bare bare && git init -q -b main files && git -C files config receive.denyCurrentBranch updateInstead`))
		a = append(a, settled(c.here()))
		b = append(b, settled(c.in("git", "push", "-q", "far:bare", "main")))
		files = append(files, settled(c.in("git", "push", "-q", "far:files", "main")))
	}
	return a.median(), b.median(), files.median()
}

// nextSend returns the medians of --here and of a peer, each after the same edit.
func (c checkout) nextSend(runs int, peer func() *exec.Cmd) (here, other time.Duration) {
	var a, b samples
	for i := range runs {
		timed(c.sh(fmt.Sprintf("echo // %d >>part0/package0/file0.go", i)))
		a, b = append(a, settled(c.here())), append(b, settled(peer()))
	}
	return a.median(), b.median()
}
