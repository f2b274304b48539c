package main

import (
	"errors"
	"os"

	"aid/testscripts/internal/sandbox"
)

// These are the ratios up to which a figure counts as no worse than the release's. Each covers
// what two copies of one build differ by, which -copy measures.
const (
	noise     = 1.1
	tailNoise = 1.5 // of a 99th percentile
)

// reinstall replaces aid and dl with copies, as the release's are, so that both are alike in the page cache.
func reinstall(p sandbox.Programs) error {
	built := p.Dir + "/built"
	return errors.Join(os.Rename(p.Bin(""), built), os.CopyFS(p.Bin(""), os.DirFS(built)))
}

// releasePrograms is built by the first row that needs it.
var releasePrograms sandbox.Programs

// release returns a second sandbox like b, in which aid and dl are the newest release's.
func (b *bench) release() *bench {
	if releasePrograms.Dir == "" {
		releasePrograms = b.buildRelease()
	}
	old := b.another(releasePrograms)
	check(old.InstallAgent("claude"))
	return old
}

func (b *bench) buildRelease() sandbox.Programs {
	programs := sandbox.Programs{Dir: must(os.MkdirTemp(b.Dir, "release"))}
	for _, shared := range []string{"/standins", "/system", "/ssh"} {
		check(os.Symlink(b.Dir+shared, programs.Dir+shared))
	}
	bin := b.Bin("")
	if !*againstCopy {
		commits := must(sandbox.Releases("."))
		bin = must(sandbox.BuildRelease(".", commits[len(commits)-1], must(os.MkdirTemp(b.Dir, "source"))))
	}
	check(os.CopyFS(programs.Bin(""), os.DirFS(bin)))
	return programs
}
