package main

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"time"

	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

var (
	desktopOn  = []string{"--paste", "--browser"}
	desktopOff = []string{"--no-paste", "--no-browser"}
)

// desktopLaunch compares a launch that has paste and browser on with one that has them off.
func desktopLaunch(host, setting string) func(*bench) []result {
	return func(b *bench) []result {
		b.Link.Delay(50 * time.Millisecond)
		launch := func(flags []string) sampler {
			return func() time.Duration {
				return toFirstByte(b.Command("aid", append([]string{host, "--claude"}, flags...)...))
			}
		}
		return compare("first byte, desktop on against off, "+setting, launch(desktopOn), launch(desktopOff), noise,
			pace{"", 60, 1, 200 * time.Millisecond})
	}
}

func desktopEcho(b *bench) []result {
	echoing := func(flags []string) *terminal.Terminal {
		return b.terminal(b.Command("dl", slices.Concat([]string{"box"}, flags, []string{"--", "sh", "-c", echoer})...), "ready")
	}
	return compareEchoes("echo, desktop on against off", echoing(desktopOn), echoing(desktopOff), noise, tailNoise)
}

// image times a Ctrl-V or a drop of 2 MB until its path is back on the screen, against ssh copying that file.
func image(b *bench) []result {
	b.Link.Delay(50 * time.Millisecond)
	picture, file := sandbox.Picture(2e6), b.Work+"/picture.png"
	check(errors.Join(b.InstallClipboard(), os.WriteFile(b.Work+"/clipboard", picture, 0o600), os.WriteFile(file, picture, 0o600)))
	master := b.master("far")
	peer := func() time.Duration {
		cmd := b.ssh(master, "far", "cat >f")
		cmd.Stdin = bytes.NewReader(picture)
		return timed(cmd)
	}
	term := b.terminal(b.Command("dl", "far", "--paste", "--browser", "--", "sh", "-c", echoer), "ready")
	send := func(keys string) sampler {
		return func() time.Duration {
			start := time.Now()
			check(term.Type(keys))
			must(term.Expect(`/dl-desktop-\w+/\S+\.png`))
			return time.Since(start)
		}
	}
	each := pace{"", 15, 1, apart.pause}
	return append(
		compare("a 2 MB image by Ctrl-V, 50 ms round trip", send("\x16"), peer, 1.2, each),
		compare("a 2 MB image by a drop, 50 ms round trip", send("\x1b[200~"+file+"\x1b[201~"), peer, 1.2, each)...)
}
