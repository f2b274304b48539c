package guard

import (
	"archive/tar"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
)

// archives is a container that answers with an archive for each header.
func archives(headers ...tar.Header) remote.Runner {
	return remote.RunnerFunc(func(_ context.Context, cmd remote.Command) error {
		stdout := cmd.Stdout
		for _, header := range headers {
			archive := tar.NewWriter(stdout)
			if err := archive.WriteHeader(&header); err != nil {
				return err
			}
			if archive.Close() != nil {
				return nil // the file's content is cut off
			}
			if _, err := stdout.Write(make([]byte, 512)); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestFetch(t *testing.T) {
	outside := t.TempDir()
	a, b := tar.Header{Name: "./top/a"}, tar.Header{Name: "./top/b/c"}
	for _, c := range []struct {
		name, want string
		headers    []tar.Header
	}{
		{"several archives", "", []tar.Header{a, b}},
		{"a file is missing", "/top/b/c did not arrive", []tar.Header{a}},
		{"a file is cut off", "unexpected EOF", []tar.Header{a, {Name: b.Name, Size: 9}}},
		{"another file", "was not asked for", []tar.Header{a, {Name: "../x"}}},
		{"too large", "over 1 GiB", []tar.Header{{Name: a.Name, Size: maxFetched + 1}}},
		{"a file under a link", "cannot keep", []tar.Header{{Name: "./top/b", Typeflag: tar.TypeSymlink, Linkname: outside}, b, a}},
	} {
		t.Run(c.name, func(t *testing.T) {
			removed := t.TempDir()
			found := git.Findings{Top: "/top", ToKeep: []string{"/top/a", "/top/b/c"}}
			if c.headers[0].Typeflag == tar.TypeSymlink {
				found.ToKeep = append(found.ToKeep, "/top/b")
			}
			keptIn, err := Remove.Fetch(t.Context(), archives(c.headers...), found, removed, "app")
			if c.want == "" {
				if _, missing := os.Stat(filepath.Join(keptIn, "b/c")); err != nil || missing != nil {
					t.Errorf("got %v, %v", err, missing)
				}
				return
			}
			left, _ := os.ReadDir(removed)
			escaped, _ := os.ReadDir(outside)
			if err == nil || !strings.Contains(err.Error(), c.want) || len(left)+len(escaped) > 0 {
				t.Errorf("got %v, and the files %v and %v; want %q, and none", err, left, escaped, c.want)
			}
		})
	}
}
