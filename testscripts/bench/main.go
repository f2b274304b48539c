// Bench measures dl against ssh, mosh and its own last release, as whole processes, over a real sshd on loopback.
// docs/performance.md has the figures and the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"time"

	"aid/testscripts/internal/sandbox"
)

// A row gives one line of the table, or a few that come from the same samples.
type row struct {
	name    string
	measure func(*bench) []result
}

var rows = []row{
	{"typing-claude-100", typing("claude", 100*time.Millisecond)},
	{"typing-claude-200", typing("claude", 200*time.Millisecond)},
	{"typing-codex-100", typing("codex", 100*time.Millisecond)},
	{"typing-codex-200", typing("codex", 200*time.Millisecond)},
	{"typing-session", typing("claude", 200*time.Millisecond, "--persist")},
	{"typing-claude-off", typingOff("claude")},
	{"typing-codex-off", typingOff("codex")},
	{"net-warm", networkWarm},
	{"net-new", networkNewSession},
	{"net-return", networkReturn},
	{"net-branch", networkBranch},
	{"net-cold", networkCold},
	{"net-ps", networkVerb("list-sessions", "ps")},
	{"net-peek", networkVerb("capture-pane -p -t bench", "peek", "far", "bench")},
	{"net-send", networkVerb("send-keys -t bench hello Enter", "send", "far", "bench", "hello")},
	{"warm", warm("loopback", nil)},
	{"far", farWarm},
	{"floor", floor},
	{"pty", firstByte},
	{"cold", cold("", "true")},
	{"slow-warm", warm("300 ms start-up file", (*bench).slowStartup)},
	{"slow-cold", slowCold},
	{"hosts", manyHosts},
	{"devpod", devpod},
	{"heal", heal},
	{"echo", echo},
	{"own-echo", ownEcho},
	{"aid-echo", agentEcho},
	{"desk-warm", desktopLaunch("box", "loopback")},
	{"desk-far", desktopLaunch("far", "50 ms")},
	{"desk-echo", desktopEcho},
	{"image", image},
	{"stdout", throughput("stdout")},
	{"stdin", throughput("stdin")},
	{"cp-large", copyLarge},
	{"cp-small", copySmall},
	{"memory", memory},
	{"holder", holderEcho},
	{"flood", flood},
	{"holder-use", holderUse},
	{"reconnect", reconnect},
	{"wake", wake},
	{"ps", manySessions},
	{"places", manyPlaces},
	{"wait", waitDelay},
	{"watch", watchMany},
	{"here", sendCheckout},
	{"here-large", sendLargeCheckout},
	{"push", pushAndPull},
	{"sync", syncOf(checkoutFiles)},
	{"sync-large", syncOf(10 * checkoutFiles)},
	{"tags", sendManyTags},
	{"conversation", moveConversation},
	{"tab", tab},
	{"profile", profile},
}

const layout = "%-17s  %-76s %10s %10s %7s %7s  %-12s %s\n"

var (
	pattern     = flag.String("rows", ".*", "measure the rows whose whole name matches this `regexp`")
	details     = flag.Bool("details", false, "print the late keys and wrong frames of the typing rows")
	againstCopy = flag.Bool("copy", false, "put a copy of this build in the release's place, to measure the noise")
	seed        = flag.Uint64("seed", 1, "the seed of the typing's rhythm")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	wanted, err := regexp.Compile("^(" + *pattern + ")$")
	if err == nil {
		err = sandbox.With(sandbox.Native, func(s *sandbox.Sandbox) error { return run(s, wanted) })
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(s *sandbox.Sandbox, wanted *regexp.Regexp) error {
	b := &bench{Sandbox: s, cleanups: new([]func())}
	err := errors.Join(reinstall(s.Programs), configure(s), s.InstallAgent("claude"))
	if err != nil {
		return err
	}
	fmt.Printf(layout, "row", "work", "ours", "peer", "ratio", "trips", "target", "")
	for _, row := range rows {
		if !wanted.MatchString(row.name) {
			continue
		}
		results, failure := b.measure(row)
		for _, r := range results {
			r.print(row.name)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", row.name, failure))
		}
	}
	return err
}

// A result is a figure of ours, and how it stands against its target.
type result struct {
	work, ours, peer, ratio, target string
	// trips is the round trips that were counted, ours and the peer's.
	trips  string
	missed bool
}

func (r result) print(row string) {
	mark := ""
	if r.missed {
		mark = "MISSED"
	}
	fmt.Printf(layout, row, r.work, r.ours, r.peer, r.ratio, r.trips, r.target, mark)
}

// against compares two times. A limit of 0 means that there is no target.
func against(work string, ours, peer time.Duration, limit float64) result {
	ratio := float64(ours) / float64(peer)
	r := result{work: work, ours: millis(ours), peer: millis(peer), ratio: fmt.Sprintf("%.3gx", ratio)}
	if limit > 0 {
		r.target, r.missed = fmt.Sprintf("<= %gx", limit), ratio > limit
	}
	return r
}

func within(work string, ours, limit time.Duration) result {
	return result{work: work, ours: millis(ours), target: "< " + limit.String(), missed: ours >= limit}
}

// speeds compares the times that two sides take to move as many bytes.
func speeds(work string, bytes float64, ours, peer time.Duration, least float64) result {
	speed := func(d time.Duration) string { return fmt.Sprintf("%.0f MB/s", bytes/1e6/d.Seconds()) }
	ratio := float64(peer) / float64(ours)
	return result{
		work: work, ours: speed(ours), peer: speed(peer),
		ratio: fmt.Sprintf("%.3gx", ratio), target: fmt.Sprintf(">= %.2gx", least), missed: ratio < least,
	}
}

func under(work string, bytes, megabytes int64) result {
	return result{
		work: work, ours: fmt.Sprintf("%.1f MB", float64(bytes)/1e6),
		target: fmt.Sprintf("< %d MB", megabytes), missed: bytes >= megabytes*1e6,
	}
}

// sizes compares two peaks of memory.
func sizes(work string, ours, peer int64, limit float64) result {
	size := func(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
	ratio := float64(ours) / float64(peer)
	return result{
		work: work, ours: size(ours), peer: size(peer),
		ratio: fmt.Sprintf("%.3gx", ratio), target: fmt.Sprintf("<= %gx", limit), missed: ratio > limit,
	}
}

func millis(d time.Duration) string {
	if d < time.Millisecond {
		return fmt.Sprintf("%.3f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}
