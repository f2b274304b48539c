package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// copyLarge times dl cp of one 1 GiB file.
func copyLarge(b *bench) []result {
	return b.compareCopies("one 1 GiB file", func(folder string) {
		file := must(os.Create(folder + "/large"))
		must(io.CopyN(file, rand.Reader, gibibyte))
		check(file.Close())
	})
}

// copySmall times dl cp of 10,000 files of 2 KB, in 100 folders.
func copySmall(b *bench) []result {
	return b.compareCopies("10,000 small files", func(folder string) {
		for i := range 10000 {
			file := fmt.Sprintf("%s/part%d/file%d.txt", folder, i/100, i)
			check(os.MkdirAll(filepath.Dir(file), 0o755))
			check(os.WriteFile(file, []byte(strings.Repeat(rand.Text(), 80)), 0o644))
		}
	})
}

// compareCopies has fill make the files, and copies them each way to a new folder, against scp over a warm ControlMaster.
func (b *bench) compareCopies(work string, fill func(folder string)) []result {
	// Both sides are on this disk, so one source serves both.
	from, to := b.Work+"/cp-from", b.Work+"/cp-to"
	check(os.Mkdir(from, 0o755))
	b.afterRow(func() { check(os.RemoveAll(from)) })
	fill(from)

	plain := b.Box.Config
	b.Box.Config = append([]string{"Subsystem sftp " + sftpServer()}, plain...)
	check(b.Box.Restart())
	b.afterRow(func() {
		b.Box.Config = plain
		check(b.Box.Restart())
	})
	master := "-oControlPath=" + strings.TrimPrefix(b.master("box"), "-S")
	timed(b.Command("dl", "box", "--", "true"))

	copies := func(name string, args ...string) sampler {
		return func() time.Duration {
			defer func() { check(os.RemoveAll(to)) }()
			return timed(b.Command(name, args...))
		}
	}
	way := func(name, source, destination string) result {
		ours, peer := pace{turns: 3, burst: 1}.interleave(
			copies("dl", "cp", "-r", source, destination), copies("scp", "-rp", "-F", b.SSHConfig, master, source, destination))
		return against("dl cp of "+work+" "+name+", against scp", ours.median(), peer.median(), 1)
	}
	return []result{way("there", from, "box:"+to), way("back", "box:"+from, to)}
}

// sftpServer is the program that scp talks to: the system's, or else the one inside sshd.
func sftpServer() string {
	for _, program := range []string{"/usr/lib/openssh/sftp-server", "/usr/libexec/openssh/sftp-server", "/usr/libexec/sftp-server"} {
		if _, err := os.Stat(program); err == nil {
			return program
		}
	}
	return "internal-sftp"
}
