package filecopy

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"aid/launch/internal/remote"
)

// download fetches from a workspace that answers with archive.
func (f *fixture) download(archive []byte, options Options, source, destination string) error {
	return f.copier(Line{Sources: []string{source}, Destination: destination}, options).Download(f.Context(),
		remote.RunnerFunc(func(_ context.Context, cmd remote.Command) error {
			_, err := cmd.Stdout.Write(archive)
			return err
		}), "box")
}

func TestOnlyWhatWasAskedForArrives(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, c := range []struct{ source, sent, want string }{
		{"a", "b", "not asked for"},
		{"*", ".bashrc", "not asked for"},
		{"a", "a/", "not asked for"}, // a folder, without -r
		{"a", "a/b", "without its folder"},
		{"d/", ".bashrc", "not asked for"},
		{".", ".bashrc", "not asked for"}, // all of a folder, without -r
		{"d/.", "/a", "not asked for"},
		{"d/.", "b/../../a", "not asked for"},
	} {
		var out bytes.Buffer
		_ = tar.NewWriter(&out).WriteHeader(&tar.Header{Name: c.sent, Mode: 0o600})
		f.says(fmt.Sprint(f.download(out.Bytes(), Options{Recursive: c.source == "d/."}, c.source, ".")), c.want)
	}
	f.says(fmt.Sprint(f.download(nil, Options{}, "a", ".")), "sent no file")
	f.same("here", f.tree("here", false), nil)
}

// Links wait in memory, so no full disk would end a stream of them.
func TestEndlessEntries(t *testing.T) {
	t.Parallel()
	u, header := new(unpacker), &tar.Header{Typeflag: tar.TypeSymlink, Linkname: strings.Repeat("x", 1<<20)}
	u.to.isFolder, u.asked = true, []string{"*"}
	for i := range 300 {
		header.Name = fmt.Sprint(i)
		if err := u.add(header, nil); err != nil {
			newFixture(t).says(err.Error(), "too many")
			return
		}
	}
	t.Error("300 MiB of links were taken")
}

// hostileArchive has the folder d, and then entries of any kind whose names and targets aim at the fixture's other files.
func hostileArchive(random *rand.Rand, dir string) []byte {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	_ = archive.WriteHeader(&tar.Header{Name: "d", Typeflag: tar.TypeDir, Mode: 0o755})
	for range 1 + random.IntN(4) {
		header := tar.Header{Name: "d/" + pick("a", "b", "c", "e", "a/b", "out", "out/canary", "mine"), Mode: 0o6777}
		if random.IntN(6) == 0 {
			header.Name = pick("..", "../canary", "d/../../../../canary", dir+"/here/canary", "other", "d/../other", ".", "d")
		}
		header.Typeflag = pick("0", "0", "1", "2", "2", "2", "3", "5", "6")[0]
		header.Linkname = pick(".", "..", "../..", "a", "b", "a/..", "b/../..", "d/a", "out", "out/canary", "../other", "../../canary", dir+"/here/canary")
		if header.Typeflag == tar.TypeReg {
			header.Size = 4
		}
		_ = archive.WriteHeader(&header)
		_, _ = archive.Write([]byte("evil")[:header.Size])
	}
	_ = archive.Close()
	return out.Bytes()
}

// Whatever a workspace answers to a request for d, nothing outside d changes, a refusal changes
// nothing at all, and d gains only plain files, folders and links that stay inside it.
func TestHostileArchives(t *testing.T) {
	t.Parallel()
	seeds, landed := 600, 0
	if testing.Short() {
		seeds = 60
	}
	f := newFixture(t)
	top, _ := filepath.EvalSymlinks(f.dir + "/here")
	for seed := range seeds {
		f.sh("cd here; rm -rf in; mkdir -p in/d; echo canary | tee canary in/other in/d/mine; ln -s ../.. in/d/out")
		before := f.tree("here", false)
		archive := hostileArchive(rand.New(rand.NewPCG(uint64(seed), 0)), f.dir)
		err := f.download(archive, recursive, "d", "in")
		after := f.tree("here", false)
		if err == nil || strings.HasPrefix(err.Error(), "copied all but") {
			landed++
			for name, is := range after {
				if !strings.HasPrefix(name, "in/d/") || is == before[name] {
					continue
				}
				end, _ := filepath.EvalSymlinks(top + "/" + name)
				isPlain := strings.HasPrefix(is, "drwx") || is == "-rwxrwxrwx evil" || strings.HasPrefix(is, "-> ")
				if !isPlain || !strings.HasPrefix(end+"/", top+"/in/d/") {
					t.Errorf("seed %d: %s is %q, and leads to %q", seed, name, is, end)
				}
				delete(after, name)
				delete(before, name)
			}
		}
		f.same(fmt.Sprint("seed ", seed, ": ", err), after, before)
	}
	if landed < seeds/10 || landed > seeds*9/10 {
		t.Errorf("%d of %d archives landed, so the test shows little", landed, seeds)
	}
}
