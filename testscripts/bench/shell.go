package main

import "time"

const profileLine = `eval "$(dl completion bash)"`

// tab presses the key in a real bash, and waits for the rest of the name.
func tab(b *bench) []result {
	cmd := b.Command("bash", "--norc", "-i")
	cmd.Env = append(cmd.Env, "DL_SSH_CONFIG="+b.bigConfig(), "PS1=ready> ")
	term := b.terminal(cmd, "ready> ")
	check(term.Type(profileLine + "\r"))
	var presses samples
	for range 31 {
		must(term.Expect("ready> "))
		check(term.Type("dl host999"))
		must(term.Expect("host999"))
		start := time.Now()
		check(term.Type("\t"))
		must(term.Expect("-of-many"))
		presses = append(presses, time.Since(start))
		check(term.Type("\x15\r"))
	}
	return []result{within("Tab in bash, 1,000 hosts", presses.median(), 30*time.Millisecond)}
}

func profile(b *bench) []result {
	with, without := backToBack.interleave(b.runs("bash", "--norc", "-c", profileLine), b.runs("bash", "--norc", "-c", ":"))
	return []result{within("what the completion line adds to a new bash", with.median()-without.median(), 10*time.Millisecond)}
}
