package clipboard

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// tiff is one grey pixel.
const tiff = "II*\x00\x0a\x00\x00\x00\x80\x00\x08\x00" +
	"\x00\x01\x03\x00\x01\x00\x00\x00\x01\x00\x00\x00" + // width
	"\x01\x01\x03\x00\x01\x00\x00\x00\x01\x00\x00\x00" + // height
	"\x02\x01\x03\x00\x01\x00\x00\x00\x08\x00\x00\x00" + // bits
	"\x03\x01\x03\x00\x01\x00\x00\x00\x01\x00\x00\x00" + // no compression
	"\x06\x01\x03\x00\x01\x00\x00\x00\x01\x00\x00\x00" + // black is zero
	"\x11\x01\x04\x00\x01\x00\x00\x00\x08\x00\x00\x00" + // where the strip is
	"\x16\x01\x03\x00\x01\x00\x00\x00\x01\x00\x00\x00" + // its rows
	"\x17\x01\x04\x00\x01\x00\x00\x00\x01\x00\x00\x00" + // its bytes
	"\x00\x00\x00\x00"

// pasteboardItem maps types to their data.
type pasteboardItem map[string][]byte

// privatePasteboard returns a runner whose script reads items, and not the user's clipboard.
// On macOS that is the real osascript, and elsewhere node with a stand-in for the bridge.
func privatePasteboard(t *testing.T, items []pasteboardItem) runner {
	t.Helper()
	name := filepath.Join(t.TempDir(), "pasteboard")
	encoded, _ := json.Marshal(items)
	if err := os.WriteFile(name, encoded, 0o600); err != nil {
		t.Fatal(err)
	}
	argv := []string{"node", "testdata/bridge.js"}
	if runtime.GOOS == "darwin" {
		argv = []string{"/usr/bin/osascript"}
		fill := []string{"-l", "JavaScript", "testdata/fill.js", name}
		t.Cleanup(func() { _ = exec.Command(argv[0], append(fill, "release")...).Run() })
		if out, err := exec.Command(argv[0], fill...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		t.Skip(err)
	}
	return func(decode decoder, args ...string) ([]byte, error) {
		return Clipboard{path: path}.output(t.Context(), slices.Concat(argv[1:], args, []string{name}), decode, 1<<25)
	}
}

func TestPasteboard(t *testing.T) {
	dir := t.TempDir()
	photo, notes, gone := filepath.Join(dir, "a 写真.png"), filepath.Join(dir, "notes"), filepath.Join(dir, "gone")
	if err := errors.Join(os.WriteFile(photo, nil, 0o600), os.WriteFile(notes, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	link := func(path string) []byte { return []byte((&url.URL{Scheme: "file", Path: path}).String()) }
	fromFinder := func(path string) pasteboardItem {
		return pasteboardItem{"public.file-url": link(path), "com.apple.icns": []byte("icns"), "public.tiff": []byte(tiff)}
	}
	large := png + strings.Repeat("\x00\xff", 4<<20)
	for name, c := range map[string]struct {
		items []pasteboardItem
		start string // of the image
		files []string
	}{
		"empty":                {items: []pasteboardItem{}},
		"text":                 {items: []pasteboardItem{{"public.utf8-plain-text": []byte(photo)}}},
		"large screenshot":     {items: []pasteboardItem{{"public.tiff": []byte(tiff), "public.png": []byte(large)}}, start: large},
		"only TIFF":            {items: []pasteboardItem{{"public.tiff": []byte(tiff)}}, start: png[:8]},
		"Finder":               {items: []pasteboardItem{fromFinder(photo), {"public.file-url": link(notes)}}, files: []string{photo, notes}},
		"Finder, deleted":      {items: []pasteboardItem{fromFinder(gone)}},
		"image, its file gone": {items: []pasteboardItem{{"public.file-url": link(gone), "public.png": []byte(png)}}, start: png},
	} {
		t.Run(name, func(t *testing.T) {
			held, err := readMacOS(privatePasteboard(t, c.items))
			if err != nil || !slices.Equal(held.Files, c.files) || !bytes.HasPrefix(held.Image, []byte(c.start)) || c.start == "" && len(held.Image) > 0 {
				t.Errorf("got %d bytes, the files %q and %v", len(held.Image), held.Files, err)
			}
		})
	}
}
