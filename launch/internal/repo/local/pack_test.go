package local

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"aid/launch/internal/repo/git"
)

// packed is an object as a pack has it. The kinds are numbered as there.
type packed struct {
	kind byte
	data string
}

var packedKinds = []string{1: "commit", 2: "tree", 3: "blob", 4: "tag"}

func (o packed) id() string {
	sum := sha1.Sum(fmt.Appendf(nil, "%s %d\x00%s", packedKinds[o.kind], len(o.data), o.data))
	return string(sum[:])
}

// packOf is written out here, since a new git refuses to make most of these objects.
func packOf(objects []packed) *bytes.Buffer {
	pack := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(objects))))
	for _, o := range objects {
		pack.Write(binary.AppendUvarint([]byte{0x80 | o.kind<<4 | byte(len(o.data)&15)}, uint64(len(o.data)>>4)))
		w := zlib.NewWriter(pack)
		_, _ = w.Write([]byte(o.data)) // a buffer takes all
		w.Close()
	}
	sum := sha1.Sum(pack.Bytes())
	pack.Write(sum[:])
	return pack
}

func TestStoreRefusesOnlyWhatCanHarm(t *testing.T) {
	const me = "me <me@example.com> 1 +0000"
	blob, modules := packed{3, "text"}, packed{3, "[submodule \"a\"]\n\tpath = a\n\turl = --upload-pack=x\n"}
	folder := packed{2, "100644 a\x00" + blob.id()}
	tree := func(entries ...string) packed {
		var data string
		for _, entry := range entries {
			to := blob
			if strings.Contains(entry, "40000 ") {
				to = folder
			} else if strings.HasSuffix(entry, ".gitmodules") {
				to = modules
			}
			data += entry + "\x00" + to.id()
		}
		return packed{2, data}
	}
	by := func(author string) packed {
		return packed{1, fmt.Sprintf("tree %x\nauthor %s\ncommitter %s\n\nold\n", folder.id(), author, me)}
	}
	tag := func(rest string) packed {
		return packed{4, fmt.Sprintf("object %x\ntype tree\ntag %s\n\nold\n", folder.id(), rest)}
	}
	old := []packed{
		by("me <me@example.com> 1 +053000"), by("me <me@example.com> 01 +0000"), by("me <me@example.com> x +0000"),
		by("me <me@example.com> 99999999999999999999 +0000"), by("me <me@example.com>1 +0000"), by("me<me@example.com> 1 +0000"),
		by("<me@example.com> 1 +0000"), by("me 1 +0000"), by("me <me <me@example.com>> 1 +0000"), by("me> <me@example.com> 1 +0000"),
		by(me + "\nauthor " + me), tag("v1"), tag("v 1\ntagger me <me@example.com> 1 +053000"), tree("040000 d"), tree("100664 f"),
	}
	harmful := map[string]packed{
		"hasDotgit": tree("40000 .GIT"), "hasDotdot": tree("40000 .."), "hasDot:": tree("40000 ."), "fullPathname": tree("100644 a/b"),
		"duplicateEntries": tree("120000 a", "40000 a"), "treeNotSorted": tree("120000 a", "100644 b", "40000 a"),
		"gitmodulesUrl": tree("100644 .gitmodules"), "gitmodulesSymlink": tree("120000 .gitmodules"),
		"hasDotgit:": tree("040000 .git"),
	}
	installed, _ := exec.LookPath("git")
	for name, path := range map[string]string{"installed": installed, "newest": os.Getenv("DL_TEST_NEW_GIT")} {
		for way, padding := range map[string]int{"loose": 0, "packed": 100, "partial": 0} {
			t.Run(name+" git, "+way, func(t *testing.T) {
				t.Parallel()
				if path == "" {
					t.Skip("there is no such git")
				}
				store := func(objects ...packed) error {
					dir := t.TempDir()
					r := Repository{Common: dir + "/.git", git: Git{path: path, dir: dir, environ: []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_TEST_FSYNC=0"}}}
					if _, err := r.git.run(t.Context(), "init", "--template=", "--object-format=sha1"); err != nil {
						t.Fatal(err)
					}
					if way == "partial" {
						if err := os.WriteFile(r.Common+"/objects/pack/some.promisor", nil, 0o600); err != nil {
							t.Fatal(err)
						}
					}
					for i := range padding {
						objects = append(objects, packed{3, fmt.Sprint(i)})
					}
					return r.Objects().Store(t.Context(), packOf(append(objects, blob, modules, folder)))
				}
				if err := store(old...); err != nil && way != "partial" { // which has the old history already
					t.Errorf("old objects were refused: %v", err)
				}
				for want, object := range harmful {
					if err := store(object); err == nil || !strings.Contains(err.Error(), want) {
						t.Errorf("got %v, want %s", err, want)
					}
				}
			})
		}
	}
}

// lateEnd is an empty reader that takes longer than git's WaitDelay to say so.
type lateEnd struct{}

func (lateEnd) Read([]byte) (int, error) {
	time.Sleep(2 * time.Second)
	return 0, io.EOF
}

// Over a slow link, git has ended long before the stream of its pack has.
func TestAPackMayOutlastItsGit(t *testing.T) {
	t.Parallel()
	path, _ := exec.LookPath("git")
	dir, blob := t.TempDir(), packed{3, "text"}
	r := Repository{Common: dir + "/.git", git: Git{path: path, dir: dir, environ: []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}}}
	if _, err := r.git.run(t.Context(), "init", "--template=", "--object-format=sha1"); err != nil {
		t.Fatal(err)
	}
	if err := r.Objects().Store(t.Context(), io.MultiReader(packOf([]packed{blob}), lateEnd{})); err != nil {
		t.Errorf("a pack whose end comes late: %v", err)
	}
	pack, err := r.Objects().Pack(t.Context(), []string{fmt.Sprintf("%x", blob.id())}, git.Known{})
	if err != nil {
		t.Fatal(err)
	}
	defer pack.Close()
	if _, err := io.ReadAll(io.MultiReader(lateEnd{}, pack)); err != nil {
		t.Errorf("a pack that is read late: %v", err)
	}
}
