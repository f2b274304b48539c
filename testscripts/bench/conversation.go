package main

import (
	"fmt"
	"os"
	"strings"
)

// converse adds $1 MB of turns, of 10 KB each, to claude's conversation in the current directory.
const converse = `folder=$HOME/.claude/projects/$(pwd -P | sed 's/[^A-Za-z0-9]/-/g')
mkdir -p "$folder"
yes "$(printf '{"type":"user","cwd":"%s","text":"%09900d"}' "$(pwd -P)" 0)" | head -n $(($1 * 100)) >>"$folder/11111111-2222-4333-8444-555555555555.jsonl"`

// moveConversation measures dl's peak memory as a large conversation comes, grows and goes back.
func moveConversation(b *bench) []result {
	c := newCheckout(b, "", 1)
	b.afterRow(func() { timed(c.sh(`rm -rf ~/.claude "$REMOTE/.claude" "$REMOTE/.local/share/dl/copies.v1"`)) })
	sayThere := func(megabytes string) {
		timed(c.in("dl", "box", "--here", "--", "sh", "-c", converse, "sh", megabytes))
	}
	pull := func() int64 {
		var said strings.Builder
		cmd := c.in("dl", "pull", "box")
		cmd.Stderr = &said
		bytes := peak(cmd)
		if !strings.Contains(said.String(), "brought back") {
			check(fmt.Errorf("no conversation came: %s", &said))
		}
		return bytes
	}
	sayThere("100")
	first := pull()
	sayThere("1")
	again := pull()
	check(os.RemoveAll(b.Remote + "/.claude"))
	send := peak(c.in("aid", "box", "--here", "--claude", "--continue", "-p", "hello"))
	timed(c.sh(`test -s "$REMOTE"/.claude/projects/*/*.jsonl`))
	return []result{
		under("peak memory of dl, pulling a conversation of 100 MB", first, 30),
		under("the same, pulling 1 MB more of it", again, 30),
		under("the same, sending it", send, 30),
	}
}
