package local

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"aid/launch/internal/repo/git"
)

func lfsObjectOf(content string) git.LFSObject {
	return git.LFSObject(fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
}

// A pointer is read in each of its forms. A garbled one never names a path outside the store.
func TestParsePointerAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 25))
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	for i := range 5000 {
		want := LFSPointer{lfsObjectOf(fmt.Sprint(i)), random.Int64(), random.IntN(2) == 0}
		text := fmt.Sprintf("version %s\n%soid sha256:%s\nsize %d%s", pick("https://git-lfs.github.com/spec/v1", "https://hawser.github.com/spec/v1"),
			map[bool]string{true: "ext-0-zip sha256:" + string(lfsObjectOf("other")) + "\n"}[want.extended], want.Object, want.Size, pick("\n", ""))
		text = strings.ReplaceAll(text, "\n", pick("\n", "\r\n"))
		if got, ok := parsePointer(text); !ok || got != want {
			t.Fatalf("%q gave %v, %v", text, got, ok)
		}
		if _, ok := parsePointer("see: " + text); ok {
			t.Fatalf("a text that quotes %q passed for a pointer", text)
		}
		at := random.IntN(len(text))
		text = text[:at] + pick("", "/", "../", "-", " ", "\x00", "G") + text[min(at+random.IntN(4), len(text)):]
		if got, ok := parsePointer(text); ok && (len(got.Object) != 64 || strings.Trim(string(got.Object), "0123456789abcdef") != "" || got.Size < 0) {
			t.Fatalf("%q gave %v", text, got)
		}
	}
}

func TestLFSStoreTakesOnlyWholeObjects(t *testing.T) {
	store, object := LFSStore{t.TempDir()}, lfsObjectOf("content")
	if err := store.Add(object, strings.NewReader("CONTENT")); !errors.Is(err, ErrDamagedLFS) {
		t.Errorf("other content gave %v", err)
	}
	if err := store.Add(object, io.MultiReader(strings.NewReader("cont"), iotest.ErrReader(io.ErrUnexpectedEOF))); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a cut gave %v", err)
	}
	left, _ := filepath.Glob(store.folder + "/tmp/*")
	if _, err := os.Stat(store.File(object)); err == nil || left != nil {
		t.Errorf("a failure left the object, or %q", left)
	}
	if err := store.Add(object, strings.NewReader("content")); err != nil || !store.HasIntact(object) {
		t.Errorf("the right content gave %v, or was not stored", err)
	}
}
