package desktop

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/cksum"
	"aid/launch/internal/console"
	"aid/launch/internal/desktop/drop"
	"aid/launch/internal/localhost"
	"aid/sshhop"
)

// sparseFile writes a file of zeros.
func sparseFile(t *testing.T, path string, size int64) string {
	t.Helper()
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, size); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPasteOutlastsADeadDisk(t *testing.T) {
	dir := t.TempDir()
	log, image := sparseFile(t, dir+"/a.log", 1), sparseFile(t, dir+"/a.png", 1)
	for _, c := range []struct {
		text, checkout string
		wait           time.Duration
	}{{log, "", 0}, {log, "/elsewhere", textWait}, {log, dir, dropWait}, {image, "", dropWait}} {
		synctest.Test(t, func(t *testing.T) {
			u := uploader{copy: Copy{Checkout: c.checkout}, checkLinks: func(string) error {
				<-t.Context().Done()
				return nil
			}}
			start := time.Now()
			if act := u.fromPaste(c.text); act.replace != nil || time.Since(start) != c.wait {
				t.Errorf("%+v: the paste is replaced, or waits %v", c, time.Since(start))
			}
		})
	}
}

func TestCompareGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := uploader{
			console: console.New(console.Options{}).Subscribe(console.Subscriber{}),
			start: func(context.Context, sshhop.Command, sshhop.Streams) (*sshhop.Process, error) {
				<-t.Context().Done()
				return nil, context.Canceled
			},
		}
		start := time.Now()
		if got := u.compare(t.Context(), make([]drop.File, 1), []string{"/a"}); !slices.Equal(got, []standing{unknown}) || time.Since(start) != compareWait {
			t.Errorf("got %q after %v", got, time.Since(start))
		}
	})
}

func TestStandings(t *testing.T) {
	const absent, huge = -1, 1 << 36
	cases := []struct {
		here, there int64
		want        standing
	}{{0, 0, same}, {5, 5, same}, {5, 6, differs}, {5, absent, missing}, {huge, absent, missing}, {huge, 5, differs}, {5, huge, differs}, {huge, huge, unread}}
	var files []drop.File
	var want []standing
	args := []string{"-c", cksum.Function + compareScript, "sh", strconv.Itoa(drop.MaxSize)}
	for _, c := range cases {
		dir := t.TempDir()
		files, want = append(files, drop.Files(sparseFile(t, dir+"/mine", c.here), localhost.Machine{})...), append(want, c.want)
		if args = append(args, filepath.Join(dir, "it's *")); c.there != absent {
			sparseFile(t, args[len(args)-1], c.there)
		}
	}
	for _, shell := range [][]string{{"sh"}, {"busybox", "sh"}, {os.Getenv("DL_TEST_BASH")}} {
		if _, err := exec.LookPath(shell[0]); err != nil {
			continue
		}
		answer, err := exec.CommandContext(t.Context(), shell[0], slices.Concat(shell[1:], args)...).Output()
		var got []standing
		for i, theirs := range strings.Fields(string(answer)) {
			got = append(got, standingOf(t.Context(), files[i], theirs))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and %v, want %q", shell, got, err, want)
		}
	}
}
